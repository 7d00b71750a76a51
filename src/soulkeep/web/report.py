"""The portrait as one HTML file that loads nothing from elsewhere."""

import base64
import hashlib
import re
from pathlib import Path

from markupsafe import Markup

from soulkeep.api import Soul
from soulkeep.web.portrait.view import PortraitView
from soulkeep.web.rendering import STATIC, render


def build_report(soul: Soul, *, share: bool = False) -> str:
    style = re.sub(r"url\(([\w-]+\.woff2)\)", _embedded_font, _static("portrait.css"))
    script = _static("portrait.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "font-src data:; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return render(
        "report.html",
        soul.language,
        book=PortraitView(soul, share=share),
        live=False,
        style=Markup(style),
        script=Markup(script),
        policy=policy,
        icon=_base64(_static("icon.svg").encode()),
    )


def write_report(soul: Soul, path: Path, *, share: bool = False) -> int:
    """Write the report to a file, and return its size in bytes."""
    content = build_report(soul, share=share).encode()
    soul.portrait.save_report(path, content, quotes=not share)
    return len(content)


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _embedded_font(match: re.Match[str]) -> str:
    return f"url(data:font/woff2;base64,{_base64((STATIC / match[1]).read_bytes())})"


def _digest(text: str) -> str:
    return f"sha256-{_base64(hashlib.sha256(text.encode()).digest())}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
