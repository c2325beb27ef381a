"""Seeded edits of mono sound, by name."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import av
import numpy as np
from av.filter import Graph

from seenit.arrays import Floats


@dataclass(frozen=True)
class SoundKit:
    """Chance and material for one edit."""

    rate: int
    dice: np.random.Generator
    voices: Sequence[Floats]


@dataclass(frozen=True)
class SoundEdit:
    change: Callable[[Floats, SoundKit], Floats]
    speed: float = 1.0
    """Seconds of the original that pass in a second of the result."""


def apply(
    names: Sequence[str], samples: Floats, rate: int, seed: int, voices: Sequence[Floats] = ()
) -> Floats:
    """Edit float32 samples. `voices` are speech at the same rate; without any, one is made up."""
    kit = SoundKit(rate, np.random.default_rng(seed), voices)
    for name in names:
        samples = SOUND_EDITS[name].change(samples, kit).astype(np.float32)
    return samples


def speed_of(names: Sequence[str]) -> float:
    return float(np.prod([SOUND_EDITS[name].speed for name in names]))


def _frame(samples: Floats, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
    return frame


def _filtered(frames: Iterable[av.AudioFrame], rate: int, *filters: str) -> Floats:
    """Frames through a chain of FFmpeg's filters, as mono samples at `rate`."""
    frames = list(frames)
    graph = Graph()
    chain = [*filters, f"aformat=sample_fmts=flt:channel_layouts=mono:sample_rates={rate}"]
    source = graph.add_abuffer(
        sample_rate=frames[0].sample_rate,
        format=frames[0].format.name,
        layout=frames[0].layout.name,
        time_base=frames[0].time_base,
    )
    nodes = [graph.add(*step.split("=", 1)) for step in chain]
    graph.link_nodes(source, *nodes, graph.add("abuffersink")).configure()
    for frame in [*frames, None]:
        graph.push(frame)
    pieces = []
    while True:
        try:
            pieces.append(graph.pull().to_ndarray()[0])
        except av.EOFError:
            return np.concatenate(pieces)


def _through(samples: Floats, kit: SoundKit, *filters: str) -> Floats:
    return _filtered([_frame(samples, kit.rate)], kit.rate, *filters)


def _encoded(samples: Floats, kit: SoundKit, codec: str, container: str, bits: int) -> Floats:
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=16000, layout="mono", bit_rate=bits)
        assert isinstance(stream, av.AudioStream)
        output.mux(stream.encode(_frame(samples, kit.rate)))
        output.mux(stream.encode(None))
    file.seek(0)
    with av.open(file, "r") as written:
        return _filtered(written.decode(audio=0), kit.rate)[: len(samples)]


def _mixed(samples: Floats, other: Floats, decibels: float = 0.0) -> Floats:
    """`other` is laid over the samples, this much louder than they are."""
    gain = samples.std() / max(other.std(), 1e-9) * 10 ** (decibels / 20)
    mix: Floats = samples + other * gain
    return mix / max(1.0, float(np.abs(mix).max()))


def white_noise(samples: Floats, kit: SoundKit) -> Floats:
    return _mixed(samples, kit.dice.standard_normal(len(samples)))


def pink_noise(samples: Floats, kit: SoundKit) -> Floats:
    spectrum = np.fft.rfft(kit.dice.standard_normal(len(samples)))
    hertz = np.fft.rfftfreq(len(samples), 1 / kit.rate)
    spectrum *= (hertz >= 20) / np.sqrt(np.maximum(hertz, 20))
    return _mixed(samples, np.fft.irfft(spectrum, len(samples)))


def babble(length: int, kit: SoundKit) -> Floats:
    """Something like speech: syllables of a gliding voice, each shaped by its own formants."""
    syllables, total = [], 0
    while total < length:
        count = int(kit.dice.uniform(0.12, 0.35) * kit.rate)
        pitch = np.linspace(kit.dice.uniform(100, 190), kit.dice.uniform(100, 190), count)
        harmonics = np.arange(1, 19)[:, None]
        formants = kit.dice.uniform((300, 900, 2200), (850, 2100, 3000))
        gains = (1 / (1 + ((harmonics * pitch.mean() - formants) / 90) ** 2)) @ (1, 0.5, 0.2)
        voice = gains @ np.sin(harmonics * np.cumsum(2 * np.pi * pitch / kit.rate))
        syllables.append(voice * np.hanning(count) ** 0.5 * (kit.dice.random() > 0.15))
        total += count
    return np.concatenate(syllables)[:length]


def talk_over(samples: Floats, kit: SoundKit, decibels: float = 0.0) -> Floats:
    if not kit.voices:
        return _mixed(samples, babble(len(samples), kit), decibels)
    voice = kit.voices[int(kit.dice.integers(len(kit.voices)))]
    voice = np.roll(voice, kit.dice.integers(len(voice)))
    return _mixed(samples, np.resize(voice, len(samples)), decibels)


def equalise(samples: Floats, kit: SoundKit) -> Floats:
    """Each octave is turned up or down by as much as 12 dB."""
    bands = (
        f"equalizer=f={hertz}:t=o:w=1:g={kit.dice.uniform(-12, 12):.1f}"
        for hertz in (100, 200, 400, 800, 1600, 3200)
    )
    return _through(samples / 4, kit, *bands)


def telephone(samples: Floats, kit: SoundKit) -> Floats:
    return _through(samples, kit, "highpass=f=300", "highpass=f=300", "lowpass=f=3400")


def quiet(samples: Floats, kit: SoundKit) -> Floats:
    """30 dB down, in 16 bits."""
    return np.round(samples * 10 ** (-30 / 20) * 32768) / 32768


def overdrive(samples: Floats, kit: SoundKit) -> Floats:
    """So loud that about a sixth of the samples clip."""
    return np.clip(samples * 0.7 / max(samples.std(), 1e-9), -1, 1)


def room(samples: Floats, kit: SoundKit) -> Floats:
    """As much reverberation as direct sound, dying away in half a second."""
    times = np.arange(kit.rate // 2) / kit.rate
    tail = kit.dice.standard_normal(len(times)) * 10 ** (-6 * times)
    size = len(samples) + len(tail)
    echoes = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(tail, size), size)
    return _mixed(samples, echoes[: len(samples)])


def _retimed(speed: float, pitch: float) -> SoundEdit:
    def change(samples: Floats, kit: SoundKit) -> Floats:
        filters = [f"asetrate={round(kit.rate * pitch)}", f"aresample={kit.rate}"]
        if speed != pitch:
            filters.append(f"atempo={speed / pitch}")
        return _through(samples, kit, *filters)

    return SoundEdit(change, speed)


SOUND_EDITS: dict[str, SoundEdit] = {
    "mp3_16k": SoundEdit(partial(_encoded, codec="libmp3lame", container="mp3", bits=16000)),
    "aac_16k": SoundEdit(partial(_encoded, codec="aac", container="mp4", bits=16000)),
    **{
        edit.__name__: SoundEdit(edit)
        for edit in (white_noise, pink_noise, equalise, telephone, quiet, overdrive, room)
    },
    "talk_over": SoundEdit(talk_over),
    "loud_talk_over": SoundEdit(partial(talk_over, decibels=10)),
    **{f"speed_{by}": _retimed(by, by) for by in (0.75, 0.9, 1.04, 1.1, 1.25, 1.5)},
    **{f"tempo_{by}": _retimed(by, 1) for by in (0.75, 0.9, 1.1, 1.25, 1.5)},
    **{f"pitch_{by}": _retimed(1, by) for by in (0.8, 0.9, 1.1, 1.25)},
}
"""Noise and talk are as loud as the sound. Speed changes tempo and pitch together."""
