"""Turn a stream of sound into a soundprint, a block at a time."""

import numpy as np

from seenit.arrays import Floats
from seenit.media.base import SOUND_RATE, Sound
from seenit.sound.peaks import find_peaks
from seenit.soundprint import Soundprint

BLOCK = 16 * SOUND_RATE
MARGIN = SOUND_RATE * 128 // 125
"""Samples either side of a block that its peaks depend on: a whole number of frames."""
SLACK = 0.04
"""Containers round their timestamps, so a piece this few seconds out of place just follows on."""


class Listener:
    """Pass `hear` to `Media.samples` as `on_sound`, then call `finish`."""

    def __init__(self) -> None:
        self._runs: dict[int, _Run] = {}
        self._found: list[Soundprint] = []

    def hear(self, sound: Sound) -> None:
        run = self._runs.get(sound.track)
        gap = sound.time - run.end if run else np.inf
        if run is None or not -SLACK <= gap <= 2 * MARGIN / SOUND_RATE:
            if run:
                self._found += run.close()
            run = self._runs[sound.track] = _Run(sound.time, sound.track)
        elif gap > SLACK:
            self._found += run.extend(np.zeros(round(gap * SOUND_RATE), np.float32))
        self._found += run.extend(sound.samples)

    def finish(self) -> Soundprint:
        while self._runs:
            self._found += self._runs.popitem()[1].close()
        peaks = Soundprint.joined(self._found)
        peaks = peaks[peaks.times >= 0]
        return peaks[np.lexsort((peaks.pitches, peaks.times, peaks.tracks))]


class _Run:
    """Unbroken sound of one track, of which only the latest block is held."""

    def __init__(self, start: float, track: int) -> None:
        self._track = track
        self._block_start = start
        self._pieces = [np.zeros(MARGIN, np.float32)]
        self._held = MARGIN

    @property
    def end(self) -> float:
        return self._block_start + (self._held - MARGIN) / SOUND_RATE

    def extend(self, samples: Floats) -> list[Soundprint]:
        self._pieces.append(samples)
        self._held += len(samples)
        if self._held < BLOCK + 2 * MARGIN:
            return []
        held, found = np.concatenate(self._pieces), []
        while len(held) >= BLOCK + 2 * MARGIN:
            found.append(self._take(held[: BLOCK + 2 * MARGIN]))
            held = held[BLOCK:]
        self._pieces, self._held = [held.copy()], len(held)
        return found

    def close(self) -> list[Soundprint]:
        found = self.extend(np.zeros(MARGIN, np.float32))
        if self._held > 2 * MARGIN:
            found.append(self._take(np.concatenate(self._pieces)))
        return found

    def _take(self, samples: Floats) -> Soundprint:
        start = self._block_start
        self._block_start += (len(samples) - 2 * MARGIN) / SOUND_RATE
        # Files of floating-point samples can hold anything.
        samples = np.clip(np.nan_to_num(samples), -1e5, 1e5)
        peaks = find_peaks(samples, start - MARGIN / SOUND_RATE, self._track)
        return peaks.between(start, self._block_start)
