"""An optional cross-encoder that reads the query with each of the best hits. It is never downloaded."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from soulkeep.errors import SoulError
from soulkeep.recall.scoring import Match

SHORTLIST = 30
# The cross-encoder knows nothing of dates and conversations, so it adds to the score instead of replacing it.
WEIGHT = 0.3
_MOST_TOKENS = 256


def rerank(folder: str | None, query: str, scored: list[Match], passages: list[str]) -> list[Match]:
    """Reorder the first hits, which `passages` belong to."""
    if not folder:
        raise SoulError("recall.rerank_no_folder")
    tokenizer, session = _load(Path(folder).expanduser())
    wanted = [model_input.name for model_input in session.get_inputs()]
    head = []
    for item, passage in zip(scored, passages, strict=False):
        encoded = tokenizer.encode((query[:300], passage))
        inputs = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        logits = session.run(
            None, {name: np.array([inputs[name][:_MOST_TOKENS]], np.int64) for name in wanted}
        )[0]
        if logits.size != 1:
            raise SoulError("recall.rerank_bad_folder", path=folder, reason=f"output {logits.shape}")
        head.append(replace(item, score=round(item.score + WEIGHT * float(logits.item()), 3)))
    return sorted(head, key=lambda item: -item.score) + scored[len(head) :]


@cache
def _load(folder: Path) -> tuple[Any, Any]:
    # onnxruntime reports home unless it is told not to before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
        from tokenizers import Tokenizer
    except ImportError:
        raise SoulError("recall.rerank_missing") from None
    model = folder / "model.onnx" if (folder / "model.onnx").exists() else folder / "onnx" / "model.onnx"
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        return tokenizer, onnxruntime.InferenceSession(str(model), providers=["CPUExecutionProvider"])
    except Exception as error:  # both libraries raise bare exceptions
        raise SoulError("recall.rerank_bad_folder", path=folder, reason=str(error)[:120]) from None
