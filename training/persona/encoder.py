"""The network of `soulkeep/persona/reading/network.py` in torch, starting from a pretrained encoder."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional

from soulkeep.persona.reading import network
from soulkeep.persona.reading.pieces import END, START

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MATRICES = {
    "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "merge": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}
NORMS = {"attention_norm": "attention.output.LayerNorm", "last_norm": "output.LayerNorm"}


def normed(state, norm):
    return functional.layer_norm(state, state.shape[-1:], norm[0], norm[1], 1e-12)


class Layer(torch.nn.ParameterDict):
    """Works on the pieces of many texts at once, unpadded. `present` marks their places in a padded batch."""

    def through(self, name, state):
        return functional.linear(state, self[name], self[f"{name}_bias"])

    def mixed(self, state, present):
        parts = self.through("attend", state)
        padded = parts.new_zeros(*present.shape, parts.shape[1]).index_put((present,), parts)
        parts = padded.unflatten(-1, (3, network.HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(*parts, present[:, None, None])
        return mixed.transpose(1, 2).flatten(2)[present]

    def attended(self, state, mixed):
        return normed(state + self.through("merge", mixed), self["attention_norm"])

    def widened(self, attended):
        return functional.gelu(self.through("widen", attended), approximate="tanh")

    def finished(self, attended, widened):
        return normed(attended + self.through("narrow", widened), self["last_norm"])

    def read(self, state, present):
        attended = self.attended(state, self.mixed(state, present))
        return self.finished(attended, self.widened(attended))


class Encoder(torch.nn.Module):
    def __init__(self, rows, layers, labels):
        super().__init__()
        base = load_file(hf_hub_download(BASE, "model.safetensors"))

        def norm(name):
            return torch.stack([base[f"{name}.weight"], base[f"{name}.bias"]])

        self.words = base["embeddings.word_embeddings.weight"][rows]
        places = base["embeddings.position_embeddings.weight"][: network.LONGEST + 2]
        self.places = places + base["embeddings.token_type_embeddings.weight"][0]
        self.first_norm = norm("embeddings.LayerNorm")
        self.layers = torch.nn.ModuleList()
        for number in range(layers):
            at = f"encoder.layer.{number}."
            layer = {name: norm(at + source) for name, source in NORMS.items()}
            for name, sources in MATRICES.items():
                layer[name] = torch.cat([base[f"{at}{source}.weight"] for source in sources])
                layer[f"{name}_bias"] = torch.cat([base[f"{at}{source}.bias"] for source in sources])
            self.layers.append(Layer(layer))
        self.output = torch.nn.Linear(self.words.shape[1], labels)

    def embedded(self, texts):
        rows = [torch.tensor([START, *text[: network.LONGEST], END]) for text in texts]
        index = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        present = index >= 0
        return normed((self.words[index] + self.places[: index.shape[1]])[present], self.first_norm), present

    def forward(self, texts):
        state, present = self.embedded(texts)
        state = functional.dropout(state, 0.1, self.training)
        for layer in self.layers:
            state = layer.read(state, present)
        return self.output(pooled(state, present))


def pooled(state, present):
    sums = state.new_zeros(len(present), state.shape[1]).index_add(0, present.nonzero()[:, 0], state)
    return sums / present.sum(1, keepdim=True)
