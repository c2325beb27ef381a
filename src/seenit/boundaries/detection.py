"""The default method: cheap candidates, a tiny network to confirm them, then the exact frame."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.boundaries.candidates import candidates, runs, steps
from seenit.boundaries.changes import are_blank, measure
from seenit.boundaries.clock import frame_rate
from seenit.boundaries.results import Boundary, Shot, between
from seenit.boundaries.scanning import Scan
from seenit.boundaries.transitions import KINDS, transitions
from seenit.errors import SeenitError, UnreadableError
from seenit.media.base import Media
from seenit.models.runtime import open_session

SHIPPED_NETWORK = Path(__file__).parents[1] / "models" / "shots.onnx"
FRAMES_A_PIECE = 768
CONTEXT = 48
"""Frames on either side that bear on the network's opinion of one."""
SPREAD = 16
"""A slow transition begins and ends this many frames from where the first look notices it."""


class Network:
    """An ONNX model: float32 `changes` [frames, measures] to `chances` [frames, 1 + KINDS]."""

    def __init__(self, path: Path = SHIPPED_NETWORK) -> None:
        self._session = open_session(path)
        ports = self._session.get_inputs() + self._session.get_outputs()
        if [port.name for port in ports] != ["changes", "chances"]:
            raise SeenitError(f"{path} is not a shot network: make one with `seenit train shots`")

    def __call__(self, thumbnails: Pixels) -> Floats:
        return np.asarray(self._session.run(None, {"changes": measure(thumbnails)})[0])


def _pieces(thumbnails: Iterable[Pixels]) -> Iterator[tuple[Pixels, slice]]:
    """Overlapping stretches, each with the part that it alone answers for."""
    stream, start = iter(thumbnails), 0
    held = list(itertools.islice(stream, FRAMES_A_PIECE))
    while more := list(itertools.islice(stream, FRAMES_A_PIECE - 2 * CONTEXT)):
        yield np.stack(held), slice(start, len(held) - CONTEXT)
        held, start = held[-2 * CONTEXT :] + more, CONTEXT
    if held:
        yield np.stack(held), slice(start, len(held))


def judge(thumbnails: Pixels, network: Network) -> Floats:
    """Each frame's chances. Only the surroundings of candidates are measured."""
    chances = np.zeros((len(thumbnails), 1 + len(KINDS)), np.float32)
    for start, stop in runs(candidates(thumbnails), 2 * CONTEXT).tolist():
        first, kept = max(0, start - CONTEXT), max(0, start - SPREAD)
        opinion = network(thumbnails[first : stop + CONTEXT])
        chances[kept : stop + SPREAD] = opinion[kept - first : stop + SPREAD - first]
    return chances


def detect(network: Network, media: Media, threads: int = 1) -> tuple[tuple[Shot, ...], float]:
    """The shots of the first track, and its frame rate. Pictures are let go as they are judged."""
    scan, judged = Scan(media, threads), []
    for thumbnails, own in _pieces(scan.thumbnails()):
        facts = judge(thumbnails, network), are_blank(thumbnails), np.append(0, steps(thumbnails))
        judged.append([each[own] for each in facts])
    if not judged:
        raise UnreadableError("none of its pictures can be decoded")
    rate, times = frame_rate(np.array(scan.all_times)), np.array(scan.times)
    edges = [*scan.times, max(media.duration, scan.times[-1])]
    chances, blank, differences = map(np.concatenate, zip(*judged, strict=True))
    boundaries = []
    for change in transitions(chances, times, blank, differences):
        if change.kind == "cut":
            time = scan.cut_time(change.middle, rate)
            boundaries.append(Boundary(time, "cut", time, time))
        else:
            extent = edges[change.start], edges[change.stop]
            boundaries.append(Boundary(edges[change.middle], change.kind, *extent))
    return between(boundaries, media.duration, scan.all_times[-1], rate), rate
