"""The cheap first look, which passes over footage where too little changes for a boundary."""

import cv2
import numpy as np

from seenit.arrays import Floats, Ints, Mask, Pixels

LEAST_JUMP = 1.5
"""Mean levels from one frame to the next. Less is noise, or too little to see."""
OVER_NEIGHBOURS = 1.3
DRIFT_FRAMES = 8
LEAST_DRIFT = 0.2
"""Of the picture's contrast, between the frames `DRIFT_FRAMES` before and after."""


def steps(thumbnails: Pixels, lag: int = 1) -> Floats:
    """The mean difference of each frame from the one `lag` later."""
    if len(thumbnails) <= lag:
        return np.empty(0)
    rows = thumbnails.reshape(len(thumbnails), -1)
    sums = cv2.reduce(cv2.absdiff(rows[:-lag], rows[lag:]), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    return np.asarray(sums.ravel() / rows.shape[1])


def jumps(thumbnails: Pixels, over: float = OVER_NEIGHBOURS, least: float = LEAST_JUMP) -> Mask:
    """Frames that differ from the one before by more than those around them do."""
    step = np.append(0, steps(thumbnails))
    around = np.lib.stride_tricks.sliding_window_view(np.pad(step, 3), 7)
    return np.asarray(step > np.maximum(least, over * np.median(around, 1)))


def candidates(thumbnails: Pixels) -> Mask:
    """Frames that may be a cut or part of a gradual transition."""
    held = np.arange(-DRIFT_FRAMES, len(thumbnails) + DRIFT_FRAMES).clip(0, len(thumbnails) - 1)
    contrast = thumbnails[:, ::3, ::3, 1].std((1, 2), dtype=np.float32)
    drift = steps(thumbnails[held], 2 * DRIFT_FRAMES)
    return np.asarray(jumps(thumbnails) | (drift > LEAST_JUMP + LEAST_DRIFT * contrast))


def runs(mask: Mask, bridge: int = 0) -> Ints:
    """[runs, 2]: where each stretch starts and stops. Gaps of up to `bridge` don't end one."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    bridged = np.flatnonzero(starts[1:] - stops[:-1] <= bridge)
    return np.column_stack([np.delete(starts, bridged + 1), np.delete(stops, bridged)])
