"""Making a Relic, from an export or from the person's answers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.relics import SEVERAL, Consent, MadeRelic, consent_of, is_real_person
from soulkeep.web.app.context import RequestContext, get, post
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
    pupil = context.soul.relics.find(context.relic_id()) if context["id"] else None

    def work(soul: Soul, job: Job) -> JobPage:
        busiest = soul.relics.speakers(list(uploads.values()), job.ask)[:_SPEAKERS]
        speakers = sorted(busiest, key=lambda speaker: speaker[1])  # the owner last
        values = _form(soul, speakers=speakers, uploads=list(uploads), earlier=job.id, pupil=pupil)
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
    relics = context.soul.relics
    return _from_exports(context, partial(relics.teach, relics.find(context.relic_id())), "persona.taught")


def _from_exports(context: RequestContext, make: Callable[..., MadeRelic], done: str) -> Response:
    exports, session = list(context.uploads().values()), context.session
    earlier = session.jobs.get(context["earlier"])

    def work(soul: Soul, job: Job) -> str:
        made = make(
            exports=exports,
            speaker=context["speaker"],
            review=(lambda claim: True) if context["sensitive"] else None,
            asker=lambda question: (earlier and earlier.ask(question)) or job.ask(question),
        )
        session.notify(soul.say(done, name=made.name, count=made.memories))
        if made.sensitive_left_out:
            session.notify(soul.say("web_app.relic.left_out", count=made.sensitive_left_out))
        if made.voice_notes_skipped:
            session.notify(soul.say("persona.voice_notes_skipped", count=made.voice_notes_skipped))
        return f"chat?id={made.id}"

    return context.start("relic", work, "relic")
