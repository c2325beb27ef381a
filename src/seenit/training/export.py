"""A trained network as one ONNX encoder, with score normalisation built in."""

import logging
import warnings
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from seenit.edits import catalogue
from seenit.edits.kit import resized
from seenit.training.pictures import Pictures

BACKGROUND_SIZE = 2048
NEAREST = 3


class Normalised(nn.Module):
    """Adds `bias`: how like unrelated pictures a picture is, which its similarities must beat."""

    def __init__(self, network: nn.Module, background: Tensor) -> None:
        super().__init__()
        self.network = network
        self.background = nn.Buffer(background)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.network(pixels)
        return vectors, (vectors @ self.background.T).topk(NEAREST).values.mean(1)


@torch.no_grad()
def describe_background(network: nn.Module, pictures: Pictures, size: int) -> Tensor:
    """Vectors of training pictures, edited so that no user's picture is one of them."""
    dice, batches = Random(0), []
    chosen = dice.sample(pictures.pixels, min(BACKGROUND_SIZE, len(pictures.pixels)))
    for start in range(0, len(chosen), 64):
        edited = [
            catalogue.apply(catalogue.draw("hard", dice), picture, start + seed, pictures.pixels)
            for seed, picture in enumerate(chosen[start : start + 64])
        ]
        pixels = np.stack([resized(picture, size, size) for picture in edited])
        batches.append(network(torch.from_numpy(pixels)))
    return torch.cat(batches)


def export_encoder(network: nn.Module, background: Tensor, size: int, path: Path) -> None:
    """`network` maps uint8 [batch, size, size, 3] to unit vectors."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            Normalised(network, background).eval(),
            (torch.zeros(2, size, size, 3, dtype=torch.uint8),),
            input_names=["pixels"],
            output_names=["vectors", "bias"],
            dynamic_shapes=[{0: "batch"}],
            verbose=False,
        )
    assert program is not None
    # The exporter notes each node's Python stack, with this machine's paths.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.save(path, external_data=False)
