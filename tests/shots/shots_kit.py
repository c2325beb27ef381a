"""Small edited videos whose transitions are known."""

import json
from fractions import Fraction

import av
import cv2
import numpy as np

from seenit import samples
from seenit.cli.main import main

RATE = 25
SIZE = 192, 108


def take(scene, count, action=0, sway=0.1):
    return list(samples.take(scene, action, count / samples.RATE, *SIZE, sway=sway))


def mixed(old, new, shares):
    """The last frames of one take over the first of the next. A share may be a mask."""
    count = len(shares)
    blend = [
        (a * (1 - share) + b * share).astype(np.uint8)
        for a, b, share in zip(old[-count:], new, shares, strict=False)
    ]
    return old[:-count] + blend + new[count:]


def ramp(count):
    return np.arange(1, count + 1) / (count + 1)


def wipe(count):
    return [(np.arange(SIZE[0]) < share * SIZE[0])[None, :, None] * 1.0 for share in ramp(count)]


def black(count):
    return [np.zeros((SIZE[1], SIZE[0], 3), np.uint8)] * count


def flashed(frame):
    return cv2.convertScaleAbs(frame, None, 0.2, 204)


def save(path, frames, rate=RATE, numbers=None, codec="h264", **options):
    """`numbers` are the frames to keep, each at its own time."""
    rate = Fraction(rate).limit_denominator(1001)
    with av.open(path, "w") as container:
        options = {"threads": "1", **({"preset": "veryfast"} if codec == "h264" else {}), **options}
        stream = container.add_stream(codec, rate, options, width=SIZE[0], height=SIZE[1])
        for number in numbers or range(len(frames)):
            frame = av.VideoFrame.from_ndarray(frames[number], "rgb24")
            frame.pts, frame.time_base = number, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def command(capsys, *words):
    """Run with --json: the exit code, the lines, and what it said."""
    code = main([*map(str, words), "--json"])
    out, err = capsys.readouterr()
    return code, [*map(json.loads, out.splitlines())], err
