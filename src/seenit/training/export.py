"""Networks as ONNX files, and encoders with score normalisation built in."""

import json
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from seenit.edits import catalogue
from seenit.errors import SeenitError
from seenit.training.backbones import embed
from seenit.training.pictures import Pictures
from seenit.training.runs import replacing

BACKGROUND_SIZE = 2048
NEAREST = 3
LARGEST_FILE = 2 * 10**9


class Normalised(nn.Module):
    """Adds `bias`: how like unrelated pictures a picture is, which its similarities must beat."""

    def __init__(self, network: nn.Module, background: Tensor) -> None:
        super().__init__()
        self.network = network
        self.background = nn.Buffer(background)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.network(pixels)
        if len(self.background) < NEAREST:
            return vectors, torch.zeros_like(vectors[:, 0])
        return vectors, (vectors @ self.background.T).topk(NEAREST).values.mean(1)


def describe_background(network: nn.Module, pictures: Pictures, size: int) -> Tensor:
    """Vectors of training pictures, edited so that no user's picture is one of them."""
    dice, batches = Random(0), []
    chosen = dice.sample(pictures.pixels, min(BACKGROUND_SIZE, len(pictures.pixels)))
    for start in range(0, len(chosen), 64):
        edited = [
            catalogue.apply(catalogue.draw("hard", dice), picture, start + seed, pictures.pixels)
            for seed, picture in enumerate(chosen[start : start + 64])
        ]
        batches.append(embed(network, edited, size))
    return torch.cat(batches)


def traced(
    network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], lengths: Sequence[str]
) -> Any:
    """The network as an ONNX program. `lengths` names each input's first axis, which may vary."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network.cpu().eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[{0: length} for length in lengths],
            verbose=False,
        )
    assert program is not None
    # The exporter notes each node's Python stack, with this machine's paths.
    for node in program.model.graph:
        node.metadata_props.clear()
    return program


def blank_pixels(size: int) -> Tensor:
    """An input to trace with. A batch of one would be taken for a fixed size."""
    return torch.zeros(2, size, size, 3, dtype=torch.uint8)


def check_fits(*networks: nn.Module) -> None:
    size = sum(tensor.nbytes for network in networks for tensor in network.state_dict().values())
    if size > LARGEST_FILE:
        raise SeenitError(f"the model takes {size / 1e9:.1f} GB, and an ONNX file holds 2 GB")


def export_encoder(
    network: nn.Module, background: Tensor, size: int, path: Path, **about: object
) -> None:
    """`network` maps uint8 [batch, size, size, 3] to unit vectors. `about` is kept in the file.

    With an empty `background` every bias is 0.
    """
    encoder = Normalised(network, background)
    program = traced(encoder, {"pixels": blank_pixels(size)}, ["vectors", "bias"], ["batch"])
    program.model.metadata_props["seenit"] = json.dumps(about)
    with replacing(path) as draft:
        program.save(draft, external_data=False)
