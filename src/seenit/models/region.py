"""The region-based similarity model, as `seenit train region` exports it."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Protocol, TypeVar

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.errors import SeenitError
from seenit.models.runtime import open_session
from seenit.workers import report

LEAST_FRAMES = 5
FRAMES_A_BATCH = 4
WINDOWS_TRIED = 2
"""Of a long reference, for each window of the query. Trying all would take quadratic time."""
SKETCHED_FRAMES = 32


class Timed(Protocol):
    @property
    def time(self) -> float: ...
    @property
    def track(self) -> int: ...


T = TypeVar("T", bound=Timed)


def lengthened(video: Floats) -> Floats:
    """The network reads five frames or more, so a shorter video is slowed down."""
    count = max(len(video), LEAST_FRAMES)
    return video[np.arange(count) * len(video) // count]


def sketch(regions: Floats) -> Floats:
    """A unit vector for each row of [n, regions, dimensions]: enough to tell where to look."""
    means = regions.mean(1, dtype=np.float32)
    units: Floats = means / np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
    return units


class RegionModel:
    """An ONNX model with two uses: `pixels` to `features`; `query` and `reference` to `rows`."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        self._session = open_session(path, device)
        inputs = {port.name: port.shape[1:] for port in self._session.get_inputs()}
        about = self._session.get_modelmeta().custom_metadata_map
        if list(inputs) != ["pixels", "query", "reference"] or "seenit" not in about:
            raise SeenitError(f"{path} is not a region model: make one with `seenit train region`")
        self._unused = {
            name: np.empty((0, *shape), np.uint8 if name == "pixels" else np.float32)
            for name, shape in inputs.items()
        }
        recipe = json.loads(about["seenit"])["recipe"]
        self.size: int = recipe["size"]
        self.interval: float = recipe["interval"]
        self.threshold: float = recipe["threshold"]
        self._window: int = recipe["frames"]

    def _run(self, output: str, **inputs: Floats) -> Floats:
        # A large model on a long video is slow, and must not be taken for a hung decoder.
        report(0)
        result: Floats = self._session.run([output], self._unused | inputs)[0]
        return result

    def spaced(self, frames: Iterable[T]) -> Iterator[T]:
        """The first frame of each interval, which gives the rate that the model was trained at."""
        last = None
        for frame in frames:
            if (slot := (frame.track, math.floor(frame.time / self.interval + 0.1))) != last:
                last = slot
                yield frame

    def describe(self, pictures: Iterable[Pixels]) -> Floats:
        """[frames, 9, dimensions], for RGB pictures of any size."""
        parts, shape = [self._unused["query"]], (self.size, self.size)
        squares = (cv2.resize(one, shape, interpolation=cv2.INTER_AREA) for one in pictures)
        while batch := list(islice(squares, FRAMES_A_BATCH)):
            parts.append(self._run("features", pixels=np.stack(batch)))
        return np.concatenate(parts)

    def _windows(self, video: Floats) -> Sequence[Floats]:
        return np.array_split(lengthened(video), math.ceil(len(video) / self._window))

    def similarity(self, query: Floats, reference: Floats) -> float:
        """From -1, for none of the query in the reference, to 1 for all of it. Any lengths."""
        windows = self._windows(reference)
        sketches = [sketch(window) for window in windows]
        rows = []
        for part in self._windows(query):
            probe = sketch(part[:: 1 + len(part) // SKETCHED_FRAMES])
            # Each probed frame votes for the window that holds its best match.
            best = np.array([(probe @ one.T).max(1) for one in sketches])
            votes = np.bincount(best.argmax(0), best.max(0).clip(1e-3) ** 4, len(windows))
            tried = [windows[number] for number in np.argsort(-votes)[:WINDOWS_TRIED]]
            rows.append(np.max([self._run("rows", query=part, reference=w) for w in tried], 0))
        return float(np.concatenate(rows).mean())


@lru_cache(maxsize=1)
def _loaded(path: Path, device: str, changed: int) -> RegionModel:
    return RegionModel(path, device)


def load_region_model(path: Path, device: str) -> RegionModel:
    """Kept in memory until the file changes."""
    if not path.is_file():
        raise SeenitError(f"{path}: no such file")
    return _loaded(path, device, path.stat().st_mtime_ns)


def threshold_of(path: Path, device: str) -> float:
    """As a job, this also shows that a file is a region model before any work is done."""
    return load_region_model(path, device).threshold
