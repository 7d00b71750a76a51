"""Loading the shipped models. Nothing here is imported or read until a model is asked for."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

MODELS = Path(__file__).with_name("models")
_MOST_THREADS = 8
_loading = Lock()

In = TypeVar("In")
Out = TypeVar("Out")


def session(name: str) -> Any:
    with _loading:
        return _session(name)


@cache
def _session(name: str) -> Any:
    # onnxruntime reports to its makers unless it is told not to before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # inputs are short, so threads do better with one each
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(MODELS / f"{name}.onnx", options, providers=["CPUExecutionProvider"])


@cache
def tokenizer(name: str) -> "SentencePieceProcessor":
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=(MODELS / f"{name}.model").read_bytes())


def on_all_cores(work: Callable[[In], Out], items: Sequence[In]) -> list[Out]:
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, items))
