"""Check a scanned file against those scanned before it, from what the scan has kept of it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from seenit.arrays import Floats, Pixels
from seenit.fingerprint import Descriptors, Fingerprint
from seenit.matching.geometry import place, reference_patch
from seenit.matching.pictures import search
from seenit.matching.pipeline import find_matches
from seenit.matching.reading import Query
from seenit.media.base import Frame
from seenit.media.opening import open_media
from seenit.models.encoder import Encoder
from seenit.picture.describe import describe
from seenit.picture.plainness import content
from seenit.picture.views import query_views
from seenit.pixels import from_jpeg, overlap, to_grey
from seenit.settings import Policy
from seenit.store import sound
from seenit.store.store import Store
from seenit.structure.duplicates import Link, Side
from seenit.structure.ranking import Looks
from seenit.types import WHOLE, Match, Reference, Region, Segment, Span

GLANCES = 3
"""Previews that are described again in every view, which finds turned and framed copies."""
LEAST_PROMISE = 0.2
"""A folder's copies aren't disguised. Weaker hits grow with the folder, and lead nowhere."""
SLACK = 0.3
LEAST_COLOUR = 6
SURE_FIT = 0.4


class _Among(Store):
    """A store in which only some references can be matched."""

    def __init__(self, store: Store, keys: Sequence[int]) -> None:
        super().__init__(store.database)
        self._keys = keys

    def by_key(self, key: int) -> Reference | None:
        return super().by_key(key) if key in self._keys else None


def _preview(store: Store, key: int, time: float) -> Frame:
    preview = min(store.previews_around(key, time), key=lambda each: abs(each.time - time))
    return Frame(preview.time, from_jpeg(preview.jpeg))


def _glances(store: Store, key: int, descriptors: Descriptors) -> list[Frame]:
    times = np.unique(descriptors.times[descriptors.tracks == 0])
    places = np.unique((np.arange(GLANCES) + 0.5) * len(times) // GLANCES).astype(int)
    return [_preview(store, key, time) for time in times[places if len(times) else []]]


def _picture_share(grey: Pixels) -> float:
    return overlap(content(grey), WHOLE)


def _looks(reference: Reference, glances: list[Frame], has_sound: bool) -> Looks:
    share = max((_picture_share(to_grey(frame.pixels)) for frame in glances), default=1)
    chromas = (cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2YCrCb)[..., 1:] for frame in glances)
    colour = any(np.mean(np.abs(each - 128.0).max(2) > LEAST_COLOUR) > 0.05 for each in chromas)
    return Looks(reference.width * reference.height * share, colour, has_sound)


def _side(reference: Reference, moments: Floats, spans: list[Span], area: float) -> Side:
    """`moments` leaves out flat and silent stretches, which no copy needs to have."""
    shown = np.zeros(len(moments), bool)
    for span in spans:
        shown |= (span.start - SLACK <= moments) & (moments <= span.end + SLACK)
    longest = max(spans, key=lambda span: span.length)
    return Side(reference.id, float(shown.mean()), area, longest.start, longest.end)


def _share_of_picture(region: Region, grey: Pixels) -> float:
    return min(1.0, overlap(region, WHOLE) / _picture_share(grey))


def _areas(store: Store, keys: tuple[int, int], segment: Segment) -> tuple[float, float]:
    """How much of the query's picture is the reference's, and the other way round."""
    spans = segment.query_span, segment.ref_span
    ours, theirs = (
        to_grey(_preview(store, key, (span.start + span.end) / 2).pixels)
        for key, span in zip(keys, spans, strict=True)
    )
    # A segment says where the reference lies in the query, but not what the query has cut off.
    placed = place(reference_patch(ours), reference_patch(theirs), thorough=True)
    region = placed[0].region if placed and placed[1] > SURE_FIT else WHOLE
    return _share_of_picture(segment.region, ours), _share_of_picture(region, theirs)


def _link(store: Store, key: int, reference: Reference, match: Match) -> Link | None:
    keys, other = (key, store.key(match.id)), store.get(match.id)
    by_ear = "sound" in (reference.kind, other.kind)
    segments = [each for each in match.segments if by_ear or "picture" in each.evidence]
    if not segments:
        return None
    heard = [sound.load(store.connection, each).times for each in keys]
    ours, theirs = heard if by_ear else (store.descriptors(each).times for each in keys)
    areas = (1.0, 1.0) if by_ear else _areas(store, keys, segments[0])
    return Link(
        _side(reference, ours, [each.query_span for each in segments], areas[0]),
        _side(other, theirs, [each.ref_span for each in segments], areas[1]),
        match.score,
        all(map(len, heard)) and not any("sound" in each.evidence for each in segments),
    )


def link_file(path: Path, id: str, store: Store, encoder: Encoder) -> tuple[Looks, list[Link]]:
    """The file itself is opened only if the index has something like it."""
    reference, key = store.get(id), store.key(id)
    stored, soundprint = store.descriptors(key), sound.load(store.connection, key)
    glances = _glances(store, key, stored)
    looks = _looks(reference, glances, len(soundprint) > 0)
    views = Descriptors.joined([stored, describe(glances, 0.0, encoder, query_views)])
    views = views[np.lexsort((views.times, views.tracks))]
    keys: Sequence[int] = range(key)
    if reference.kind != "sound":
        pairs = search(store, views)
        keys = [pair.key for pair in pairs if pair.key < key and pair.promise > LEAST_PROMISE]
    if not keys:
        return looks, []
    facts = reference.kind, reference.duration, reference.width, reference.height
    with open_media(path) as media:
        query = Query(media, Fingerprint(*facts, (), views, (), soundprint), {})
        matches = find_matches(path, query, _Among(store, keys), Policy())
    return looks, [link for match in matches if (link := _link(store, key, reference, match))]
