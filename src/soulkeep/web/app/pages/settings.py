"""Settings, the model, and the lock."""

import os

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.settings import DIMENSIONS
from soulkeep.errors import UsageError
from soulkeep.web.app.jobs import Job
from soulkeep.web.app.visit import Visit, get, post

_SWITCHES = (*(f"extract_dimensions.{name}" for name in DIMENSIONS), "sensitive_topics_filter")
# Offered for the person to pick. None is ever tried unasked.
_SERVERS = {
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


def show(visit: Visit) -> Response:
    soul = visit.soul
    protection = soul.protection.status()
    return visit.page(
        "settings",
        "settings",
        config=soul.settings.values(),
        home=soul.settings.paths().home,
        style=soul.rapport.status().style,
        dimensions=DIMENSIONS,
        servers=_SERVERS,
        model_in_environment=bool(os.environ.get("SOUL_MODEL_URL")),
        protected=protection.protected,
        can_lock=protection.can_lock,
    )


def save_general(visit: Visit) -> Response:
    soul = visit.soul
    soul.settings.update(
        {name: visit[name] or None for name in ("language", "region", "timezone", "workspace")}
    )
    if visit["style"] and visit["style"] != soul.rapport.status().style:
        soul.rapport.set_style(visit["style"])
    return visit.go("settings", soul.say("web_app.settings.saved"))


def save_portrait(visit: Visit) -> Response:
    visit.soul.settings.update({name: bool(visit[name]) for name in _SWITCHES})
    session = visit.session

    def work(soul: Soul, job: Job) -> str:
        soul.health.update(job.report)
        session.notify(soul.say("web_app.settings.saved"))
        return "settings"

    return visit.go("job", id=Job(session, "settings", work).id)


def save_model(visit: Visit) -> Response:
    if visit["remove"]:
        visit.soul.model.disconnect()
        return visit.go("settings", visit.say("web_app.settings.model.removed"))
    visit.soul.model.connect(visit["url"], visit["name"], visit["key"])
    return visit.go("settings", visit.say("web_app.settings.model.works"))


def unlock(visit: Visit) -> Response:
    visit.soul.protection.unlock(visit.fields.get("passphrase", ""))
    return visit.go("./")


def lock(visit: Visit) -> Response:
    visit.soul.protection.lock()
    visit.session.clear_private_text()
    return visit.go("./")


def protect(visit: Visit) -> Response:
    passphrase = visit.fields.get("passphrase", "")
    if not passphrase or passphrase != visit.fields.get("again"):
        raise UsageError("safety.differ")
    done = visit.soul.protection.protect(passphrase)
    if done.still_plain:
        places = visit.say("web.comma").join(map(str, done.still_plain[:12]))
        visit.session.notify(visit.say("web_app.settings.lock.still_plain", places=places))
    return visit.go("settings", visit.say("safety.protected"))


ROUTES = [
    get("/settings", show),
    post("/settings", save_general),
    post("/gathering", save_portrait),
    post("/model", save_model),
    post("/unlock", unlock),
    post("/lock", lock),
    post("/protect", protect),
]
