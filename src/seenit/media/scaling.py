"""From a decoded frame to a small, upright, 8-bit RGB picture."""

import struct
from dataclasses import dataclass
from typing import Self

import numpy as np
from av.video.frame import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import Interpolation, VideoReformatter
from av.video.stream import VideoStream

from seenit.arrays import Pixels
from seenit.media.base import fit
from seenit.media.hdr import HDR_CURVES, to_sdr
from seenit.pixels import resampled

WIDEST_PIXEL = 10.0
THUMBNAIL = 256
"""Below this, shots are told by small changes, which need swscale's exact averages."""
LAST_PLAIN_MATRIX, BT2020_MATRIX = 7, 9
"""As ITU-T H.273 numbers them. swscale refuses the later ones, such as YCgCo, but for BT.2020."""


@dataclass(frozen=True)
class Geometry:
    """How a player turns and stretches the stored picture."""

    stored: tuple[int, int]
    pixel_aspect: float
    transposed: bool
    across: int
    down: int
    """1, or -1 where the picture is flipped in that direction after any transposing."""

    @classmethod
    def of(cls, stream: VideoStream) -> Self:
        codec = stream.codec_context
        a, b, c, d = 1, 0, 0, 1
        if matrix := codec.coded_side_data.get("display_matrix"):
            # A stored point (x, y) is shown at (ax + cy, bx + dy).
            a, b, _, c, d = struct.unpack_from("=5i", matrix)
        transposed = abs(b) + abs(c) > abs(a) + abs(d)
        across, down = (c, b) if transposed else (a, d)
        aspect = float(stream.sample_aspect_ratio or 1)
        if not 1 / WIDEST_PIXEL <= aspect <= WIDEST_PIXEL:
            aspect = 1.0
        stored = codec.width, codec.height
        return cls(stored, aspect, transposed, -1 if across < 0 else 1, -1 if down < 0 else 1)

    @property
    def shown(self) -> tuple[int, int]:
        width, height = round(self.stored[0] * self.pixel_aspect), self.stored[1]
        return (height, width) if self.transposed else (width, height)

    def upright(self, pixels: Pixels) -> Pixels:
        if self.transposed:
            pixels = pixels.swapaxes(0, 1)
        # Whole pixels are copied several times faster than their bytes.
        whole = pixels[:: self.down, :: self.across].view("V3")
        return np.ascontiguousarray(whole).view(np.uint8)


class Scaler:
    """For one thread. It keeps swscale's tables from frame to frame."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self._shrinker, self._converter = VideoReformatter(), VideoReformatter()

    def picture(self, frame: VideoFrame, side: int, pixel_aspect: float) -> Pixels:
        if (frame.width, frame.height) == self._geometry.stored:
            # The container's word, which is about this size, goes before the codec's.
            pixel_aspect = self._geometry.pixel_aspect
        width, height = fit(frame.width * pixel_aspect, frame.height, side)
        if frame.colorspace > LAST_PLAIN_MATRIX:
            frame.colorspace = BT2020_MATRIX
        small, is_hdr = frame, frame.color_trc in HDR_CURVES
        if (width, height) != (frame.width, frame.height) and not frame.format.is_rgb:
            # Shrinking the planes and then converting takes 0.4 of the time of doing both at once.
            small = self._shrunk(frame, width, height, is_hdr)
        pixels: Pixels = self._converter.reformat(
            small,
            width,
            height,
            "rgb48le" if is_hdr else "rgb24",
            interpolation=Interpolation.AREA,
            threads=1,
        ).to_ndarray()
        if is_hdr:
            pixels = to_sdr(pixels, frame.color_trc)
        if frame.interlaced_frame and 2 * height > frame.height:
            pixels = _fields_blended(pixels)
        return self._geometry.upright(pixels)

    def _shrunk(self, frame: VideoFrame, width: int, height: int, is_hdr: bool) -> VideoFrame:
        planar = "yuv420p" if width % 2 == height % 2 == 0 else "yuv444p"
        is_bottom_up = frame.planes[0].line_size < 0
        if (
            frame.format.name != "yuv420p"
            or is_hdr
            or is_bottom_up
            or max(width, height) < THUMBNAIL
        ):
            # Tone mapping would blow up the steps and the dither of 8 bits.
            planar += "10le" if is_hdr else ""
            return self._shrinker.reformat(
                frame, width, height, planar, interpolation=Interpolation.AREA, threads=1
            )
        # Nearly all video is of this kind, which OpenCV shrinks in a third of swscale's time.
        small = VideoFrame(width, height, planar)
        small.colorspace, small.color_range = frame.colorspace, frame.color_range
        for source, target in zip(frame.planes, small.planes, strict=True):
            _levels(target)[:] = resampled(_levels(source), target.width, target.height)
        return small


def _levels(plane: VideoPlane) -> Pixels:
    rows: Pixels = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    return rows[:, : plane.width]


def _fields_blended(pixels: Pixels) -> Pixels:
    rows = np.pad(pixels, ((1, 1), (0, 0), (0, 0)), "edge").astype(np.uint16)
    blended: Pixels = ((rows[:-2] + 2 * rows[1:-1] + rows[2:] + 2) >> 2).astype(np.uint8)
    return blended
