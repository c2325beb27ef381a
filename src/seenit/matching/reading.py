"""One pass over a file: its fingerprint, and the pictures that verification will want."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from seenit.arrays import Pixels
from seenit.fingerprint import Fingerprint, Preview
from seenit.media.base import Frame, Media
from seenit.models.encoder import Encoder
from seenit.picture.describe import describe
from seenit.picture.views import ChooseViews, query_views, reference_views
from seenit.pixels import shrunk, to_grey, to_jpeg
from seenit.sound.listener import Listener

INTERVAL = 0.5
VIDEO_SIDE, IMAGE_SIDE = 640, 1024
VIDEO_PREVIEW, IMAGE_PREVIEW = (256, 50), (512, 75)
"""Longer side and JPEG quality. A video's come to about 5 kB each."""
KEPT_SAMPLES = 300
"""Beyond these, decoding a few frames again is nothing beside reading the file."""


@dataclass(frozen=True)
class Query:
    media: Media
    fingerprint: Fingerprint
    samples: dict[tuple[int, float], Pixels]
    """The first grey frames that were described, by track and time."""


def _read(
    media: Media, encoder: Encoder, threads: int, choose: ChooseViews, keep: Callable[[Frame], None]
) -> Fingerprint:
    listener = Listener()

    def frames() -> Iterator[Frame]:
        side = IMAGE_SIDE if media.kind == "image" else VIDEO_SIDE
        for frame in media.samples(side, INTERVAL, threads, listener.hear):
            keep(frame)
            yield frame

    # A stream that states no length is still no still.
    duration = 0.0 if media.kind == "image" else media.duration or float("inf")
    descriptors = describe(frames(), duration, encoder, choose)
    facts = media.kind, media.duration, media.width, media.height, tuple(media.problems)
    return Fingerprint(*facts, descriptors, (), listener.finish())


def read_reference(media: Media, encoder: Encoder, threads: int, previews: bool) -> Fingerprint:
    side, quality = IMAGE_PREVIEW if media.kind == "image" else VIDEO_PREVIEW
    kept: list[Preview] = []

    def keep(frame: Frame) -> None:
        if previews:
            kept.append(
                Preview(frame.time, frame.track, to_jpeg(shrunk(frame.pixels, side), quality))
            )

    fingerprint = _read(media, encoder, threads, reference_views, keep)
    return replace(fingerprint, previews=tuple(kept))


def read_query(
    media: Media, encoder: Encoder, threads: int, choose: ChooseViews = query_views
) -> Query:
    samples: dict[tuple[int, float], Pixels] = {}

    def keep(frame: Frame) -> None:
        if len(samples) < KEPT_SAMPLES:
            samples[frame.track, frame.time] = to_grey(frame.pixels)

    return Query(media, _read(media, encoder, threads, choose, keep), samples)
