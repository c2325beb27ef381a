"""The similarity matrix that people look at."""

import numpy as np

from seenit.arrays import Floats, Ints
from seenit.fingerprint import Descriptors, Similarity

MOST_MOMENTS = 400
ROWS_A_PRODUCT = 256


def _moments(times: Floats) -> tuple[Floats, Ints]:
    """The start of each cell along one side, and the cell of each descriptor."""
    distinct = np.unique(times)
    starts = distinct[:: -(-len(distinct) // MOST_MOMENTS) or 1]
    return starts, np.searchsorted(starts, times, "right") - 1


def similarity_matrix(query: Descriptors, ref: Descriptors) -> Similarity:
    """Each cell holds the best pair of views in it. Flat moments have no cell."""
    ref = ref[np.argsort(ref.times, kind="stable")]
    (query_times, rows), (ref_times, columns) = _moments(query.times), _moments(ref.times)
    values = np.zeros((len(query_times), len(ref_times)), np.float32)
    cell_starts = np.unique(columns, return_index=True)[1]
    for start in range(0, len(query) if len(ref) else 0, ROWS_A_PRODUCT):
        part = query[start : start + ROWS_A_PRODUCT]
        best = np.maximum.reduceat(part.vectors @ ref.vectors.T, cell_starts, axis=1)
        bias = part.bias[:, None]
        np.maximum.at(values, rows[start : start + ROWS_A_PRODUCT], (best - bias) / (1.001 - bias))
    return Similarity(query_times, ref_times, values.clip(0, 1))
