"""The pretrained models, at fixed revisions, and the public sets that may be trained on."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file


class Pretrained(NamedTuple):
    name: str
    revision: str
    marks: tuple[str, str, str]  # its names for the unknown, start and end pieces

    def file(self, name: str) -> Path:
        return Path(hf_hub_download(self.name, name, revision=self.revision))

    def weights(self) -> dict[str, torch.Tensor]:
        return {name: value.float() for name, value in load_file(self.file("model.safetensors")).items()}


MINILM = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("<unk>", "<s>", "</s>"),
)
MDEBERTA = Pretrained(
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    ("[UNK]", "[CLS]", "[SEP]"),
)


def rows(data: Path, name: str) -> list[dict[str, Any]]:
    with (data / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
