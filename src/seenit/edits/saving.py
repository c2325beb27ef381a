"""Write pictures, clips and sound to files, as an uploader would."""

import wave
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image

from seenit.arrays import Floats, Pixels


def write_image(path: Path, picture: Pixels, quality: int = 90) -> Path:
    Image.fromarray(picture).save(path, quality=quality)
    return path


def write_video(
    path: Path, frames: Iterable[Pixels], rate: float, crf: int = 23, preset: str = "veryfast"
) -> Path:
    """H.264 at the size of the first frame."""
    with av.open(path, "w") as container:
        options = {"crf": str(crf), "preset": preset, "threads": "1"}
        stream = container.add_stream("h264", Fraction(rate).limit_denominator(1001), options)
        for number, pixels in enumerate(frames):
            if number == 0:
                codec = stream.codec_context
                codec.height, codec.width = (side // 2 * 2 for side in pixels.shape[:2])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def write_sound(path: Path, samples: Floats, rate: int) -> Path:
    """Mono 16-bit WAV, from samples between -1 and 1."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).round().astype("int16").tobytes())
    return path
