"""Names for the arrays that pass between stages."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's and FAISS's stubs don't carry element types, so the names document them instead.
Pixels = NDArray[Any]
"""uint8, [height, width, 3] in RGB order or [height, width] for grey."""
Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]
