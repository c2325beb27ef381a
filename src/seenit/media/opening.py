"""Tell a file's kind by its content and open it."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from seenit.media.base import Frame, Media


class Still(Media):
    def __init__(self, path: Path) -> None:
        self._image = Image.open(path, formats=["JPEG", "PNG", "WEBP", "BMP", "TIFF"])
        self.kind, self.duration, self.problems = "image", 0.0, []
        self.width, self.height = self._image.size

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: object = None
    ) -> Iterator[Frame]:
        image = ImageOps.exif_transpose(self._image).convert("RGB")
        image.thumbnail((side, side))
        yield Frame(0.0, np.asarray(image))

    def frames(self, start: float, end: float, side: int, track: int = 0) -> Iterator[Frame]:
        return self.samples(side, 0)

    def close(self) -> None:
        self._image.close()


class Video(Media):
    def __init__(self, path: Path) -> None:
        self._container = av.open(str(path))
        self._stream = self._container.streams.video[0]
        self.kind, self.problems = "video", []
        self.duration = (self._container.duration or 0) / 1e6
        self.width, self.height = self._stream.width, self._stream.height

    def _decode(self, start: float, end: float, side: int, interval: float) -> Iterator[Frame]:
        origin = float((self._stream.start_time or 0) * self._stream.time_base)
        self._container.seek(int((start + origin) / self._stream.time_base), stream=self._stream)
        scale = min(1, side / max(self.width, self.height))
        size = round(self.width * scale), round(self.height * scale)
        for packet in self._container.demux(self._stream):
            try:
                decoded = packet.decode()
            except av.InvalidDataError:
                continue
            for frame in decoded:
                time = (frame.time or 0) - origin
                if time > end:
                    return
                if time >= start - 1e-3:
                    start = time + interval
                    yield Frame(
                        time, frame.reformat(*size, "rgb24", interpolation="AREA").to_ndarray()
                    )

    def samples(
        self, side: int, interval: float, threads: int = 1, on_sound: object = None
    ) -> Iterator[Frame]:
        return self._decode(0, np.inf, side, interval)

    def frames(self, start: float, end: float, side: int, track: int = 0) -> Iterator[Frame]:
        return self._decode(start, end, side, 0)

    def close(self) -> None:
        self._container.close()


def open_media(path: Path) -> Media:
    try:
        return Still(path)
    except UnidentifiedImageError:
        return Video(path)
