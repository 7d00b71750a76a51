"""Finding the configured model, and saying once what a remote one is sent."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from soulkeep.keep import Keep
from soulkeep.model.budget import Budget
from soulkeep.model.protocol import Model, ModelError

_NOTICED = "model.noticed_hosts"


Kind = Literal["none", "local", "endpoint", "openclaw"]


def chosen(keep: Keep) -> tuple[Kind, str | None]:
    """The kind and name of the model: an endpoint, else a local file, else OpenClaw's."""
    if _url(keep):
        return "endpoint", os.environ.get("SOUL_MODEL") or keep.config["model.name"]
    if file := keep.config["model.file"]:
        return "local", Path(file).stem
    return ("openclaw", "OpenClaw") if keep.config["model.openclaw"] else ("none", None)


def configured_model(keep: Keep, *, background: bool = False, cap: int | None = None) -> Model | None:
    """None if there is none, or if nobody asked for this work and background use is off."""
    background |= keep.unattended
    kind, name = chosen(keep)
    if kind == "none" or (background and not keep.config["model.backgroundTokens"]):
        return None
    budget = Budget(keep, background=background, cap=cap)
    if kind == "local":
        from soulkeep.model.local import LocalModel

        return LocalModel(Path(keep.config["model.file"]).expanduser(), budget)
    if kind == "openclaw":
        from soulkeep.model.through_openclaw import OpenClawModel

        program, timeout = keep.config["model.openclaw"], keep.config["model.timeout"]
        return OpenClawModel(program, timeout, budget, lambda: _give_notice(keep, "OpenClaw"))
    return endpoint(keep, _url(keep), name, os.environ.get("SOUL_MODEL_KEY", ""), budget)


def endpoint(keep: Keep, url: str, name: str | None, key: str, budget: Budget) -> Model:
    host = _host_of(url)
    if not name:
        raise ModelError("model.no_name")
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("model.bad_key")
    from soulkeep.model.client import ChatClient

    local = is_loopback(host)
    return ChatClient(
        url,
        name,
        budget,
        key=key,
        timeout=keep.config["model.timeout"],
        use_proxy=not local,
        before_sending=None if local else lambda: _give_notice(keep, host),
    )


def restrict_if_remote(keep: Keep) -> None:
    """Call this before reading for a prompt: a model on another machine sees only what an agent may."""
    try:
        is_remote = not is_loopback(_host_of(url)) if (url := _url(keep)) else chosen(keep)[0] == "openclaw"
    except ModelError:
        return  # nothing can be sent there
    if is_remote:
        keep.restrict()


def _url(keep: Keep) -> str:
    return (os.environ.get("SOUL_MODEL_URL") or keep.config["model.url"] or "").strip()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rstrip(".") == "localhost"


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise ModelError("model.bad_url")


def _give_notice(keep: Keep, host: str) -> None:
    noticed = keep.db.get(_NOTICED, [])
    if host not in noticed:
        keep.warn(keep.say("model.notice", host=host))
        keep.db.set(_NOTICED, [*noticed, host])
