"""Makes the entailment verifier: mDeBERTa with fewer word pieces and neurons, in four bits.

Nothing is trained. Layer by layer, the small model is fitted to what the large one computes on sample pairs.
"""

import math
import random
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.nlp.compression import Linear4, inputs_to_keep, refitted
from training.nlp.pretrained import MDEBERTA
from training.nlp.vocabulary import PackedEmbedding, prune, rows_of

PIECES = 22_000
NEURONS = [1792] * 4 + [2048] * 4 + [1792, 1280, 768, 384]  # of 3,072; the last layers only pass on a verdict
WIDTH, HEADS, REACH = 768, 12, 128  # tokens further apart than REACH are taken to be that far apart
_PARTS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}


def _load(module: nn.Module, weights: dict[str, Tensor], name: str) -> nn.Module:
    module.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return module


def _linear(weights: dict[str, Tensor], name: str) -> nn.Linear:
    return _load(nn.Linear(*reversed(weights[f"{name}.weight"].shape)), weights, name)


def _norm(weights: dict[str, Tensor], name: str) -> nn.LayerNorm:
    return _load(nn.LayerNorm(WIDTH, 1e-7), weights, f"{name}.LayerNorm")


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], number: int) -> None:
        super().__init__()
        name = f"deberta.encoder.layer.{number}"
        for part, stored in _PARTS.items():
            setattr(self, part, _linear(weights, f"{name}.{stored}"))
        self.first_norm = _norm(weights, f"{name}.attention.output")
        self.second_norm = _norm(weights, f"{name}.output")

    def attend(self, states: Tensor, distances: Tensor, index: Tensor) -> Tensor:
        """Disentangled attention over one pair: content to content, to distance, and distance to content."""

        def heads(projected: Tensor) -> Tensor:
            return projected.reshape(-1, HEADS, WIDTH // HEADS).transpose(0, 1)

        query, key = heads(self.query(states)), heads(self.key(states))
        scores = query @ key.transpose(1, 2)
        scores = scores + (query @ heads(self.key(distances)).transpose(1, 2)).gather(2, index)
        backward = (key @ heads(self.query(distances)).transpose(1, 2)).gather(2, index.transpose(1, 2))
        attention = ((scores + backward.transpose(1, 2)) / math.sqrt(3 * WIDTH // HEADS)).softmax(-1)
        return (attention @ heads(self.value(states))).transpose(0, 1).reshape(1, -1, WIDTH)

    def forward(self, states: Tensor, distances: Tensor, index: Tensor) -> Tensor:
        states = self.first_norm(states + self.mix(self.attend(states, distances, index)))
        return self.second_norm(states + self.down(functional.gelu(self.up(states))))


class Verifier(nn.Module):
    """Takes the pieces of one pair, and gives the chances of entailment, neither, and contradiction."""

    def __init__(self, weights: dict[str, Tensor], embedding: nn.Module) -> None:
        super().__init__()
        self.embedding, self.norm = embedding, _norm(weights, "deberta.embeddings")
        table = _norm(weights, "deberta.encoder")(weights["deberta.encoder.rel_embeddings.weight"])
        self.register_buffer("distances", table[256 - REACH : 257 + REACH].half())
        self.layers = nn.ModuleList(Layer(weights, number) for number in range(len(NEURONS)))
        self.pool, self.verdict = _linear(weights, "pooler.dense"), _linear(weights, "classifier")

    def positions(self, pieces: Tensor) -> tuple[Tensor, Tensor]:
        places = torch.arange(pieces.shape[1])
        apart = (places[:, None] - places[None]).clamp(-REACH, REACH)
        furthest = apart.max()
        used = self.distances[torch.arange(2 * furthest + 1) + REACH - furthest].float()
        return used[None], (apart + furthest)[None].expand(HEADS, -1, -1)

    def forward(self, pieces: Tensor) -> Tensor:
        states, positions = self.norm(self.embedding(pieces)), self.positions(pieces)
        for layer in self.layers:
            states = layer(states, *positions)
        return self.verdict(functional.gelu(self.pool(states[:, :1])))[0, 0].softmax(-1)


def _shrink(small: Verifier, large: Verifier, samples: list[Tensor]) -> None:
    lengths = [pieces.shape[1] for pieces in samples]
    firsts = torch.tensor([0, *lengths[:-1]]).cumsum(0)
    got, wanted = (model.norm(model.embedding(torch.cat(samples, 1)))[0] for model in (small, large))

    def attended(layer: Layer, states: Tensor) -> Tensor:
        pairs = zip(states.split(lengths), samples, strict=True)
        return torch.cat([layer.attend(part[None], *large.positions(pieces))[0] for part, pieces in pairs])

    for number, (layer, teacher) in enumerate(zip(small.layers, large.layers, strict=True)):
        # Only the first token is read in the end, so it counts for more as the layers rise.
        weight = torch.ones(len(got), 1).index_fill(0, firsts, 1 + number / 2)

        def fitted(
            old: nn.Linear, inputs: Tensor, outputs: Tensor, kept: Tensor, by: Tensor = weight
        ) -> Linear4:
            return Linear4(
                refitted(old.weight[:, kept], inputs * by, (outputs - old.bias) * by), old.bias, inputs * by
            )

        seen = torch.cat([got * weight, large.distances.float() * 5])
        for part in ("query", "key", "value"):
            setattr(layer, part, Linear4(getattr(teacher, part).weight, getattr(teacher, part).bias, seen))
        mixed, wanted = attended(layer, got), wanted + teacher.mix(attended(teacher, wanted))
        layer.mix = fitted(teacher.mix, mixed, wanted - got, torch.arange(WIDTH))
        got, wanted = layer.first_norm(got + layer.mix(mixed)), teacher.first_norm(wanted)
        fired = functional.gelu(teacher.up(wanted))
        scaled = teacher.down.weight * teacher.second_norm.weight[:, None]
        kept = inputs_to_keep(scaled, fired * weight, NEURONS[number])
        layer.up = Linear4(teacher.up.weight[kept], teacher.up.bias[kept], got * weight)
        wanted, fired = wanted + teacher.down(fired), functional.gelu(layer.up(got))
        layer.down = fitted(teacher.down, fired, wanted - got, kept)
        got, wanted = layer.second_norm(got + layer.down(fired)), teacher.second_norm(wanted)
        print(f"layer {number}: error {(got - wanted).norm() / wanted.norm():.3f}", flush=True)
    small.pool = Linear4(large.pool.weight, large.pool.bias, got[firsts])


@torch.no_grad()
def build(data: Path, pairs: list[tuple[str, str]], folder: Path) -> None:
    """Write verifier.onnx and verifier.model."""
    weights = MDEBERTA.weights()
    tokenizer = prune(MDEBERTA, PIECES, data, folder / "verifier.model")

    def pieces_of(evidence: str, claim: str) -> Tensor:
        return torch.tensor([[1, *tokenizer.encode(evidence)[:110], 2, *tokenizer.encode(claim)[:40], 2]])

    table = weights["deberta.embeddings.word_embeddings.weight"][rows_of(MDEBERTA, tokenizer)]
    large = Verifier(weights, nn.Embedding.from_pretrained(table))
    small = Verifier(weights, PackedEmbedding(table))
    random.Random(0).shuffle(pairs)
    _shrink(small, large, [pieces_of(*pair) for pair in pairs])
    torch.onnx.export(
        small.eval(),
        (pieces_of(*pairs[0]),),
        folder / "verifier.onnx",
        input_names=["pieces"],
        output_names=["chances"],
        dynamic_axes={"pieces": {1: "length"}},
        custom_opsets={"com.microsoft": 1},
        opset_version=17,
        do_constant_folding=False,
        autograd_inlining=False,
        dynamo=False,
    )
