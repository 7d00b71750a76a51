"""A GGUF model, run inside this process by llama.cpp."""

import os
import secrets
import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from soulkeep.llm.budget import Budget
from soulkeep.llm.client import ChatClient
from soulkeep.llm.protocol import ChatMessage, ModelError

GIGABYTE = 1_000_000_000
CONTEXT_TOKENS = 8192
WORKING_BYTES = 2 * GIGABYTE  # beside the weights: the context, and the rest of soulkeep

_SECONDS = 600  # a laptop's processor reads a long prompt slowly
_MOST_THREADS = 8
_LOADING = threading.Lock()


class _Engine(NamedTuple):
    server: Any
    key: str


class LocalModel:
    """Loaded at the first request, and kept until the process ends."""

    def __init__(self, path: Path, budget: Budget) -> None:
        self._path = path
        self._budget = budget

    def load(self) -> _Engine:
        with _LOADING:
            return _load(self._path)

    def complete(self, messages: Sequence[ChatMessage], **options: Any) -> str:
        engine = self.load()
        # llama.cpp listens on loopback anyway, and a request made that way can be interrupted.
        url = f"{engine.server.listening_address}/v1"
        client = ChatClient(
            url, self._path.stem, self._budget, key=engine.key, timeout=_SECONDS, use_proxy=False
        )
        return client.complete(messages, **options)


def memory() -> int:
    """The machine's, in bytes."""
    if not (find_spec("xllamacpp") and find_spec("psutil")):
        raise ModelError("model.needs_extra")
    import psutil

    return int(psutil.virtual_memory().total)


def check_memory(weights: int) -> None:
    if weights + WORKING_BYTES > memory():
        raise ModelError(
            "model.no_memory", needed=(weights + WORKING_BYTES) / GIGABYTE, has=memory() / GIGABYTE
        )


@lru_cache(maxsize=1)
def _load(path: Path) -> _Engine:
    if not path.is_file():
        raise ModelError("model.no_file", path=path)
    check_memory(path.stat().st_size)
    import psutil
    import xllamacpp

    params, key = xllamacpp.CommonParams(), secrets.token_hex()
    params.model.path = str(path)
    params.n_ctx, params.cache_ram_mib = CONTEXT_TOKENS, 0
    params.api_keys, params.ui, params.endpoint_slots = [key], False, False
    params.enable_reasoning, params.warmup, params.verbosity = 0, False, -1
    params.default_template_kwargs = {"enable_thinking": "false"}
    # Its threads spin while they wait for each other, so one without a core of its own stalls them all.
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = max(1, min(cores - 1, _MOST_THREADS))
    try:
        return _Engine(xllamacpp.Server(params), key)
    except RuntimeError:
        raise ModelError("model.cannot_load", path=path) from None
