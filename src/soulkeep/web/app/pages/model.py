"""The language model: a local one or a server, its caps, and a study by it."""

import os

from starlette.responses import Response

from soulkeep.errors import SoulError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.jobs import Job

_CAPS = ("model.runTokens", "model.backgroundTokens", "model.timeout")
# Offered for the person to pick. None is ever tried unasked.
_SERVERS = {
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


@get("/model")
def show(context: RequestContext) -> Response:
    soul = context.soul
    try:
        offer, no_offer = soul.model.offer(), ""
    except SoulError as error:
        offer, no_offer = None, context.session.error_text(error)
    return context.page(
        "model",
        "model",
        status=soul.model.status(),
        config=soul.settings.values(),
        downloaded=sum(path.stat().st_size for path in soul.model.downloads()),
        servers=_SERVERS,
        caps=_CAPS,
        in_environment=bool(os.environ.get("SOUL_MODEL_URL")),
        offer=offer,
        no_offer=no_offer,
    )


@post("/local")
def set_up(context: RequestContext) -> Response:
    file = context.path("file")

    def work(job: Job) -> None:
        context.soul.model.set_up(file, job.report)
        context.notify("web_app.model.ready")

    return context.start("model", work, "loading" if file else "downloading", stoppable=not file)


@post("/model")
def connect(context: RequestContext) -> Response:
    context.soul.model.connect(context["url"], context["name"], context["key"])
    return context.stay(context.say("web_app.model.works"))


@post("/no-model")
def drop(context: RequestContext) -> Response:
    model = context.soul.model
    context.chosen({"removed": model.disconnect, "deleted": model.delete_downloads})()
    return context.stay(context.say(f"web_app.model.{context['choice']}"))


@post("/caps")
def save_caps(context: RequestContext) -> Response:
    context.soul.settings.update({name: context.number(name) for name in _CAPS})
    return context.stay(context.say("web_app.settings.saved"))


@post("/estimate")
def estimate(context: RequestContext) -> Response:
    return context.fragment("study", left=context.soul.study.estimate(), status=context.soul.model.status())


@post("/study")
def study(context: RequestContext) -> Response:
    def work(job: Job) -> None:
        run = context.soul.study.run(report=job.report)
        context.notify("web_app.model.studied", **vars(run))
        if run.unread:
            context.notify("study.unread", count=run.unread)
        if not run.finished:
            context.notify("study.capped")

    return context.start("model", work, "study", stoppable=True)
