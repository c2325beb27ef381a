"""Small files whose every frame shows its own number, so that a test can tell what it was given."""

from fractions import Fraction

import av
import numpy as np

from seenit.media.base import SOUND_RATE
from seenit.media.opening import open_media

RATE = 25
WIDTH, HEIGHT = 128, 96
BITS = 10
BEEP_AT = 1.5
CORNERS = np.array([[(200, 40, 40), (40, 180, 60)], [(50, 60, 200), (190, 190, 190)]], np.uint8)
X264 = {"preset": "veryfast", "x264-params": "keyint=50:scenecut=0:b-adapt=0:bframes=3"}


def card(number=0, width=WIDTH, height=HEIGHT):
    """Four colours, which show any turn or flip, and the number in binary across the middle."""
    rows, columns = np.arange(height), np.arange(width)
    pixels = CORNERS[rows * 2 // height][:, columns * 2 // width]
    bits = number >> (columns * BITS // width) & 1
    pixels[height // 3 : 2 * height // 3] = (30 + 190 * bits)[:, None]
    return pixels


def grainy(number):
    """A card that takes as many bytes as a real picture does."""
    return card(number) ^ np.random.default_rng(number).integers(0, 16, (96, 128, 1), np.uint8)


def number_on(pixels):
    height, width = pixels.shape[:2]
    bits = pixels[height // 2, ((np.arange(BITS) + 0.5) * width / BITS).astype(int), 1] > 125
    return int(bits @ (1 << np.arange(BITS)))


def corners(pixels):
    height, width = pixels.shape[:2]
    return pixels[[height // 6, 5 * height // 6]][:, [width // 4, 3 * width // 4]].astype(int)


def is_upright(pixels, tolerance=25):
    return np.abs(corners(pixels) - CORNERS).max() <= tolerance


def write_video(
    path,
    codec="libx264",
    options=None,
    *,
    numbers=range(100),
    draw=card,
    pix_fmt="yuv420p",
    start=0,
    sound=None,
    tracks=1,
    prepare=lambda stream: None,
    format=None,
    muxing=None,
):
    """Frame `n` is shown at `start + n / RATE`. Sound is silent but for a beep."""
    options = {**(X264 if codec == "libx264" else {}), **(options or {})}
    with av.open(str(path), "w", format, container_options=muxing or {}) as container:
        streams = [container.add_stream(codec, RATE, dict(options)) for _ in range(tracks)]
        for stream in streams:
            stream.cctx.height, stream.cctx.width = draw(numbers[0]).shape[:2]
            stream.cctx.pix_fmt, stream.cctx.thread_count = pix_fmt, 1
            prepare(stream)
        packets = (
            sound_packets(container, sound, numbers[0], numbers[-1] + 1, start) if sound else []
        )
        for track, stream in enumerate(streams):
            for number in numbers:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(number + 500 * track)))
                frame.pts, frame.time_base = number + start * RATE, Fraction(1, RATE)
                packets += stream.encode(frame)
            packets += stream.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * float(packet.time_base)))
    return path


def sound_packets(container, codec, first, last, start=0, beep_at=BEEP_AT, right=1):
    rate = 48_000
    stream = container.add_stream(codec, rate, layout="stereo", bit_rate=128_000)
    times = np.arange((last - first) * rate // RATE) / rate
    wave = np.sin(2 * np.pi * 1000 * times) * (np.abs(times - beep_at - 0.1) < 0.1) / 2
    frame = av.AudioFrame.from_ndarray(np.float32([wave, right * wave]), "fltp", "stereo")
    frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
    frame.pts = start * rate + first * rate // RATE
    return stream.encode(frame) + stream.encode()


def write_sound(path, codec, seconds=4, beeps=(BEEP_AT,)):
    with av.open(str(path), "w") as container:
        tracks = [sound_packets(container, codec, 0, seconds * RATE, beep_at=at) for at in beeps]
        container.mux([packet for packets in tracks for packet in packets])
    return path


def read(path, side=640, interval=0.5, threads=1):
    """The media, its samples and its pieces of sound."""
    pieces = []
    with open_media(path) as media:
        return media, list(media.samples(side, interval, threads, pieces.append)), pieces


def beeps_in(pieces, track=0):
    loud = np.concatenate(
        [
            piece.time + np.flatnonzero(np.abs(piece.samples) > 0.2) / SOUND_RATE
            for piece in pieces
            if piece.track == track
        ]
    )
    return list(loud[np.diff(loud, prepend=-1) > 0.5])


def lags(frames):
    """How much later each frame is timed than its number says."""
    return np.array([frame.time - number_on(frame.pixels) / RATE for frame in frames])


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path
