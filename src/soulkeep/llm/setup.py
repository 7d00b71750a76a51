"""Finding the configured model, and saying once what a remote one is sent."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from soulkeep.home import Home
from soulkeep.llm.budget import Budget
from soulkeep.llm.protocol import Model, ModelError

_NOTICED = "model.noticed_hosts"


Kind = Literal["none", "local", "endpoint", "openclaw"]


def chosen(home: Home) -> tuple[Kind, str | None]:
    """The kind and name of the model: an endpoint, else a local file, else OpenClaw's."""
    if _url(home):
        return "endpoint", os.environ.get("SOUL_MODEL") or home.config["model.name"]
    if file := home.config["model.file"]:
        return "local", Path(file).stem
    return ("openclaw", "OpenClaw") if home.config["model.openclaw"] else ("none", None)


def configured_model(home: Home, *, background: bool = False, cap: int | None = None) -> Model | None:
    """None if there is none, or if nobody asked for this work and background use is off."""
    background |= home.unattended
    kind, name = chosen(home)
    if kind == "none" or (background and not home.config["model.backgroundTokens"]):
        return None
    budget = Budget(home, background=background, cap=cap)
    if kind == "local":
        from soulkeep.llm.local import LocalModel

        return LocalModel(Path(home.config["model.file"]).expanduser(), budget)
    if kind == "openclaw":
        from soulkeep.llm.through_openclaw import OpenClawModel

        program, timeout = home.config["model.openclaw"], home.config["model.timeout"]
        return OpenClawModel(program, timeout, budget, lambda: _give_notice(home, "OpenClaw"))
    return endpoint(home, _url(home), name, os.environ.get("SOUL_MODEL_KEY", ""), budget)


def endpoint(home: Home, url: str, name: str | None, key: str, budget: Budget) -> Model:
    if not (host := host_of(url)):
        raise ModelError("model.bad_url")
    if not name:
        raise ModelError("model.no_name")
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("model.bad_key")
    from soulkeep.llm.client import ChatClient

    local = is_loopback(host)
    return ChatClient(
        url,
        name,
        budget,
        key=key,
        timeout=home.config["model.timeout"],
        use_proxy=not local,
        before_sending=None if local else lambda: _give_notice(home, host),
    )


def restrict_if_remote(home: Home) -> None:
    """Call this before reading for a prompt: a model on another machine sees only what an agent may."""
    if url := _url(home):
        if (host := host_of(url)) and not is_loopback(host):  # nothing can be sent to a bad address
            home.restrict()
    elif chosen(home)[0] == "openclaw":
        home.restrict()


def _url(home: Home) -> str:
    return (os.environ.get("SOUL_MODEL_URL") or home.config["model.url"] or "").strip()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rstrip(".") == "localhost"


def host_of(url: str) -> str | None:
    """None unless it is a usable HTTP address."""
    try:
        parts = urlsplit(url)
        return parts.hostname if parts.scheme in ("http", "https") and parts.port != 0 else None
    except ValueError:
        return None


def _give_notice(home: Home, host: str) -> None:
    noticed = home.db.get(_NOTICED, [])
    if host not in noticed:
        home.warn(home.say("model.notice", host=host))
        home.db.set(_NOTICED, [*noticed, host])
