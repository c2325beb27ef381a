"""The very frames at which an airing begins and ends. A direction of -1 is towards its start."""

from itertools import pairwise

import cv2
import numpy as np

from seenit.arrays import Floats
from seenit.fingerprint import Fingerprint
from seenit.matching.canvas import Canvas, scaling
from seenit.matching.footage import RefFootage
from seenit.matching.probing import Probe, Prober
from seenit.matching.reading import Query
from seenit.matching.verify import Viewer
from seenit.media.base import Media
from seenit.picture.plainness import is_flat
from seenit.store.store import Store
from seenit.structure.timeline import LONGEST_STEP, whole_views
from seenit.types import Span

AROUND = 30
LEAST_CUT = 3
"""Mean change in grey levels."""
CLEAR_CUT = 2.5
"""Times the change that is usual around it."""
SLACK = 0.35
"""Seconds by which descriptors may be wrong about an offset."""
SAME_FRAME, OTHER_FRAME = 0.8, 0.3
NEAR_FRAME = 0.6
"""Fast motion leaves a copy this alike when its frames fall between the other's."""
SURE_TIME, SAME_LAG = 0.2, 0.2


def viewer_of(store: Store, key: int, media: Media, span: Span) -> Viewer:
    """A stored recording as a query, with its descriptors in and around a span."""
    reference = store.by_key(key)
    assert reference
    descriptors = whole_views(store.descriptors(key, Span(span.start - AROUND, span.end + AROUND)))
    facts = reference.kind, reference.duration, reference.width, reference.height
    return Viewer(Query(media, Fingerprint(*facts, (), descriptors, ()), {}), 0)


def _changes(viewer: Viewer, time: float, limit: float) -> tuple[Floats, Floats]:
    """The time of each new frame between two moments, and how much it changes."""
    frames = viewer.footage.between(*sorted((time + 1e-3, limit + 1e-3)))
    changes = [cv2.norm(a.grey, b.grey, cv2.NORM_L1) / a.grey.size for a, b in pairwise(frames)]
    return np.array([frame.time for frame in frames[1:]]), np.array(changes)


def _flat_beyond(viewer: Viewer, time: float, limit: float) -> float | None:
    """Where the picture at `time` first meets black, or any flat frame, on the way to `limit`."""
    frames = viewer.footage.between(*sorted((time + 1e-3, limit + 1e-3)))
    steps = pairwise(frames if limit > time else frames[::-1])
    return next((max(near.time, far.time) for near, far in steps if is_flat(far.grey)), None)


def cut_beyond(viewer: Viewer, time: float, direction: int) -> float:
    """The sharpest change between a described frame and the next one, or else the file's end.

    Black has two cuts, of which the nearer counts.
    """
    steps, duration = (viewer.descriptors.times - time) * direction, viewer.footage.duration
    limit = time + direction * steps[steps > 1e-3].min(initial=LONGEST_STEP)
    if (flat := _flat_beyond(viewer, time, limit)) is not None:
        return flat
    if not 0 < limit < duration:
        return float(np.clip(limit, 0, duration))
    times, changes = _changes(viewer, time, limit)
    sharpest = times[changes.argmax()] if changes.max(initial=0) > LEAST_CUT else (time + limit) / 2
    # A line whose offset is a little off loses its last frame, and the cut lies beyond that.
    cut = nearest_cut(viewer, sharpest)
    return float(sharpest) if cut is None else cut


def nearest_cut(viewer: Viewer, time: float) -> float | None:
    """Of the clear cuts within half a sampling step. A file's ends are cuts too."""
    start, end = time - LONGEST_STEP / 2, time + LONGEST_STEP / 2
    times, changes = _changes(viewer, start, end)
    usual = np.median(changes) if len(changes) > 2 else 0
    clear = changes > max(LEAST_CUT, CLEAR_CUT * usual, changes.max(initial=0) / 3)
    cuts = [*times[clear], *(each for each in (0, viewer.footage.duration) if start < each < end)]
    return float(min(cuts, key=lambda cut: abs(cut - time))) if cuts else None


def without_flat_ends(viewer: Viewer, span: Span) -> Span:
    """The black between spots belongs to neither."""
    described = viewer.descriptors.times
    inside = described[(span.start - 1e-3 <= described) & (described < span.end - 1e-3)]
    if not len(inside):
        return span
    start = _flat_beyond(viewer, inside[0], max(span.start, inside[0] - LONGEST_STEP))
    end = _flat_beyond(viewer, inside[-1], min(span.end, inside[-1] + LONGEST_STEP))
    return Span(max(span.start, start or 0), min(span.end, end or span.end))


def _probe(viewer: Viewer, ref: RefFootage, number: int, lag: float, slack: float) -> Probe | None:
    """The frame most like a preview, with one picture simply laid over the other."""
    if not 0 <= number < len(ref):
        return None
    time = float(ref.times[number] + lag)
    if not (frames := viewer.footage.between(time, time)):
        return None
    pair = ref[number], frames[0].grey
    canvas = Canvas(scaling(*np.divide(pair[1].shape, pair[0].shape)[::-1]), *pair)
    probe = Prober(viewer.footage, ref, canvas).best(number, time, slack)
    return None if probe and probe.blank else probe


def differs(viewer: Viewer, ref: RefFootage, ref_time: float, lag: float) -> bool:
    """Whether a glance shows that this moment doesn't air again `lag` seconds later."""
    probe = _probe(viewer, ref, ref.nearest(ref_time), lag, SLACK)
    return bool(probe and probe.likeness < NEAR_FRAME)


def exact_lag(viewer: Viewer, ref: RefFootage, ref_time: float, lag: float) -> float | None:
    """None if too little moves at this moment to tell."""
    probe = _probe(viewer, ref, ref.nearest(ref_time), lag, SLACK)
    sure = probe and probe.likeness > SAME_FRAME and probe.certainty > SURE_TIME
    return float(probe.time - ref.times[probe.number]) if probe and sure else None


def _last_shared(
    viewer: Viewer, ref: RefFootage, cut: float, lag: float, side: int
) -> Probe | None:
    """A probe just inside a cut, if it is the same frame and the one just outside is not."""

    def first_past(time: float, direction: int) -> int:
        return int(np.searchsorted(ref.times, time)) - (direction < 0)

    inner = _probe(viewer, ref, first_past(cut - lag - side * SLACK / 2, -side), lag, SLACK)
    if not inner or inner.likeness < (
        NEAR_FRAME if inner.certainty > 2 * SURE_TIME else SAME_FRAME
    ):
        return None
    outer = _probe(viewer, ref, first_past(cut - lag + side * SLACK, side), lag, SLACK / 2)
    return None if outer and outer.likeness > OTHER_FRAME else inner


def clean_ends(
    viewer: Viewer, ref: RefFootage, line: Span, lag: float, liveliest: float
) -> tuple[Span, float] | None:
    """The span and the exact lag, where two airings are the same from one cut to another.

    A channel plays a spot the same way each time, so this spares most of them the search for a
    placement, and the decoding of all that lies between their ends. Where nothing moves at either
    end, the lag is taken at `liveliest`, a moment of the earlier airing.
    """
    cuts, lags = [], []
    for time, side in (line.start, -1), (line.end, 1):
        cut = nearest_cut(viewer, cut_beyond(viewer, time, side))
        if cut is None or not (probe := _last_shared(viewer, ref, cut, lag, side)):
            return None
        cuts.append(cut)
        if probe.certainty > SURE_TIME:
            lags.append(probe.time - ref.times[probe.number])
    if not lags and (within := exact_lag(viewer, ref, liveliest, lag)):
        lags.append(within)
    return (Span(*cuts), float(np.mean(lags))) if lags and np.ptp(lags) < SAME_LAG else None
