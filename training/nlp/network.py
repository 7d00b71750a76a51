"""The encoder in torch: multilingual MiniLM, with heads that read a sentence and each of its pieces."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from soulkeep.nlp.labels import FLAGS, KINDS, QUESTIONS, TENSES, VALUES
from soulkeep.nlp.passages import SENTENCE
from training.nlp.vocabulary import PackedEmbedding

WIDTH, HEADS, LAYERS, LONGEST = 384, 12, 12, 128
PIECE_HEADS = {"value": len(VALUES), "tense": len(TENSES), "opens": 2, "claim": 2}
SENTENCE_HEADS = {
    "kind": len(KINDS),
    "flags": len(FLAGS),
    **{name: len(of) for name, of in QUESTIONS.items()},
}
_PARTS = {
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "second_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.project, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        state = {}
        for kind in ("weight", "bias"):
            state |= {f"{part}.{kind}": weights[f"{name}.{stored}.{kind}"] for part, stored in _PARTS.items()}
            projections = [
                weights[f"{name}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")
            ]
            state[f"project.{kind}"] = torch.cat(projections)
        self.load_state_dict(state)

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        count = 1 if padding is None else len(states)
        query, key, value = (
            self.project(states).reshape(count, -1, 3 * HEADS, WIDTH // HEADS).transpose(1, 2).split(HEADS, 1)
        )
        scores = query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
        attention = (scores if padding is None else scores + padding).softmax(-1)
        states = self.first_norm(
            states + self.mix((attention @ value).transpose(1, 2).reshape(count, -1, WIDTH))
        )
        return self.second_norm(states + self.down(functional.gelu(self.up(states))))


class Encoder(nn.Module):
    def __init__(self, weights: dict[str, Tensor], kept: Tensor) -> None:
        super().__init__()
        self.words = PackedEmbedding(weights["embeddings.word_embeddings.weight"][kept])
        places = weights["embeddings.position_embeddings.weight"][:LONGEST]
        self.register_buffer("places", places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict(
            {kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")}
        )
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{number}") for number in range(LAYERS))
        self.roles = nn.Embedding.from_pretrained(torch.zeros(3, WIDTH), freeze=False)
        self.piece_heads = nn.Linear(WIDTH, sum(PIECE_HEADS.values()))
        self.sentence_heads = nn.Linear(2 * WIDTH, sum(SENTENCE_HEADS.values()))
        self.meaning = nn.Linear(WIDTH, WIDTH, bias=False)
        nn.init.eye_(self.meaning.weight)
        self.frozen = 2  # layers; the roles are added after them

    def forward(
        self, pieces: Tensor, roles: Tensor, real: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Scores for each piece, scores for the sentence, and its embedding. `real` is 0 for padding."""
        padding = None if real is None else (real[:, None, None] - 1) * 1e4
        with torch.no_grad():
            states = self.norm(self.words(pieces) + self.places[: pieces.shape[1]])
            for layer in self.layers[: self.frozen]:
                states = layer(states, padding)
        states = functional.dropout(states, 0.1, self.training) + self.roles(roles)
        for layer in self.layers[self.frozen :]:
            states = layer(states, padding)
        counts = ((roles == SENTENCE).float() * (1 if real is None else real))[..., None]
        mean, most = (states * counts).sum(1) / counts.sum(1), (states + (counts - 1) * 1e2).amax(1)
        pooled = functional.dropout(torch.cat([mean, most - mean], 1), 0.1, self.training)
        return self.piece_heads(states), self.sentence_heads(pooled), functional.normalize(self.meaning(mean))
