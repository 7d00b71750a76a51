"""Settings, and the lock."""

from starlette.responses import Response

from soulkeep.api.settings import DIMENSIONS
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job

_SWITCHES = (*(f"extract_dimensions.{name}" for name in DIMENSIONS), "sensitive_topics_filter")


@get("/settings")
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
        protected=protection.protected,
        can_lock=protection.can_lock,
        keyring=protection.keyring,
    )


@post("/settings")
def save_general(context: RequestContext) -> Response:
    soul = context.soul
    soul.settings.update(
        {name: context[name] or None for name in ("language", "region", "timezone", "workspace")}
    )
    if context["style"] and context["style"] != soul.rapport.status().style:
        soul.rapport.set_style(context["style"])
    return context.stay(soul.say("web_app.settings.saved"))


@post("/gathering")
def save_portrait(context: RequestContext) -> Response:
    context.soul.settings.update({name: bool(context[name]) for name in _SWITCHES})

    def work(job: Job) -> None:
        context.soul.health.update(job.report)
        context.notify("web_app.settings.saved")

    return context.start("settings", work, "analysing")


@post("/unlock")
def unlock(context: RequestContext) -> Response:
    context.soul.protection.unlock(context.fields.get("passphrase", ""))
    return context.go("./")


@post("/lock")
def lock(context: RequestContext) -> Response:
    with context.session.upkeep.paused():
        context.soul.protection.lock()
    context.session.clear_private_text()
    return context.go("./")


@post("/protect")
def protect(context: RequestContext) -> Response:
    passphrase, protection = context.fields.get("passphrase", ""), context.soul.protection
    if not passphrase or passphrase != context.fields.get("again"):
        raise UsageError("safety.differ")
    is_change = protection.status().protected
    with context.session.upkeep.paused():
        done = protection.change_passphrase(passphrase) if is_change else protection.protect(passphrase)
    if done.still_plain:
        places = context.say("web.comma").join(map(str, done.still_plain[:12]))
        context.notify("web_app.settings.lock.still_plain", places=places)
    return context.stay(context.say("safety.changed" if is_change else "safety.protected"))


@post("/unprotect")
def unprotect(context: RequestContext) -> Response:
    with context.session.upkeep.paused():
        context.soul.protection.unprotect()
    return context.stay(context.say("safety.unprotected"))


@post("/keyring")
def use_keyring(context: RequestContext) -> Response:
    context.soul.protection.use_keyring(context.chosen({"on": True, "off": False}))
    return context.stay(context.say("web_app.settings.saved"))
