"""Made-up fingerprints, which need no decoder or encoder."""

import hashlib

import numpy as np

from seenit.fingerprint import Descriptors, Fingerprint, Preview

DIMENSIONS = 64


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def near(vectors, noise, seed=0):
    dice = np.random.default_rng([seed, 1])
    return unit(vectors + noise * unit(dice.normal(size=vectors.shape)))


def described(vectors):
    """Two views of two frames a second."""
    count = len(vectors)
    regions = np.tile(np.float32([[0, 0, 1, 1], [0.3418, 0, 0.6582, 1]]), (count, 1))[:count]
    zeros, bias = np.zeros(count, np.uint8), np.full(count, 0.3, np.float32)
    return Descriptors(np.arange(count) // 2 / 2, zeros, regions, zeros, vectors, bias)


def made_up(seed, count=40, dimensions=DIMENSIONS, preview_bytes=300, vectors=None):
    """Shots of 10 similar descriptors, and previews of random bytes."""
    dice = np.random.default_rng(seed)
    if vectors is None:
        shots = unit(dice.normal(size=(count // 10 + 1, dimensions)))
        vectors = near(shots.repeat(10, axis=0)[:count], 0.4, seed)
    descriptors = described(vectors)
    previews = tuple(
        Preview(time, 0, dice.bytes(int(preview_bytes * dice.uniform(0.5, 1.5))))
        for time in (np.unique(descriptors.times).tolist() if preview_bytes else [])
    )
    return Fingerprint("video", len(vectors) / 4, 640, 360, (), descriptors, previews)


def digest(seed):
    return hashlib.sha256(str(seed).encode()).hexdigest()


def put(store, seed, fingerprint=None, **details):
    defaults = {"name": f"clip {seed}", "sha256": digest(seed), "collection": "all", "label": None}
    return store.add(fingerprint or made_up(seed), **defaults | details)[0]


def assert_whole(store, seed, fingerprint=None):
    """It is listed, stored as given, and found by a search."""
    fingerprint = fingerprint or made_up(seed)
    key = store.key(store.find(digest(seed)).id)
    given, stored = fingerprint.descriptors, store.descriptors(key)
    np.testing.assert_allclose(stored.vectors, given.vectors, atol=0.015)
    assert store.previews(key) == list(fingerprint.previews)
    hits = store.search(given.vectors[:1], 8)
    assert (hits.keys[0], hits.times[0]) == (key, 0)


def contents(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def segment_files(store):
    return sorted((store.folder / "index").glob("*"))
