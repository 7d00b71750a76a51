"""Making a Relic, from an export or from the person's answers."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any, cast

from starlette.responses import Response

from soulkeep.api import relics
from soulkeep.errors import UsageError
from soulkeep.intake.run import list_speakers
from soulkeep.keep import Keep
from soulkeep.persona.relics import consent, interview, making
from soulkeep.persona.relics.consent import Agreement, Consent
from soulkeep.store.messages import ASSISTANT
from soulkeep.web.app.jobs import Job, Result
from soulkeep.web.app.pages.importing import uploads_of
from soulkeep.web.app.visit import Visit, get, post

_SPEAKERS = 24


def _form(keep: Keep, **values: Any) -> dict[str, Any]:
    return {"adult": consent.is_adult(keep), "speakers": [], "uploads": [], **values}


def show(visit: Visit) -> Response:
    if not visit["interview"]:
        return visit.page("relic_source", "talk")
    return visit.page("relic_form", "talk", **_form(visit.keep, several=interview.SEVERAL))


def find_speakers(visit: Visit) -> Response:
    uploads = uploads_of(visit)

    def work(soul: Any, job: Job) -> Result:
        keep = visit.keep
        counts = Counter[tuple[str, bool]]()
        for held in uploads.values():
            for person in list_speakers(keep, held, asker=job.ask):
                counts[person.name, person.mine] += person.messages * (person.name != ASSISTANT)
        ranked = sorted((+counts).most_common(_SPEAKERS), key=lambda item: item[0][1])
        speakers = [(name, mine, count) for (name, mine), count in ranked]
        return Result("relic_form", _form(keep, speakers=speakers, uploads=list(uploads), earlier=job.id))

    return visit.go("job", id=Job(visit.session, "talk", work).id)


def consent_from(visit: Visit) -> Consent | None:
    if not visit["agreement"]:
        return None
    try:
        expires = date.fromisoformat(visit["expires"]) if visit["expires"] else None
    except ValueError:
        raise UsageError("persona.bad_expiry", text=visit["expires"]) from None
    agreement = cast("Agreement", visit["agreement"])  # checked when it is recorded
    return Consent(
        agreement, visit["extent"], visit["audience"] or "personal", bool(visit["commercial"]), expires
    )


def create(visit: Visit) -> Response:
    keep, speaker = visit.keep, visit["speaker"]
    name, kind, relation = visit["name"] or speaker, visit["kind"] or "human", visit["relation"]
    given = consent_from(visit) if consent.is_real_person(kind, "") else None
    consent.require_adult(keep, bool(visit["adult"]))
    # Settled here too, so that a refusal is shown beside the form and nothing typed is lost.
    making.begin(keep, name, kind, relation, given)
    if not speaker:
        answers = {
            key: visit[key].splitlines() if key in interview.SEVERAL else visit[key]
            for key in interview.questions(keep.language, name)
        }
        made = relics.create(keep, name, answers=answers, kind=kind, given=given)
        return visit.go(
            "chat", visit.say("web_app.relic.made", name=made.name, count=made.memories), id=made.id
        )
    exports = cast(
        "list[Path]", list(uploads_of(visit).values())
    )  # the readers take uploads as they do paths
    earlier, keeps = visit.session.jobs.get(visit["earlier"]), bool(visit["sensitive"])
    session = visit.session

    def work(soul: Any, job: Job) -> str:
        keep = visit.keep
        job.report("relic", 0, 0)
        made = relics.create(
            keep,
            name,
            exports=exports,
            speaker=speaker,
            kind=kind,
            relation=relation,
            given=given,
            review=(lambda claim: True) if keeps else None,
            asker=lambda question: (earlier and earlier.ask(question)) or job.ask(question),
        )
        session.notify(keep.say("web_app.relic.made", name=made.name, count=made.memories))
        if made.sensitive_left_out:
            session.notify(keep.say("web_app.relic.left_out", count=made.sensitive_left_out))
        if made.voice_notes_skipped:
            session.notify(keep.say("persona.voice_notes_skipped", count=made.voice_notes_skipped))
        return f"chat?id={made.id}"

    return visit.go("job", id=Job(session, "talk", work).id)


ROUTES = [get("/relic", show), post("/speakers", find_speakers), post("/relic", create)]
