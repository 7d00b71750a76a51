"""Backing up, restoring, and taking everything away as one file."""

from pathlib import Path

from starlette.responses import FileResponse, Response

from soulkeep.errors import SoulError
from soulkeep.web.app.context import RequestContext, get, post
from soulkeep.web.app.files import as_file, scratch_path
from soulkeep.web.app.jobs import Job


@get("/backups")
def show(context: RequestContext) -> Response:
    return context.page("backups", "backups", backups=context.soul.backups.list())


def _named(context: RequestContext) -> Path:
    """One of the backups in the home. No other path can be asked for."""
    for backup in context.soul.backups.list():
        if backup.path.name == context["name"]:
            return backup.path
    raise SoulError("web_app.stale")


@post("/backup")
def create(context: RequestContext) -> Response:
    context.soul.backups.create()
    return context.stay(context.say("web_app.backups.made"))


@get("/backup")
def save(context: RequestContext) -> Response:
    path = _named(context)
    return FileResponse(path, media_type="application/octet-stream", filename=path.name)


@post("/delete-backup")
def delete(context: RequestContext) -> Response:
    _named(context).unlink()
    return context.stay(context.say("web_app.backups.deleted"))


@post("/export")
def export(context: RequestContext) -> Response:
    with scratch_path("soul-export.json") as file:
        return context.download(context.soul.backups.export_json(file).path)


@post("/restore")
def restore(context: RequestContext) -> Response:
    passphrase = context.fields.get("passphrase")
    given = _named(context) if context["name"] else next(iter(context.uploads().values()))
    if any(job.state == "running" for job in context.session.unfinished_jobs()):
        raise SoulError("core.busy")

    def work(job: Job) -> None:
        with context.session.upkeep.paused(), as_file(given) as file:
            done = context.soul.backups.restore(file, (lambda: passphrase) if passphrase else None)
        context.session.clear_private_text()
        context.notify("safety.restored", messages=done.messages)
        for key in ("left_out", "previous"):
            if getattr(done, key):
                context.notify(f"safety.{key}", **vars(done))

    return context.start("backups", work, "restoring")
