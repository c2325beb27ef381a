"""SIFT descriptors, matched as VLFeat's UBCMATCH matches them."""

from collections.abc import Sequence

import cv2
import numpy as np

from seenit.arrays import Floats, Ints, Pixels


def describe(picture: Pixels, side: int) -> Floats:
    """float32 [keypoints, 128], of an RGB picture that is first made `side` pixels square."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    square = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
    found, descriptors = cv2.SIFT.create().detectAndCompute(square, None)
    return descriptors if found else np.empty((0, 128), np.float32)


def count_matches(query: Floats, frames: Sequence[Floats], ratio: float) -> Ints:
    """For each frame, how many of its keypoints match one of the query's.

    A match's squared distance, times `ratio`, is below that of the frame's next nearest keypoint.
    Each keypoint counts once, or a frame with only a few would match anything many times.
    """
    counts, lengths = np.zeros(len(frames), int), (query * query).sum(1)[:, None]
    rows = np.arange(len(query))
    for number, stored in enumerate(frames):
        if len(stored) > 1 and len(query):
            frame = stored.astype(np.float32)
            distances = lengths + (frame * frame).sum(1) - 2 * (query @ frame.T)
            nearest = distances.argmin(1)
            least = distances[rows, nearest]
            distances[rows, nearest] = np.inf
            counts[number] = len(set(nearest[least * ratio < distances.min(1)].tolist()))
    return counts
