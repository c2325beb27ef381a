"""Pictures and sound of an upload that any browser can show. These run in worker processes."""

import math
import wave
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from seenit.errors import UnreadableError
from seenit.fingerprint import Preview
from seenit.types import Kind
from seenit.workers import report

if TYPE_CHECKING:
    from seenit.media.base import Frame, Media, Sound

FRAME_SIDE, FRAMES_A_SECOND = 640, 8
JPEG_QUALITY = 78


@dataclass(frozen=True)
class Shape:
    kind: Kind
    duration: float
    width: int
    height: int


def _open(path: Path) -> "Media":
    from seenit.media.opening import open_media

    return open_media(path)


def _preview(frame: "Frame") -> Preview:
    from seenit.pixels import to_jpeg

    return Preview(frame.time, frame.track, to_jpeg(frame.pixels, JPEG_QUALITY))


def shape(path: Path) -> Shape:
    with _open(path) as media:
        return Shape(media.kind, media.duration, media.width, media.height)


def frames(path: Path, start: float, end: float) -> list[Preview]:
    """At most `FRAMES_A_SECOND`, from the frame that is on screen at `start`."""
    taken: set[int] = set()

    def wanted(time: float) -> bool:
        is_new = (slot := int(time * FRAMES_A_SECOND)) not in taken
        taken.add(slot)
        return is_new

    with _open(path) as media:
        return [_preview(frame) for frame in media.frames(start, end, FRAME_SIDE, wanted=wanted)]


def picture(path: Path, time: float, side: int) -> Preview | None:
    """What is on screen at `time`, or next is: pictures may begin after the sound."""
    with _open(path) as media:
        return next(map(_preview, media.frames(time, math.inf, side)), None)


def write_sound(path: Path, target: Path) -> None:
    """The first sound track as a WAV file, each sample at the time that it plays."""
    import numpy as np

    from seenit.media.base import SOUND_RATE

    def on_sound(sound: "Sound") -> None:
        if sound.track == 0:
            while (gap := round(sound.time * SOUND_RATE) - wav.tell()) > SOUND_RATE // 20:
                wav.writeframesraw(bytes(2 * min(gap, SOUND_RATE)))
            wav.writeframesraw((sound.samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())
            report(0)

    with _open(path) as media, wave.open(str(target), "wb") as wav:
        wav.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        for _ in media.samples(side=16, interval=10, on_sound=on_sound):
            report(0)
        if not wav.tell():
            raise UnreadableError("it has no sound")
