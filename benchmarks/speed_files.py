"""The files that speed.py runs on. Each is made once from the best HD video in the media folder."""

import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from PIL import Image

from seenit.errors import SeenitError, UnreadableError
from seenit.media.opening import open_media
from seenit.media.walking import walk

os.environ.setdefault("SVT_LOG", "1")

RATE = 30
CLIP_SECONDS = 10
SOUND_RATE = 48_000
FEWEST_IMAGES = 100
PHOTO_SIZE = (4032, 3024)
PHOTO_GRAIN = 4
"""A sensor's noise, in grey levels. Without it an enlarged picture is too quick to decode."""


@dataclass(frozen=True)
class Encoding:
    label: str
    height: int
    key_seconds: int
    megabits: float
    codec: str = "libx264"
    options: dict[str, str] = field(default_factory=lambda: {"preset": "medium"})

    @property
    def title(self) -> str:
        return f"{self.height}p {self.label}, {self.key_seconds} s"

    @property
    def name(self) -> str:
        return f"{self.height}p-{self.label.replace(' ', '-')}-{self.key_seconds}"


USUAL = Encoding("H.264 medium", 1080, 5, 4)
DENSE = Encoding("H.264 medium", 1080, 1, 4)
SMALL = Encoding("H.264 medium", 360, 5, 0.7)
UPLOAD = Encoding("H.264 fast", 720, 2, 2, options={"preset": "veryfast"})
ENCODINGS = (
    USUAL,
    DENSE,
    Encoding("H.264 medium", 1080, 10, 4),
    Encoding("H.264 slow", 1080, 5, 4, options={"preset": "slow"}),
    Encoding("H.264 phone", 1080, 1, 16, options={"preset": "veryfast", "bf": "0"}),
    Encoding("HEVC", 1080, 5, 2.5, "libx265", {"preset": "veryfast", "x265-params": "log-level=0"}),
    Encoding("VP9", 1080, 5, 2.5, "libvpx-vp9", {"deadline": "good", "cpu-used": "5"}),
    Encoding("AV1", 1080, 5, 2, "libsvtav1", {"preset": "10"}),
    SMALL,
    Encoding("H.264 fast", 2160, 5, 16, options={"preset": "veryfast"}),
)


class Files:
    def __init__(self, media: Path, cache: Path) -> None:
        self._media, self._cache = media, cache

    def clip(self, encoding: Encoding, start: float = 0, seconds: float = CLIP_SECONDS) -> Path:
        name = f"{encoding.name}-from-{start:g}-for-{seconds:g}.mp4"
        return self._made(name, lambda out: _encode(self._source, out, encoding, start, seconds))

    def repeated(self, encoding: Encoding, seconds: int, copy: int = 0) -> Path:
        """The clip again and again. Copies differ in their bytes, so each has to be read."""
        clip, name = self.clip(encoding), f"{encoding.name}-{seconds}-s-{copy}.mp4"
        return self._made(name, lambda out: _repeat(clip, out, seconds // CLIP_SECONDS, name))

    def photos(self, count: int) -> list[Path]:
        return [
            self._made(f"photo-{n}.jpg", lambda out, n=n: _enlarge(self._images[n], out))
            for n in range(count)
        ]

    def others(self, count: int) -> Path:
        """A folder of images that no photo was made from."""

        def copy(out: Path) -> None:
            out.mkdir(exist_ok=True)
            for image in self._images[-count:]:
                shutil.copy(image, out)

        return self._made("others", copy)

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self._cache / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            self._cache.mkdir(parents=True, exist_ok=True)
            make(unfinished := self._cache / f"unfinished-{name}")
            unfinished.rename(path)
        return path

    @cached_property
    def _survey(self) -> list[tuple[Path, str, int, float]]:
        found = []
        for file in walk([self._media]).files:
            try:
                with open_media(file.path) as media:
                    is_hd = media.width > media.height >= 720
                    found.append((file.path, media.kind, media.height, is_hd and media.duration))
            except UnreadableError:
                continue
        return found

    @property
    def _source(self) -> Path:
        """Kept with the files, so that all of them show the same footage."""
        return self._made("source", lambda out: shutil.copyfile(self._best_video(), out))

    def _best_video(self) -> Path:
        rated = [
            (min(height, 1080), path.stat().st_size / seconds, path)
            for path, _, height, seconds in self._survey
            if seconds >= CLIP_SECONDS
        ]
        if not rated:
            raise SeenitError(f"{self._media} has no HD video of {CLIP_SECONDS} s or more")
        return max(rated)[2]

    @cached_property
    def _images(self) -> list[Path]:
        images = [path for path, kind, _, _ in self._survey if kind == "image"]
        if len(images) < FEWEST_IMAGES:
            raise SeenitError(f"{self._media} has fewer than {FEWEST_IMAGES} images")
        return [images[index] for index in np.random.default_rng(0).permutation(len(images))]


def _pictures(source: Path, start: float, count: int) -> Iterator[av.VideoFrame]:
    """The source's frames, one for each frame of the copy, whatever its own rate."""
    with av.open(source) as container:
        first = round(start * RATE)
        yield from itertools.islice(container.decode(video=0), first, first + count)


def _encode(source: Path, out: Path, encoding: Encoding, start: float, seconds: float) -> None:
    with av.open(out, "w") as container:
        video = container.add_stream(encoding.codec, RATE, encoding.options)
        video.cctx.width, video.cctx.height = encoding.height * 16 // 9, encoding.height
        video.codec_context.bit_rate = round(encoding.megabits * 1e6)
        video.codec_context.gop_size = encoding.key_seconds * RATE
        video.codec_context.thread_type = "FRAME"
        sound = container.add_stream("aac", SOUND_RATE, layout="stereo")
        for number, frame in enumerate(_pictures(source, start, round(seconds * RATE))):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, RATE), 0
            container.mux(video.encode(frame))
        container.mux(video.encode())
        # Notes of its own, so that a clip can be found only by its pictures.
        pitches = np.random.default_rng([encoding.height, round(10 * start)]).uniform(
            200, 2000, round(4 * seconds)
        )
        phase = 2 * np.pi * np.cumsum(np.repeat(pitches, SOUND_RATE // 4)) / SOUND_RATE
        tune = av.AudioFrame.from_ndarray(np.float32([np.sin(phase) / 4] * 2), "fltp", "stereo")
        tune.sample_rate, tune.pts = SOUND_RATE, 0
        container.mux(sound.encode(tune) + sound.encode())


def _repeat(clip: Path, out: Path, times: int, title: str) -> None:
    with av.open(out, "w") as container, av.open(clip) as model:
        container.metadata["title"] = title
        streams = [container.add_stream_from_template(s, opaque=True) for s in model.streams]
        for turn in range(times):
            with av.open(clip) as source:
                for packet in source.demux():
                    if packet.size and packet.pts >= 0:
                        shift = round(turn * CLIP_SECONDS / float(packet.time_base))
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream_index]
                        container.mux(packet)


def _enlarge(image: Path, out: Path) -> None:
    with open_media(image) as media:
        small = Image.fromarray(next(media.samples(PHOTO_SIZE[0], 0)).pixels)
    pixels = np.asarray(small.resize(PHOTO_SIZE, Image.Resampling.BICUBIC), np.int16)
    grain = np.random.default_rng(0).integers(
        -PHOTO_GRAIN, PHOTO_GRAIN + 1, (*pixels.shape[:2], 1), np.int16
    )
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(out, quality=92)
