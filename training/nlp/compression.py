"""Shrinking one linear layer without training: dropping inputs, refitting, and rounding to four bits."""

from typing import Any

import torch
from torch import Tensor, nn

BLOCK = 128  # weights that share a scale


def covariance(inputs: Tensor, damping: float = 0.01) -> Tensor:
    found = inputs.T @ inputs
    return found + damping * found.diagonal().mean() * torch.eye(len(found))


def inputs_to_keep(weight: Tensor, inputs: Tensor, count: int) -> Tensor:
    """The `count` inputs that the others can least stand in for (Hassibi and Stork 1993)."""
    full, kept = covariance(inputs, 3e-3), torch.arange(inputs.shape[1])
    product = weight @ full
    while len(kept) > count:
        inverse = torch.linalg.inv(full[kept][:, kept])
        loss = (product[:, kept] @ inverse).square().sum(0) / inverse.diagonal()
        kept = kept[loss.argsort(descending=True)[: max(count, len(kept) - 384)].sort().values]
    return kept


def refitted(weight: Tensor, inputs: Tensor, wanted: Tensor) -> Tensor:
    """The weight near this one that best turns `inputs` into `wanted`."""
    return weight + torch.linalg.solve(covariance(inputs), inputs.T @ (wanted - inputs @ weight.T)).T


class Linear4(nn.Module):
    """A linear layer in four bits. Each column's rounding error is made up by the later ones (GPTQ)."""

    def __init__(self, weight: Tensor, bias: Tensor, inputs: Tensor) -> None:
        super().__init__()
        # The inputs that carry most are rounded first, while there are others left to make up for them.
        order = inputs.square().sum(0).argsort(descending=True)
        scales = _scales(weight.view(len(weight), -1, BLOCK))
        steps, left = scales.repeat_interleave(BLOCK, 1).T[order], weight.T[order]
        inverse = torch.linalg.inv(covariance(inputs)[order][:, order].double())
        spread = torch.linalg.cholesky(inverse, upper=True).float()
        codes, errors = torch.empty_like(left), torch.empty_like(left)
        for at in range(len(order)):
            column = left[at] - spread[:at, at] @ errors[:at]
            codes[at] = (column / steps[at]).round().clamp(-8, 7)
            errors[at] = (column - codes[at] * steps[at]) / spread[at, at]
        codes = codes[order.argsort()].T.contiguous()
        self.dense = codes * scales.repeat_interleave(BLOCK, 1)
        pairs = (codes + 8).to(torch.uint8).view(len(weight), -1, BLOCK // 2, 2)
        self.register_buffer("packed", pairs[..., 0] + 16 * pairs[..., 1])
        self.register_buffer("scales", scales)
        self.register_buffer("bias", bias.clone())

    def forward(self, inputs: Tensor) -> Tensor:
        return _MatMul4.apply(inputs, self.packed, self.scales, self) + self.bias


def _scales(blocks: Tensor) -> Tensor:
    """For each block, the step that rounds it with the least error."""
    largest = blocks.gather(2, blocks.abs().argmax(2, keepdim=True))
    tried = torch.stack([largest / -8 * share for share in (1, 0.93, 0.86, 0.8)])
    errors = ((blocks / tried).round().clamp(-8, 7) * tried - blocks).square().sum(3, keepdim=True)
    return tried.gather(0, errors.argmin(0, keepdim=True))[0, ..., 0]


class _MatMul4(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor, packed: Tensor, scales: Tensor, layer: Linear4) -> Tensor:
        return inputs @ layer.dense.T

    @staticmethod
    def symbolic(graph: Any, inputs: Any, packed: Any, scales: Any, layer: Linear4) -> Any:
        outputs, width = layer.dense.shape
        sizes = {"K_i": width, "N_i": outputs, "bits_i": 4, "block_size_i": BLOCK, "accuracy_level_i": 4}
        product = graph.op("com.microsoft::MatMulNBits", inputs, packed, scales, **sizes)
        return product.setType(inputs.type().with_sizes([None, None, outputs]))
