"""Finding the configured model, and saying once what a remote one is sent."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from soulkeep.keep import Keep
from soulkeep.model.protocol import Model, ModelError

_NOTICED = "model.noticed_hosts"


def configured_model(keep: Keep) -> Model | None:
    """The model named by the environment, else by the config; None if there is none. Sends nothing yet."""
    if not (url := _url(keep)):
        return _through_host(keep)
    host = _host_of(url)
    name = os.environ.get("SOUL_MODEL") or keep.config["model.name"]
    if not name:
        raise ModelError("model.no_name")
    key = os.environ.get("SOUL_MODEL_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("model.bad_key")
    from soulkeep.model.client import ChatClient

    local = is_loopback(host)
    return ChatClient(
        url,
        name,
        key=key,
        timeout=keep.config["model.timeout"],
        use_proxy=not local,
        before_sending=None if local else lambda: _give_notice(keep, host),
    )


def restrict_if_remote(keep: Keep) -> None:
    """Call this before reading for a prompt: a model on another machine sees only what an agent may."""
    try:
        is_remote = not is_loopback(_host_of(url)) if (url := _url(keep)) else keep.config["model.openclaw"]
    except ModelError:
        return  # nothing can be sent there
    if is_remote:
        keep.restrict()


def _url(keep: Keep) -> str:
    return (os.environ.get("SOUL_MODEL_URL") or keep.config["model.url"] or "").strip()


def _through_host(keep: Keep) -> Model | None:
    if not (program := keep.config["model.openclaw"]):
        return None
    from soulkeep.model.through_openclaw import OpenClawModel

    return OpenClawModel(program, keep.config["model.timeout"], lambda: _give_notice(keep, "OpenClaw"))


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
