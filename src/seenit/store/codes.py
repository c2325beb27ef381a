"""Unit vectors as small integers. Each uses the whole range, so its scale needn't be kept.

With 8 bits a dimension a code is plain int8. With 5 to 7, the upper four bits of each dimension
come first, two to a byte, and then a plane for each lower bit.
"""

import numpy as np

from seenit.arrays import Floats, Ints


def size(dimensions: int, bits: int) -> int:
    """Bytes of one code."""
    return dimensions if bits == 8 else -(-dimensions // 8) * bits


def _highest(bits: int) -> int:
    return (1 << bits - 1) - 1


def encode(vectors: Floats, bits: int) -> Ints:
    peaks = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12)
    levels: Ints = np.rint(vectors * (_highest(bits) / peaks)).astype(np.int8)
    if bits == 8:
        return levels
    raised = np.pad(levels + _highest(bits), [(0, 0), (0, -vectors.shape[1] % 8)]).view(np.uint8)
    first, second = np.hsplit(raised >> bits - 4, 2)
    planes = [np.packbits(raised >> bit & 1, axis=1) for bit in reversed(range(bits - 4))]
    return np.hstack([first << 4 | second, *planes]).view(np.int8)


def decode(codes: Ints, dimensions: int, bits: int) -> Floats:
    if bits != 8:
        pairs, *planes = np.hsplit(codes.view(np.uint8), np.arange(4, bits) * size(dimensions, 1))
        raised = np.hstack([pairs >> 4, pairs & 15])
        for plane in planes:
            raised += raised + np.unpackbits(plane, axis=1)
        codes = raised[:, :dimensions].view(np.int8) - _highest(bits)
    vectors = codes.astype(np.float32)
    vectors /= np.sqrt(np.einsum("nd,nd->n", vectors, vectors)).clip(1)[:, None]
    return vectors
