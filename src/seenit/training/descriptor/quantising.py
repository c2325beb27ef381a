"""Convolutions in 8 bits."""

import tempfile
from pathlib import Path

import numpy as np

import seenit.models.runtime  # noqa: F401  # Its telemetry must be off before it is imported below.

# isort: split
from onnxruntime import quantization

from seenit.arrays import Pixels
from seenit.training.runs import replacing

PICTURES_A_BATCH = 4


class _Examples:
    def __init__(self, pixels: Pixels) -> None:
        self._batches = iter(np.array_split(pixels, -(-len(pixels) // PICTURES_A_BATCH)))

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"pixels": batch} for batch in self._batches), None)


def quantise(model: Path, examples: Pixels, out: Path) -> None:
    """Each layer's range is the mean of its extremes on `examples`, so outliers cost no levels."""
    with tempfile.TemporaryDirectory() as folder, replacing(out) as draft:
        prepared = Path(folder, "prepared.onnx")
        quantization.quant_pre_process(model, prepared, skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            draft,
            _Examples(examples),
            op_types_to_quantize=["Conv", "Add", "Relu"],
            per_channel=True,
            # Without VNNI, x86 saturates when it adds up the products of full 8-bit weights.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True},
        )
