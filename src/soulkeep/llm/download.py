"""The local models on offer, and fetching one from Hugging Face."""

import errno
import hashlib
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import httpx2
from filelock import FileLock

from soulkeep.llm import local
from soulkeep.llm.local import GIGABYTE
from soulkeep.llm.protocol import ModelError
from soulkeep.printable import one_line
from soulkeep.store.progress import Report

_SECONDS = 60


class Offer(NamedTuple):
    name: str
    licence: str
    repository: str
    revision: str
    file: str
    size: int
    sha256: str

    @property
    def gigabytes(self) -> float:
        return self.size / GIGABYTE


# Best first.
OFFERS = (
    Offer(
        "Qwen3-4B-Instruct-2507",
        "Apache-2.0",
        "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        "a06e946bb6b655725eafa393f4a9745d460374c9",
        "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        2_497_281_120,
        "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
    ),
    Offer(
        "Qwen3-1.7B",
        "Apache-2.0",
        "unsloth/Qwen3-1.7B-GGUF",
        "d7f544eead698dbd1f15126ef60b45a1e1933222",
        "Qwen3-1.7B-Q4_K_M.gguf",
        1_107_409_472,
        "b139949c5bd74937ad8ed8c8cf3d9ffb1e99c866c823204dc42c0d91fa181897",
    ),
)


def suitable() -> Offer:
    """The best that leaves a third of the memory to other programs, else the smallest if it fits at all."""
    roomy = (offer for offer in OFFERS if offer.size + local.WORKING_BYTES <= local.memory() * 2 / 3)
    offer = next(roomy, OFFERS[-1])
    local.check_memory(offer.size)
    return offer


def download(offer: Offer, folder: Path, report: Report) -> Path:
    """It goes on from where an earlier try stopped. The file gets its name only once its hash is right."""
    folder.mkdir(exist_ok=True)
    path, part = folder / offer.file, folder / f"{offer.file}.part"
    with FileLock(folder / "download.lock"):
        if path.exists() and _is_whole(path, offer):
            return path
        path.unlink(missing_ok=True)
        missing = offer.size - (part.stat().st_size if part.exists() else 0)
        no_room = ModelError("model.no_room", path=folder, needed=missing / GIGABYTE)
        if shutil.disk_usage(folder).free < missing:
            raise no_room
        try:
            if missing > 0:
                _fetch(offer, part, offer.size - missing, report)
        except OSError as error:
            raise no_room if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else error from None
        if not _is_whole(part, offer):
            part.unlink()
            raise ModelError("model.bad_download", name=offer.name)
        return part.replace(path)


def _fetch(offer: Offer, part: Path, done: int, report: Report) -> None:
    hub = os.environ.get("HF_ENDPOINT", "").rstrip("/") or "https://huggingface.co"
    url = f"{hub}/{offer.repository}/resolve/{offer.revision}/{offer.file}"
    headers = {"Range": f"bytes={done}-", "Accept-Encoding": "identity"}
    try:
        with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=_SECONDS) as response:
            if response.status_code not in (200, 206):
                raise ModelError("model.no_download", name=offer.name, reason=f"HTTP {response.status_code}")
            with part.open("ab" if response.status_code == 206 else "wb") as file:
                for block in response.iter_bytes():
                    file.write(block)
                    report("downloading", file.tell(), offer.size)
                    if file.tell() > offer.size:
                        break
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        reason = one_line(str(error) or type(error).__name__, 200)
        raise ModelError("model.no_download", name=offer.name, reason=reason) from None


def _is_whole(path: Path, offer: Offer) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == offer.sha256
