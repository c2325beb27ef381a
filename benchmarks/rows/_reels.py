"""Videos with known transitions, made from single takes.

FFmpeg's xfade filter draws the transitions, so they share no code with those that the shot network
learnt from. Flashes, fast pans and dropped frames are there to mislead.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

import av
import cv2
import numpy as np
from PIL import Image, ImageOps

from seenit.arrays import Pixels
from seenit.boundaries.candidates import jumps, steps
from seenit.boundaries.changes import are_blank, thumbnail
from seenit.media.opening import open_media

SIZE, RATE = (480, 270), 25
TRANSITIONS_A_REEL = 20
EFFECTS = {
    "dissolve": ["fade", "fade", "fade", "dissolve"],
    "fade": ["fadeblack", "fadeblack", "fadewhite"],
    "wipe": [
        *("wipeleft", "wiperight", "wipeup", "wipedown", "smoothleft", "diagtl"),
        *("circleopen", "radial", "vertopen", "slideleft"),
    ],
}
MIX = ["cut"] * 8 + ["same-scene cut"] * 3 + ["dissolve"] * 4 + ["fade"] * 2 + ["wipe"] * 3
SKIPPED = 40
"""Frames that a same-scene cut leaves out."""
VISIBLE = 2.5
"""Such a cut changes at least this many levels, and this many times what its neighbours do."""


@dataclass(frozen=True)
class Truth:
    kind: str
    start: float
    end: float


def _take(path: Path, count: int, dice: Random) -> list[Pixels] | None:
    """So many frames from a file, unless they might hold an edit of their own."""
    with open_media(path) as media:
        if media.kind != "video" or media.duration < count / RATE:
            return None
        start = dice.uniform(0, min(40, media.duration - count / RATE))
        frames = [
            frame.pixels for frame in itertools.islice(media.frames(start, start + 20, 480), count)
        ]
    if len(frames) < count:
        return None
    small = np.stack([thumbnail(frame[::4, ::4].copy()) for frame in frames])
    if jumps(small, over=2.5, least=6).any() or are_blank(small).any():
        return None
    return frames


def _fitted(frame: Pixels) -> Pixels:
    if frame.shape[0] < frame.shape[1]:
        return cv2.resize(frame, SIZE)
    return np.asarray(ImageOps.pad(Image.fromarray(frame), SIZE, Image.Resampling.BILINEAR))


def _mislead(frames: list[Pixels], at: int, dice: Random) -> None:
    choice = dice.random()
    if choice < 0.25:
        strength = dice.uniform(0.5, 1)
        for number in range(at, at + dice.randint(1, 3)):
            frames[number] = cv2.convertScaleAbs(frames[number], None, 1 - strength, 255 * strength)
    elif choice < 0.4:
        # A lens twice as long swings from one side of the picture to the other.
        width, height = SIZE[0] // 2, SIZE[1] // 2
        swing = ((np.arange(len(frames)) - at) / dice.randint(6, 12) + 0.5).clip(0, 1)
        lefts = (width * swing * swing * (3 - 2 * swing)).astype(int)
        for number, (left, speed) in enumerate(zip(lefts, np.gradient(lefts), strict=True)):
            view = frames[number][height // 2 : height // 2 + height, left : left + width]
            frames[number] = cv2.resize(cv2.blur(view, (1 + int(speed) // 2, 1)), SIZE)


def _crossed(effect: str, old: Sequence[Pixels], new: Sequence[Pixels]) -> list[Pixels]:
    graph, tick = av.filter.Graph(), Fraction(1, RATE)
    settings = f"video_size={SIZE[0]}x{SIZE[1]}:pix_fmt=gbrp:time_base={tick}:frame_rate={RATE}"
    sources = [graph.add("buffer", settings) for _ in range(2)]
    cross = graph.add("xfade", f"transition={effect}:duration={(len(old) + 1) / RATE}:offset=0")
    for port, source in enumerate(sources):
        source.link_to(cross, 0, port)
    cross.link_to(sink := graph.add("buffersink"))
    graph.configure()
    # The filter's first frame is all of the old shot.
    for source, frames in zip(sources, (old, new), strict=True):
        for number, pixels in enumerate([frames[0], *frames]):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="gbrp")
            frame.pts, frame.time_base = number, tick
            source.push(frame)
    return [sink.pull().to_ndarray(format="rgb24") for _ in range(len(old) + 1)][1:]


def _shots(paths: Iterator[Path], count: int, split: int, dice: Random) -> list[Pixels]:
    """A take. With `split`, time jumps at that frame."""
    for path in itertools.islice(paths, 1000):
        if frames := _take(path, count + SKIPPED * bool(split), dice):
            if not split:
                return [_fitted(frame) for frame in frames]
            frames = [_fitted(frame) for frame in frames[:split] + frames[split + SKIPPED :]]
            small = [thumbnail(cv2.blur(frame, (9, 9))) for frame in frames[split - 3 : split + 3]]
            changes = steps(np.stack(small))
            if changes[2] > VISIBLE * max(1, *np.delete(changes, 2)):
                return frames
    raise ValueError("the media folder has too few single takes")


def _edit(paths: Iterator[Path], dice: Random) -> tuple[list[Pixels], list[tuple[str, int, int]]]:
    kinds = dice.sample(MIX, TRANSITIONS_A_REEL)
    joins = ["", *(kind for kind in kinds if kind != "same-scene cut")]
    overlaps = [dice.choice([8, 12, 18, 25, 25, 40]) if kind in EFFECTS else 0 for kind in joins]
    jumping = dice.sample(range(len(joins)), kinds.count("same-scene cut"))
    reel: list[Pixels] = []
    truth = []
    for number, (kind, lead, tail) in enumerate(zip(joins, overlaps, [*overlaps[1:], 0])):  # noqa: B905
        clean = dice.randint(22, 50) + 12 * (number in jumping)
        middle, start = lead + clean // 2, len(reel) - lead
        shot = _shots(paths, lead + clean + tail, middle * (number in jumping), dice)
        if number in jumping:
            truth.append(("same-scene cut", start + middle, start + middle))
        else:
            _mislead(shot, middle, dice)
        if lead:
            reel[start:] = _crossed(dice.choice(EFFECTS[kind]), reel[start:], shot[:lead])
        if kind:
            truth.append((kind, start, start + lead))
        reel += shot[lead:]
    return reel, sorted(truth, key=lambda each: each[1])


def _write(path: Path, frames: list[Pixels], kept: list[int], dice: Random) -> None:
    """Key frames come on a fixed beat in half of the files, so they don't give the cuts away."""
    options = {"crf": str(dice.randint(21, 30)), "preset": "veryfast", "threads": "1"}
    options |= dice.choice([{}, {"g": "50", "sc_threshold": "0"}])
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", RATE, options, width=SIZE[0], height=SIZE[1])
        for number in kept:
            frame = av.VideoFrame.from_ndarray(frames[number], "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def reels(sources: Sequence[Path], folder: Path, count: int) -> dict[Path, list[Truth]]:
    """Every fourth reel has a variable frame rate. Reels that are in `folder` are used again."""
    folder.mkdir(parents=True, exist_ok=True)
    made = {}
    for number in range(count):
        video, labels = folder / f"reel{number}.mp4", folder / f"reel{number}.json"
        if not labels.exists():
            dice = Random(number)
            frames, known = _edit(itertools.cycle(dice.sample(sources, len(sources))), dice)
            needed = {0, *(start for _, start, _ in known)}
            loss = 0.3 * (number % 4 == 2)
            kept = [n for n in range(len(frames)) if n in needed or dice.random() >= loss]
            _write(video, frames, kept, dice)
            truth = [asdict(Truth(kind, start / RATE, stop / RATE)) for kind, start, stop in known]
            labels.write_text(json.dumps(truth), "utf-8")
        made[video] = [Truth(**each) for each in json.loads(labels.read_bytes())]
    return made


def paired(truth: Sequence[Truth], times: Sequence[float], slack: float) -> dict[Truth, int]:
    """Each true transition that was found, with the nearest of `times` that no other has."""
    pairs: dict[Truth, int] = {}
    near = [
        (abs(time - (true.start + true.end) / 2), order, index)
        for order, true in enumerate(truth)
        for index, time in enumerate(times)
        if true.start - slack - 1e-3 <= time <= true.end + slack + 1e-3
    ]
    for _, order, index in sorted(near):
        if truth[order] not in pairs and index not in pairs.values():
            pairs[truth[order]] = index
    return pairs


def scores(
    truth: dict[Path, list[Truth]], found: dict[Path, list[float]], slack: float
) -> dict[str, float]:
    right = sum(len(paired(truth[video], times, slack)) for video, times in found.items())
    true, claimed = sum(len(truth[video]) for video in found), sum(map(len, found.values()))
    shares = right / max(1, claimed), right / max(1, true), 2 * right / max(1, true + claimed)
    return {
        name: round(x, 3) for name, x in zip(("precision", "recall", "F1"), shares, strict=True)
    }
