"""Making a Relic from an export or from answers, bringing one in as a file, and passing one on."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.relics import SEVERAL, Consent, MadeRelic, consent_of, is_real_person
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.files import as_file, scratch_path
from soulkeep.web.app.jobs import Job, JobPage

_SPEAKERS = 24


def _form(soul: Soul, **values: Any) -> dict[str, Any]:
    return {"adult": soul.relics.is_adult(), "speakers": [], "uploads": [], "pupil": None, **values}


@get("/relic")
def show(context: RequestContext) -> Response:
    if not context["interview"]:
        return context.page("relic_source", "talk")
    return context.page("relic_form", "talk", **_form(context.soul, several=SEVERAL))


@post("/speakers")
def find_speakers(context: RequestContext) -> Response:
    uploads = context.uploads()
    pupil = context.persona() if context["id"] else None

    def work(job: Job) -> JobPage:
        busiest = context.soul.relics.speakers(list(uploads.values()), job.ask)[:_SPEAKERS]
        speakers = sorted(busiest, key=lambda speaker: speaker[1])  # the owner last
        values = _form(context.soul, speakers=speakers, uploads=list(uploads), earlier=job.id, pupil=pupil)
        return JobPage("relic_form", values)

    return context.start("relic", work)


def consent_from(context: RequestContext) -> Consent | None:
    if not context["agreement"]:
        return None
    return consent_of(
        context["agreement"],
        context["expires"],
        extent=context["extent"],
        audience=context["audience"] or "personal",
        commercial=bool(context["commercial"]),
    )


@post("/relic")
def create(context: RequestContext) -> Response:
    speaker = context["speaker"]
    name, kind, relation = context["name"] or speaker, context["kind"] or "human", context["relation"]
    given = consent_from(context) if is_real_person(kind, "") else None
    context.soul.relics.require_adult(bool(context["adult"]))
    # Checked here too, so that a refusal is shown beside the form and nothing typed is lost.
    context.soul.relics.check_new(name, kind, relation, given)
    if not speaker:
        answers = {
            key: context[key].splitlines() if key in SEVERAL else context[key]
            for key in context.soul.relics.questions(name)
        }
        made = context.soul.relics.create(name, answers=answers, kind=kind, given=given)
        notice = context.say("web_app.relic.made", name=made.name, count=made.memories)
        return context.go("chat", notice, id=made.id)
    making = partial(context.soul.relics.create, name, kind=kind, relation=relation, given=given)
    return _from_exports(context, making, "web_app.relic.made")


@post("/teach")
def teach(context: RequestContext) -> Response:
    return _from_exports(context, partial(context.soul.relics.teach, context.persona()), "persona.taught")


def _from_exports(context: RequestContext, make: Callable[..., MadeRelic], done: str) -> Response:
    exports, earlier = list(context.uploads().values()), context.session.jobs.get(context["earlier"])

    def work(job: Job) -> str:
        made = make(
            exports=exports,
            speaker=context["speaker"],
            review=(lambda claim: True) if context["sensitive"] else None,
            asker=lambda question: (earlier and earlier.ask(question)) or job.ask(question),
        )
        context.notify(done, name=made.name, count=made.memories)
        if made.sensitive_left_out:
            context.notify("web_app.relic.left_out", count=made.sensitive_left_out)
        if made.voice_notes_skipped:
            context.notify("persona.voice_notes_skipped", count=made.voice_notes_skipped)
        return f"chat?id={made.id}"

    return context.start("relic", work, "relic")


@post("/import")
def bring_in(context: RequestContext) -> Response:
    if not (context["path"] or context["upload"]):
        raise UsageError("web_app.relic.nothing_chosen")
    with as_file(context.path("path") or next(iter(context.uploads().values()))) as path:
        if not path.exists():
            raise UsageError("sources.missing", path=path)
        made = context.soul.relics.import_(
            path, passphrase=lambda: context.fields.get("passphrase", ""), real_person=bool(context["real"])
        )
    for problem in made.problems:
        context.session.notify(problem)
    notice = context.say("web_app.relic.made", name=made.name, count=made.memories)
    return context.go("chat", notice, id=made.id)


@post("/card")
def export_card(context: RequestContext) -> Response:
    persona = context.persona()
    with scratch_path(persona.slug + context.chosen({"png": ".png", "json": ".json"})) as file:
        context.soul.relics.export_card(persona, file, agreed=bool(context["agreed"]))
        return context.download(file)


@get("/leave")
def show_own(context: RequestContext) -> Response:
    name = context.soul.portrait.by_key().first("name")
    return context.page("leave", "leave", parts=context.soul.relics.own_parts(), name=name)


@post("/leave")
def leave(context: RequestContext) -> Response:
    passphrase, left_out = context.fields.get("passphrase", ""), set(context.fields.getlist("without"))
    if passphrase != context.fields.get("again", ""):
        raise UsageError("persona.seals_differ")
    if not context["name"]:
        raise UsageError("persona.no_name")
    with scratch_path(f"{context['name']}.relic") as target:
        context.soul.relics.leave(
            target,
            context["name"],
            context.fields.getlist("part"),
            keeps=lambda claim: claim.id not in left_out,
            letter=context["letter"],
            passphrase=passphrase or None,
        )
        if target.is_dir():
            return context.download(Path(shutil.make_archive(str(target), "zip", target.parent, target.name)))
        return context.download(target)
