"""Reads an exported encoder back into torch, so that training can go on from it."""

from pathlib import Path

import onnx
import torch

from training.nlp.network import Encoder


def load(model: Encoder, path: Path) -> None:
    """Set the model's weights to the file's. Outputs that a head has gained since then stay as they are."""
    graph = onnx.load(path).graph
    found = {held.name: torch.tensor(onnx.numpy_helper.to_array(held)) for held in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            layer, stored = node.name.strip("/").rpartition("/")[0], node.input[1].removesuffix("_quantized")
            weight = found[f"{stored}_quantized"] * found[f"{stored}_scale"]
            found[f"{layer.replace('/', '.')}.weight"] = weight.T
    for name, weight in model.state_dict().items():
        weight[: len(found[name])] = found[name]
