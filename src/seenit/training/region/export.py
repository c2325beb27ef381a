"""The describer and the network as the two branches of one ONNX file."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import compose, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from seenit.training.export import blank_pixels, traced
from seenit.training.region.attention import HEADS
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import Videos
from seenit.training.runs import replacing


class _OnePair(nn.Module):
    """[n, 9, d] and [m, 9, d] -> [n / 4]: each row's best value, whose mean is the similarity."""

    def __init__(self, network: RegionNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, query: Tensor, reference: Tensor) -> Tensor:
        anchor, other = (
            Videos(video[None], torch.ones(1, video.shape[0], dtype=torch.bool))
            for video in (query, reference)
        )
        return functional.hardtanh(self.network(anchor, other).matrix[0]).amax(1)


def _as_branch(model: onnx.ModelProto, prefix: str, idle: int, shape: tuple[int, ...]) -> None:
    """Have it read the outer graph's inputs, and give an empty array for the other's output."""
    graph = model.graph
    inputs = {f"{prefix}{port.name}": port.name for port in graph.input}
    compose.add_prefix_graph(graph, prefix, inplace=True)
    del graph.input[:], graph.value_info[:]
    for inner, outer in inputs.items():
        graph.node.insert(0, helper.make_node("Identity", [outer], [inner]))
    nothing = numpy_helper.from_array(np.empty(shape, np.float32), f"{prefix}nothing")
    graph.node.append(helper.make_node("Constant", [], [nothing.name], value=nothing))
    graph.output.insert(idle, helper.make_tensor_value_info(nothing.name, nothing.data_type, shape))


def export_region(describer: nn.Module, network: RegionNetwork, recipe: Recipe, path: Path) -> None:
    """ONNX Runtime runs a whole graph whichever output is asked for, so an If picks one half."""
    region = HEADS, recipe.dimensions
    pair = {"query": torch.zeros(21, *region), "reference": torch.zeros(26, *region)}
    pixels = {"pixels": blank_pixels(recipe.size)}
    describing = traced(describer, pixels, ["features"], ["batch"]).model_proto
    comparing = traced(_OnePair(network), pair, ["rows"], ["n", "m"]).model_proto
    inputs = [*describing.graph.input, *comparing.graph.input]
    outputs = [
        helper.make_tensor_value_info("features", onnx.TensorProto.FLOAT, ["batch", *region]),
        helper.make_tensor_value_info("rows", onnx.TensorProto.FLOAT, ["rows"]),
    ]
    count = helper.make_node("Size", ["pixels"], ["count"])
    choice = helper.make_node("Cast", ["count"], ["has_pixels"], to=onnx.TensorProto.BOOL)
    graph = helper.make_graph([count, choice], "region", inputs, outputs)
    model = helper.make_model(
        graph, opset_imports=describing.opset_import, ir_version=describing.ir_version
    )
    _as_branch(describing, "describe/", 1, (0,))
    _as_branch(comparing, "compare/", 0, (0, *region))
    branches = {"then_branch": describing.graph, "else_branch": comparing.graph}
    model.graph.node.append(
        helper.make_node("If", ["has_pixels"], ["features", "rows"], **branches)
    )
    about = {"method": "region", "recipe": asdict(recipe)}
    helper.set_model_props(model, {"seenit": json.dumps(about)})
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())
