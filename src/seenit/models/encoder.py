"""The network that turns pictures into vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.errors import SeenitError
from seenit.models.runtime import open_session
from seenit.pixels import resampled

# Larger batches fall out of a core's cache and are no faster.
BATCH = {"cpu": 4, "cuda": 256}


class Encoder:
    """An ONNX model: uint8 `pixels` [n, size, size, 3] to unit `vectors` [n, d] and `bias` [n]."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        self._session = open_session(path, device)
        self._batch = BATCH[device]
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if [port.name for port in inputs + outputs] != ["pixels", "vectors", "bias"]:
            raise SeenitError(
                f"{path} is not a seenit encoder: make one with `seenit model import`"
            )
        self.size: int = inputs[0].shape[1]
        self.dimensions: int = outputs[0].shape[1]

    def squared(self, picture: Pixels) -> Pixels:
        """The picture at the network's size, whatever its shape."""
        return resampled(picture, self.size, self.size)

    def __call__(self, pictures: Sequence[Pixels]) -> tuple[Floats, Floats]:
        """Vectors [n, d] and their bias [n], for RGB pictures of any size."""
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        bias = np.empty(len(pictures), np.float32)
        for start in range(0, len(pictures), self._batch):
            rows = slice(start, start + self._batch)
            pixels = np.stack([self.squared(picture) for picture in pictures[rows]])
            vectors[rows], bias[rows] = self._session.run(None, {"pixels": pixels})
        return vectors, bias
