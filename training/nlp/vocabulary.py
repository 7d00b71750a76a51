"""Cuts a model's 250,000 word pieces down to those that English and Chinese use, in four bits a number."""

import json
from collections import Counter
from pathlib import Path

import sentencepiece
import torch
import wordfreq
from sentencepiece import sentencepiece_model_pb2 as format_
from torch import Tensor, nn

from soulkeep.nlp.segment import has_chinese, simplified
from training.nlp.pretrained import MINILM, Pretrained, rows

_TEXTS = (
    *("goemotions/train.jsonl", "github_gold/train.jsonl", "clinc150/train.jsonl"),
    *("brighter_zh/train.jsonl", "brighter_zh/test.jsonl"),
)
# The 16 levels that fit a normal distribution best (Max 1960).
_HALF = [0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6180, 2.0690, 2.7326]
_LEVELS = torch.tensor([-level for level in reversed(_HALF)] + _HALF)


def prune(model: Pretrained, size: int, data: Path, target: Path) -> sentencepiece.SentencePieceProcessor:
    """Write a SentencePiece model of `size` pieces. Pieces 0, 1 and 2 are unknown, start and end."""
    scores = {
        piece: score for piece, score in _vocabulary(model) if not (len(piece) > 2 and piece[0] in "<[")
    }
    usage = _usage(sentencepiece.SentencePieceProcessor(model_proto=_serialised(scores)), data)
    # Any Latin word and any common Chinese word can still be spelt out.
    letters = {letter for word in wordfreq.top_n_list("zh", 60_000) for letter in simplified(word)}
    needed = [p for p in scores if len(p) == 1 and (ord(p) < 0x180 or (p in letters and has_chinese(p)))]
    ranked = [*needed, *(piece for piece, _ in usage.most_common() if piece in scores)]
    kept = list(dict.fromkeys(ranked))[: size - 3]
    target.write_bytes(_serialised({piece: scores[piece] for piece in kept}))
    return sentencepiece.SentencePieceProcessor(model_file=str(target))


def rows_of(model: Pretrained, tokenizer: sentencepiece.SentencePieceProcessor) -> Tensor:
    """Where each of the tokenizer's pieces is in the pretrained table."""
    row_of = {piece: row for row, (piece, _) in enumerate(_vocabulary(model))}
    kept = map(tokenizer.id_to_piece, range(3, tokenizer.get_piece_size()))
    return torch.tensor([row_of[piece] for piece in (*model.marks, *kept)])


def _vocabulary(model: Pretrained) -> list[tuple[str, float]]:
    return json.loads(model.file("tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]


def _usage(tokenizer: sentencepiece.SentencePieceProcessor, data: Path) -> Counter[str]:
    weighted = [(simplified(row["text"]), 2e-7) for name in _TEXTS for row in rows(data, name)]
    for word, share in list(wordfreq.get_frequency_dict("en").items())[:80_000]:
        weighted += [(word, share), (word.capitalize(), share / 4)]
    for word, share in list(wordfreq.get_frequency_dict("zh").items())[:60_000]:
        weighted += [(f"，{simplified(word)}", share / 2), (simplified(word), share / 20)]
    usage: Counter[str] = Counter()
    for text, weight in weighted:
        for piece in tokenizer.encode(text, out_type=str):
            usage[piece] += weight
    return usage


def _serialised(scores: dict[str, float]) -> bytes:
    model = format_.ModelProto.FromString(MINILM.file("sentencepiece.bpe.model").read_bytes())
    del model.pieces[3:]
    for piece, score in scores.items():
        model.pieces.add(piece=piece, score=score)
    model.ClearField("trainer_spec")
    return model.SerializeToString()


class PackedEmbedding(nn.Module):
    """A frozen embedding table with two numbers to a byte."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        mean, spread = table.mean(0), table.std(0)
        plain = (table - mean) / spread
        scale = plain.square().mean(1, keepdim=True).sqrt()
        low, high = torch.bucketize(plain / scale, (_LEVELS[1:] + _LEVELS[:-1]) / 2).chunk(2, dim=1)
        packed = (low + 16 * high).to(torch.uint8)
        kept = {"mean": mean, "spread": spread, "scale": scale, "packed": packed}
        for name, value in {**kept, "low": _LEVELS.repeat(16), "high": _LEVELS.repeat_interleave(16)}.items():
            self.register_buffer(name, value)

    def forward(self, pieces: Tensor) -> Tensor:
        codes = self.packed[pieces].long()
        plain = torch.cat([self.low[codes], self.high[codes]], dim=-1)
        return plain * self.scale[pieces] * self.spread + self.mean
