"""Make the encoder small: fewer neurons before it is fine-tuned, and four bits a weight afterwards.

Both steps watch it read sample texts, and let the weights that remain make up for what was lost.
"""

import torch
from encoder import MATRICES, NORMS

from soulkeep.persona.reading import network

LEVELS = torch.from_numpy(network.LEVELS)
_BETWEEN = (LEVELS[1:] + LEVELS[:-1]) / 2
_DROPPED_AT_ONCE = 128


def _gram(inputs, damping=0.01):
    gram = inputs.T @ inputs
    return gram + damping * gram.diagonal().mean() * torch.eye(len(gram))


@torch.no_grad()
def prune(model, texts, neurons):
    """Keep the neurons that others can least stand in for, and refit each layer to the original."""
    state, present = model.embedded(texts)
    original = state
    for layer in model.layers:
        wanted = layer.attended(original, layer.mixed(original, present))
        widened = layer.widened(wanted)
        original, wanted = layer.finished(wanted, widened), wanted + layer.through("narrow", widened)

        attended = layer.attended(state, layer.mixed(state, present))
        widened = layer.widened(attended)
        centre, change = widened.mean(0), wanted - attended
        gram, fits = _gram(widened - centre, 0.002), (widened - centre).T @ change
        kept = torch.arange(len(gram))
        while True:
            inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[kept][:, kept]))
            weights = inverse @ fits[kept]
            if len(kept) == neurons:
                break
            worth = weights.square().sum(1) / inverse.diagonal()
            kept = kept[worth.topk(max(neurons, len(kept) - _DROPPED_AT_ONCE)).indices]
        layer["widen"], layer["widen_bias"] = layer["widen"][kept], layer["widen_bias"][kept]
        layer["narrow"], layer["narrow_bias"] = (
            weights.T.contiguous(),
            change.mean(0) - centre[kept] @ weights,
        )
        state = layer.finished(attended, widened[:, kept])


def rounded(matrix, inputs=None):
    """Packed levels, each row's scale, and the matrix that they stand for.

    Given the matrix's inputs, each column's error is passed on to the columns not yet rounded (GPTQ).
    """
    # A row's few large weights matter most, so the top level nearly reaches them.
    scales = torch.maximum(matrix.square().mean(1).sqrt(), matrix.abs().amax(1) / 2.9).half().float()
    columns = (matrix / scales[:, None]).T.contiguous()
    if inputs is not None:
        gram = _gram(inputs)
        order = gram.diagonal().argsort(descending=True)
        spread = torch.linalg.cholesky(torch.linalg.inv(gram[order][:, order].double()), upper=True).float()
        ordered = columns[order]
        for place, column in enumerate(ordered):
            error = column - LEVELS[torch.bucketize(column, _BETWEEN)]
            ordered[place:] -= torch.outer(spread[place, place:] / spread[place, place], error)
        columns[order] = ordered
    levels = torch.bucketize(columns, _BETWEEN).T
    packed = (levels[:, ::2] * 16 + levels[:, 1::2]).to(torch.uint8).contiguous()
    return packed, scales, LEVELS[levels] * scales[:, None]


@torch.no_grad()
def arrays(model, texts):
    """What is shipped. The model is left rounded."""
    words, word_scales, _ = rounded(model.table)
    found = {"words": words, "word_scales": word_scales, "places": model.places}
    found |= {"first_norm": model.first_norm, "output": model.output.weight, "output_bias": model.output.bias}
    stacks = {}

    def store(layer, name, inputs, exact_inputs, lag=0):
        """Refit to what the exact model gives here, so that errors do not pile up from layer to layer."""
        wanted = layer.through(name, exact_inputs) + lag
        centre, error = inputs.mean(0), wanted - layer.through(name, inputs)
        change = torch.linalg.solve(_gram(inputs - centre), (inputs - centre).T @ error)
        packed, scales, layer[name] = rounded(layer[name] + change.T, inputs - centre)
        layer[f"{name}_bias"] = wanted.mean(0) - layer[name] @ centre
        stacks.setdefault(name, []).append(packed)
        stacks.setdefault(f"{name}_scales", []).append(scales)

    state, present = model.embedded(texts)
    exact = state
    for layer in model.layers:
        exact_mixed = layer.mixed(exact, present)
        exact_attended = layer.attended(exact, exact_mixed)
        exact_widened = layer.widened(exact_attended)
        exact_finished = layer.finished(exact_attended, exact_widened)
        store(layer, "attend", state, exact)
        mixed = layer.mixed(state, present)
        store(layer, "merge", mixed, exact_mixed, exact - state)
        attended = layer.attended(state, mixed)
        store(layer, "widen", attended, exact_attended)
        widened = layer.widened(attended)
        store(layer, "narrow", widened, exact_widened, exact_attended - attended)
        state, exact = layer.finished(attended, widened), exact_finished
        for name in [*NORMS, *(f"{name}_bias" for name in MATRICES)]:
            stacks.setdefault(name, []).append(layer[name])
    found |= {name: torch.stack(stack) for name, stack in stacks.items()}
    return {name: (a.half() if a.is_floating_point() else a).numpy() for name, a in found.items()}
