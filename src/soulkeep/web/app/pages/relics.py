"""Making a Relic, from an export or from the person's answers."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.relics import SEVERAL, Agreement, Consent, is_real_person
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job, JobPage

if TYPE_CHECKING:
    from soulkeep.api.relics import MadeRelic

_SPEAKERS = 24


def _form(soul: Soul, **values: Any) -> dict[str, Any]:
    return {"adult": soul.relics.is_adult(), "speakers": [], "uploads": [], "pupil": None, **values}


def show(context: RequestContext) -> Response:
    if not context["interview"]:
        return context.page("relic_source", "talk")
    return context.page("relic_form", "talk", **_form(context.soul, several=SEVERAL))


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
    try:
        expires = date.fromisoformat(context["expires"]) if context["expires"] else None
    except ValueError:
        raise UsageError("persona.bad_expiry", text=context["expires"]) from None
    agreement = cast("Agreement", context["agreement"])  # checked when it is recorded
    return Consent(
        agreement, context["extent"], context["audience"] or "personal", bool(context["commercial"]), expires
    )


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
        return context.go(
            "chat", context.say("web_app.relic.made", name=made.name, count=made.memories), id=made.id
        )
    making = partial(context.soul.relics.create, name, kind=kind, relation=relation, given=given)
    return _from_exports(context, making, "web_app.relic.made")


def teach(context: RequestContext) -> Response:
    relics = context.soul.relics
    return _from_exports(context, partial(relics.teach, relics.find(context.relic_id())), "persona.taught")


def _from_exports(context: RequestContext, make: Callable[..., "MadeRelic"], done: str) -> Response:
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


ROUTES = [
    get("/relic", show),
    post("/speakers", find_speakers),
    post("/relic", create),
    post("/teach", teach),
]
