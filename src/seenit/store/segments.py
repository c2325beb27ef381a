"""Segments: FAISS indexes (IVF, one bit a dimension) that are written once and memory-mapped."""

import math
import mmap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from seenit.arrays import Floats, Ints
from seenit.store.descriptors import addresses_of, description_of
from seenit.store.mapping import mapped
from seenit.store.neighbours import Neighbours

LEAST_IN_A_LIST = 128
SAMPLES_A_LIST = 32
TRAINING_ROUNDS = 5

# By default FAISS leaves BLAS unused for the queries of one upload, which is slower.
faiss.cvar.distance_compute_blas_threshold = 16


def build(blocks: Callable[[], Iterator[tuple[Ints, Floats]]], size: int) -> bytes:
    """An index of `size` vectors, which `blocks` gives with their addresses each time."""
    lists = max(1, min(2 * math.isqrt(size), size // LEAST_IN_A_LIST))
    step = max(1, size // (lists * SAMPLES_A_LIST))
    sample = np.concatenate([vectors[::step].copy() for _, vectors in blocks()])
    recipe = f"IVF{lists},RaBitQ"
    index: Any = faiss.index_factory(sample.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.spherical, index.cp.min_points_per_centroid = TRAINING_ROUNDS, True, 1
    index.train(sample)
    for addresses, vectors in blocks():
        index.add_with_ids(vectors, addresses)
    return bytes(faiss.serialize_index(index))


def _members(index: Any, number: int) -> Ints:
    if size := index.invlists.list_size(number):
        return np.array(faiss.rev_swig_ptr(index.invlists.get_ids(number), size))
    return np.empty(0, np.int64)


def without(data: bytes, descriptions: Sequence[int], fetch: Callable[[Ints], Floats]) -> bytes:
    """The same index, with no trace of some descriptions. `fetch` gives the others' vectors."""
    index: Any = faiss.deserialize_index(np.frombuffer(data, np.uint8))
    quantizer = faiss.downcast_index(index.quantizer)
    centres = quantizer.reconstruct_n(0, index.nlist)
    leaving, moving = [], []
    for number in range(index.nlist):
        members = _members(index, number)
        gone = np.isin(description_of(members), descriptions)
        leaving.append(members[gone])
        # The centre of a list that they dominated is as good as one of their descriptors.
        if 2 * gone.sum() >= len(members):
            moving.append(members[~gone])
            centres[number] = fetch(members[~gone]).sum(axis=0)
            faiss.normalize_L2(centres[number : number + 1])
    index.remove_ids(np.concatenate(leaving + moving))
    quantizer.reset()
    quantizer.add(centres)
    for addresses in moving:
        index.add_with_ids(fetch(addresses), addresses)
    return bytes(faiss.serialize_index(index))


def _read(memory: mmap.mmap) -> Any:
    """From memory, because FAISS can't open every name that a folder may have."""
    start = faiss.swig_ptr(np.frombuffer(memory, np.uint8))
    return faiss.read_index(faiss.ZeroCopyIOReader(start, len(memory)))  # type: ignore[attr-defined]


def _other_than(descriptions: Sequence[int]) -> Any:
    selector: Any = None
    for addresses in map(addresses_of, descriptions):
        one = faiss.IDSelectorRange(addresses.start, addresses.stop)
        selector = faiss.IDSelectorOr(selector, one) if selector else one
    return selector and faiss.IDSelectorNot(selector)


def search(
    path: Path,
    queries: Floats,
    wanted: dict[int, tuple[int, ...]],
    depth: int,
    probes: Callable[[int], int],
) -> Neighbours | None:
    """Roughly the `depth` nearest to each wanted row, leaving out the descriptions given for it.

    `probes` says how many of a number of lists to look in. None if the file can't be used.
    """
    try:
        index, _memory = mapped(path, _read)
    except (OSError, ValueError, RuntimeError):
        return None
    alike = defaultdict(list)
    for row, excluded in wanted.items():
        alike[excluded].append(row)
    parts = []
    for excluded, rows in alike.items():
        settings, selector = faiss.SearchParametersIVF(), _other_than(excluded)
        settings.nprobe, settings.sel = probes(index.nlist), selector
        scores, addresses = index.search(queries[rows], depth, params=settings)
        parts.append(Neighbours.of(np.array(rows), addresses, scores))
    found = Neighbours.joined(parts)
    return found[found.addresses >= 0]
