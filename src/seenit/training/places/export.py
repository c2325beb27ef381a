"""Classifiers as ONNX files that `seenit shots --method placenet` can use."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from seenit.training.export import blank_pixels, check_fits, traced
from seenit.training.runs import replacing

SMALL_TENSOR = 4096


class Places(nn.Module):
    """Adds up the chances of the categories that are one place."""

    def __init__(self, network: nn.Module, places: Sequence[str]) -> None:
        """`places` names the place of each of the network's outputs."""
        super().__init__()
        self.network, self.names = network, list(dict.fromkeys(places))
        members = torch.tensor([[place == name for name in self.names] for place in places])
        self.members = nn.Buffer(members.float()) if len(self.names) < len(places) else None

    def forward(self, pixels: Tensor) -> Tensor:
        chances: Tensor = self.network(pixels).softmax(1)
        return chances if self.members is None else chances @ self.members


def _store_as_bytes(graph: Any) -> None:
    """Weights take a byte each in the file. The runtime makes floats of them when it loads."""
    for stored in list(graph.initializer):
        weights, name = numpy_helper.to_array(stored), stored.name
        if weights.dtype == np.float32 and weights.ndim > 1 and weights.size > SMALL_TENSOR:
            scales = np.abs(weights).max(tuple(range(1, weights.ndim)), keepdims=True) / 127 + 1e-12
            levels = np.round(weights / scales).astype(np.int8)
            stored.CopyFrom(numpy_helper.from_array(levels, f"{name}.levels"))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
            floats = f"{name}.floats"
            graph.node.insert(0, helper.make_node("Mul", [floats, f"{name}.scales"], [name]))
            cast = helper.make_node("Cast", [stored.name], [floats], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)


def export_classifier(
    network: nn.Module, places: Sequence[str], size: int, out: Path, /, **about: object
) -> list[str]:
    """`network` maps uint8 [batch, size, size, 3] to logits. Returns the places, each once."""
    check_fits(classifier := Places(network, places))
    program = traced(classifier, {"pixels": blank_pixels(size)}, ["places"], ["batch"])
    program.model.metadata_props["seenit"] = json.dumps(about)
    program.model.metadata_props["places"] = json.dumps(classifier.names)
    _store_as_bytes((model := program.model_proto).graph)
    with replacing(out) as draft:
        draft.write_bytes(model.SerializeToString())
    return classifier.names
