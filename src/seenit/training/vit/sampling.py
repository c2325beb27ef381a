"""A small subset that stands for all the pictures: the same number from each K-means cluster."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from seenit.arrays import Floats, Ints

MOST_CLUSTERS = 15


def elbow(inertias: Sequence[float]) -> int:
    """The k at which the curve of inertia for k = 1, 2, ... lies furthest below its chord."""
    chord = np.linspace(inertias[0], inertias[-1], len(inertias))
    return int(np.argmax(chord - inertias)) + 1


def cluster(embeddings: Floats, count: int, seed: int) -> Ints:
    """Each embedding's cluster. A `count` of 0 is found by the elbow rule."""
    counts = range(1, min(MOST_CLUSTERS, len(embeddings)) + 1)
    fits = [
        MiniBatchKMeans(k, n_init=3, random_state=seed).fit(embeddings)
        for k in ([min(count, len(embeddings))] if count else counts)
    ]
    labels: Ints = fits[elbow([fit.inertia_ for fit in fits]) - 1].labels_
    return labels


def balanced(labels: Ints, count: int, seed: int) -> Ints:
    """Rows drawn from the clusters in turn. When a small one runs out, the others go on."""
    order = np.random.default_rng(seed).permutation(len(labels))
    turn = np.empty(len(labels), int)
    for label in np.unique(labels):
        members = labels[order] == label
        turn[members] = np.arange(members.sum())
    return np.sort(order[np.argsort(turn, kind="stable")[:count]])
