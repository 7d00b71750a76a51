"""Settings, the model, and the lock."""

import os

from starlette.responses import Response

from soulkeep.api import Soul
from soulkeep.api.settings import DIMENSIONS
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job

_SWITCHES = (*(f"extract_dimensions.{name}" for name in DIMENSIONS), "sensitive_topics_filter")
# Offered for the person to pick. None is ever tried unasked.
_SERVERS = {
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


def show(context: RequestContext) -> Response:
    soul = context.soul
    protection = soul.protection.status()
    return context.page(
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


def save_general(context: RequestContext) -> Response:
    soul = context.soul
    soul.settings.update(
        {name: context[name] or None for name in ("language", "region", "timezone", "workspace")}
    )
    if context["style"] and context["style"] != soul.rapport.status().style:
        soul.rapport.set_style(context["style"])
    return context.go("settings", soul.say("web_app.settings.saved"))


def save_portrait(context: RequestContext) -> Response:
    context.soul.settings.update({name: bool(context[name]) for name in _SWITCHES})
    session = context.session

    def work(soul: Soul, job: Job) -> str:
        soul.health.update(job.report)
        session.notify(soul.say("web_app.settings.saved"))
        return "settings"

    return context.go("job", id=Job(session, "settings", work).id)


def save_model(context: RequestContext) -> Response:
    if context["remove"]:
        context.soul.model.disconnect()
        return context.go("settings", context.say("web_app.settings.model.removed"))
    context.soul.model.connect(context["url"], context["name"], context["key"])
    return context.go("settings", context.say("web_app.settings.model.works"))


def unlock(context: RequestContext) -> Response:
    context.soul.protection.unlock(context.fields.get("passphrase", ""))
    return context.go("./")


def lock(context: RequestContext) -> Response:
    context.soul.protection.lock()
    context.session.clear_private_text()
    return context.go("./")


def protect(context: RequestContext) -> Response:
    passphrase = context.fields.get("passphrase", "")
    if not passphrase or passphrase != context.fields.get("again"):
        raise UsageError("safety.differ")
    done = context.soul.protection.protect(passphrase)
    if done.still_plain:
        places = context.say("web.comma").join(map(str, done.still_plain[:12]))
        context.session.notify(context.say("web_app.settings.lock.still_plain", places=places))
    return context.go("settings", context.say("safety.protected"))


ROUTES = [
    get("/settings", show),
    post("/settings", save_general),
    post("/gathering", save_portrait),
    post("/model", save_model),
    post("/unlock", unlock),
    post("/lock", lock),
    post("/protect", protect),
]
