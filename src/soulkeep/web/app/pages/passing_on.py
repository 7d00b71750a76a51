"""Relics as files: bringing one in, exporting a card, and leaving one's own."""

import shutil
from pathlib import Path

from starlette.responses import Response

from soulkeep.errors import UsageError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.files import as_file, scratch_path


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
    persona = context.soul.relics.find(context.relic_id())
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
