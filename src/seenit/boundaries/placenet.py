"""The PlaceNet paper's method: LBP-SVD candidates, a place label for each, then SIFT."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from seenit.arrays import Floats, Mask, Pixels
from seenit.boundaries import sift
from seenit.boundaries.candidates import runs
from seenit.boundaries.clock import frame_rate
from seenit.boundaries.lbp import lbp_svd
from seenit.boundaries.results import Boundary, Shot, between
from seenit.boundaries.scanning import every_frame
from seenit.errors import SeenitError, UnreadableError
from seenit.media.base import SAME_MOMENT, Frame, Media
from seenit.models.runtime import open_session

IMAGENET = Path(__file__).parent / "imagenet.onnx"
STEP = 0.25
SCAN_SIDE, LABEL_SIDE = 256, 448
UNDER_MEAN = 0.9
"""The paper's threshold for candidates is "lower than the mean" of a video's differences."""
SIFT_SIDE, SIFT_RATIO = 256, 2.0
SAME_SHOT_MATCHES = 12
"""The paper gives no figure. Unrelated frames rarely reach this one."""


class Classifier:
    """An ONNX model: uint8 `pixels` [n, size, size, 3] to the chances of `places` [n, places]."""

    def __init__(self, path: Path = IMAGENET) -> None:
        self._session = open_session(path)
        ports = self._session.get_inputs() + self._session.get_outputs()
        if [port.name for port in ports] != ["pixels", "places"]:
            raise SeenitError(
                f"{path} is not a place classifier: make one with `seenit train places` "
                "or `seenit model import`"
            )
        self._size = ports[0].shape[1]

    def __call__(self, picture: Pixels) -> int:
        square = cv2.resize(picture, (self._size, self._size), interpolation=cv2.INTER_AREA)
        return int(self._session.run(None, {"pixels": square[None]})[0].argmax())


def quarter_seconds(frames: Iterable[Frame]) -> Iterator[Frame]:
    """The paper's key frames: the first frame of each quarter of a second."""
    quarters = itertools.groupby(frames, lambda frame: (frame.time + SAME_MOMENT) // STEP)
    return (next(group) for _, group in quarters)


@dataclass(frozen=True)
class KeyFrames:
    times: Floats
    differences: Floats
    """Of each one's LBP-SVD from that of the one before; 0 for the first."""
    all_times: Floats

    @classmethod
    def of(cls, media: Media, threads: int = 1) -> "KeyFrames":
        all_times: list[float] = []

        def frames() -> Iterator[Frame]:
            for frame in every_frame(media, SCAN_SIDE, threads):
                all_times.append(frame.time)
                yield frame

        times, differences, before = [], [], None
        for frame in quarter_seconds(frames()):
            texture = lbp_svd(frame.pixels)
            times.append(frame.time)
            differences.append(0 if before is None else np.abs(texture - before).sum())
            before = texture
        if not times:
            raise UnreadableError("none of its pictures can be decoded")
        return cls(np.array(times), np.array(differences), np.array(all_times))

    def above(self, means: float = UNDER_MEAN, deviations: float = 0) -> Mask:
        """The candidates under a threshold that adapts to the video."""
        known = self.differences[1:] if len(self.times) > 1 else self.differences
        return np.asarray(self.differences > means * known.mean() + deviations * known.std())

    def boundaries(self, chosen: Mask) -> list[Boundary]:
        """Key frames in a row are one gradual transition."""
        times = self.times.tolist()
        return [
            Boundary(times[(start + stop - 1) // 2], "unknown", times[start - 1], times[stop - 1])
            for start, stop in runs(chosen)
        ]


@dataclass
class _Candidate:
    frame: Frame
    place: int

    @cached_property
    def keypoints(self) -> Floats:
        return sift.describe(self.frame.pixels, SIFT_SIDE)


def confirm(media: Media, keys: KeyFrames, classifier: Classifier) -> tuple[Mask, Mask]:
    """The candidates whose place isn't that of the one before, and those that SIFT lets stand."""
    wanted = {keys.times[0], *keys.times[keys.above()]}
    frames = media.frames(0, math.inf, LABEL_SIDE, wanted=wanted.__contains__)
    moved, verified = [], []
    labelled = (_Candidate(frame, classifier(frame.pixels)) for frame in frames)
    for before, after in itertools.pairwise(labelled):
        if before.place != after.place:
            moved.append(after.frame.time)
            (matches,) = sift.count_matches(before.keypoints, [after.keypoints], SIFT_RATIO)
            if matches < SAME_SHOT_MATCHES:
                verified.append(after.frame.time)
    return np.isin(keys.times, moved), np.isin(keys.times, verified)


def detect(
    classifier: Classifier, media: Media, threads: int = 1
) -> tuple[tuple[Shot, ...], float]:
    """The shots of the first track, to a quarter of a second, and its frame rate."""
    keys = KeyFrames.of(media, threads)
    boundaries = keys.boundaries(confirm(media, keys, classifier)[1])
    rate = frame_rate(keys.all_times)
    return between(boundaries, media.duration, float(keys.all_times[-1]), rate), rate
