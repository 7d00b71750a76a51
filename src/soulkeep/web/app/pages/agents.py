"""Setting soulkeep up in an agent and taking it out again, and the Signal Garden."""

from starlette.responses import Response

from soulkeep.api import to_json_text
from soulkeep.api.hosts import HostChanges, InstallOptions
from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post


@get("/agents")
def show(context: RequestContext) -> Response:
    soul = context.soul
    extracts, garden = soul.settings.get("auto_extract"), soul.garden.address()
    return context.page("agents", "agents", hosts=soul.hosts.found(), extracts=extracts, garden=garden)


def _options(context: RequestContext) -> InstallOptions:
    if context["host"] not in context.soul.hosts.found():
        raise UsageError("web_app.bad_request")
    return InstallOptions([context["host"]], bool(context["extract"]), bool(context["schedule"]))


@post("/plan")
def plan(context: RequestContext) -> Response:
    [changes] = context.soul.hosts.plan(_options(context))
    chosen = {name: context[name] for name in ("host", "extract", "schedule")}
    return context.fragment("install", plan=changes, chosen=chosen)


@post("/install")
def install(context: RequestContext) -> Response:
    [done] = context.soul.hosts.install(_options(context))
    return _outcome(context, done, done.installed_key)


@post("/uninstall")
def uninstall(context: RequestContext) -> Response:
    for done in context.soul.hosts.uninstall(_options(context).hosts):
        return _outcome(context, done, "uninstalled_but" if done.left else "uninstalled")
    return context.stay(context.say("hosts.not_installed"))


def _outcome(context: RequestContext, done: HostChanges, key: str) -> Response:
    for problem in done.problems:
        context.session.notify(problem)
    if done.problems and key.startswith("uninstalled"):
        return context.stay()
    home, name = context.soul.settings.paths().home, context.say(f"web_app.agents.names.{done.host}")
    return context.stay(
        context.say(f"hosts.{key}", host=name, count=len(done.changes), home=home, left="; ".join(done.left))
    )


@post("/garden-preview")
def preview_garden(context: RequestContext) -> Response:
    offer = context.soul.garden.preview(context["url"])
    return context.fragment("garden", url=offer.url, examples=list(map(to_json_text, offer.examples)))


@post("/garden")
def join_or_leave(context: RequestContext) -> Response:
    if context["url"]:
        context.soul.garden.join(context["url"])
    else:
        context.soul.garden.leave()
    return context.stay(context.say("signals.joined" if context["url"] else "signals.left"))
