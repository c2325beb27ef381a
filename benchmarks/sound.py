"""Measure sound matching. docs/sound.md explains each table.

python benchmarks/sound.py edits MEDIA        8 s excerpts of held-out tracks, under each edit
python benchmarks/sound.py baseline MEDIA     the same for Haitsma-Kalker bit fingerprints
python benchmarks/sound.py scale MEDIA        size and speed with 10 and 100 hours in the library
python benchmarks/sound.py unrelated FOLDER   every file in a folder against all the others
"""

import argparse
import csv
import sqlite3
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seenit.arrays import Floats
from seenit.edits.sound import SOUND_EDITS, apply, speed_of
from seenit.matching.finding import Finding
from seenit.matching.sound import find_sound
from seenit.media.base import SOUND_RATE, Sound
from seenit.media.opening import open_media
from seenit.sound.listener import Listener
from seenit.soundprint import OCTAVE, TICKS, Soundprint
from seenit.store import sound as store

VOICES = ("speech_codec2_ve9qrp", "speech_asterisk_demo-congrats")
TUNED_ON = ("singularity", "drascula", "hyperrogue", "speech_asterisk_demo-instruct", *VOICES)
SECONDS = 8
PLACED = 0.2
STACKS = ("speed_1.1+pink_noise", "talk_over+equalise+mp3_16k", "tempo_1.1+pitch_0.9")
EDITS = ("none", *SOUND_EDITS, *STACKS)
MAIN_EDITS = ("mp3_16k", "pink_noise", "talk_over", "speed_1.1", "tempo_0.9", "pitch_1.1")


@dataclass(frozen=True)
class Excerpt:
    track: int
    start: float
    speed: float
    samples: Floats

    def score_among(self, findings: list[Finding], key: int, offset: float = 0.0) -> float:
        """The best score of a finding that has both its ends in the right place."""

        def is_placed(time: float, ref_time: float) -> bool:
            return abs(ref_time - offset - self.start - time * self.speed) <= PLACED

        return max(
            (
                found.score
                for found in findings
                if found.key == key
                and is_placed(found.segment.query_start, found.segment.ref_start)
                and is_placed(found.segment.query_end, found.segment.ref_end)
            ),
            default=0.0,
        )


def read(path: Path) -> Floats:
    pieces: list[Sound] = []
    with open_media(path) as media:
        deque(media.samples(16, 1e6, on_sound=pieces.append), 0)
    return np.concatenate([piece.samples for piece in pieces if piece.track == 0])


def listen(samples: Floats) -> Soundprint:
    listener = Listener()
    listener.hear(Sound(0.0, samples))
    return listener.finish()


def held_out(media: Path, kind: str) -> dict[str, Floats]:
    """Tracks of 10 s or more that nothing was tuned on, leaving out silent ones."""
    with (media / "manifest.csv").open(encoding="utf-8") as file:
        paths = [
            media / row["path"]
            for row in csv.DictReader(file)
            if (row["kind"], row["has_audio"], row["may_train"]) == (kind, "1", "0")
            and float(row["duration_s"]) >= 10
        ]
    tracks = {path.stem: read(path) for path in paths if not path.stem.startswith(TUNED_ON)}
    return {
        name: samples
        for name, samples in tracks.items()
        if len(samples) > SECONDS * SOUND_RATE and samples.std() > 1e-4
    }


def excerpts(media: Path, tracks: list[Floats], edit: str, each: int) -> Iterator[Excerpt]:
    voices = [read(media / "audio" / f"{name}.opus") for name in VOICES] if "talk" in edit else []
    dice = np.random.default_rng(list(edit.encode()))
    names = [] if edit == "none" else edit.split("+")
    for number, samples in list(enumerate(tracks)) * each:
        first = int(dice.integers(len(samples) - SECONDS * SOUND_RATE))
        cut = samples[first : first + SECONDS * SOUND_RATE]
        edited = apply(names, cut, SOUND_RATE, int(dice.integers(1 << 32)), voices)
        yield Excerpt(number, first / SOUND_RATE, speed_of(names), edited)


def catalogue(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    connection.executescript(
        "PRAGMA journal_mode = WAL; CREATE TABLE refs (key INTEGER PRIMARY KEY);" + store.SCHEMA
    )
    return connection


def add(connection: sqlite3.Connection, key: int, soundprint: Soundprint) -> None:
    with connection:
        connection.execute("INSERT INTO refs VALUES (?)", (key,))
        store.insert(connection, key, soundprint)


def library_of(soundprints: list[Soundprint]) -> sqlite3.Connection:
    connection = catalogue(":memory:")
    for key, soundprint in enumerate(soundprints):
        add(connection, key, soundprint)
    return connection


def measure_edits(media: Path) -> None:
    for kind, each in (("audio", 2), ("video", 1)):
        named = held_out(media, kind)
        names, tracks = list(named), list(named.values())
        began = process_time()
        soundprints = [listen(samples) for samples in tracks]
        cost = (process_time() - began) / (sum(map(len, tracks)) / SOUND_RATE / 60)
        print(f"\n{len(tracks)} {kind} tracks, {each} excerpts each; {cost:.3f} CPU s a minute")
        print("edit, placed with a review or a flag, placed with a flag")
        connection, wrong = library_of(soundprints), {}
        for edit in EDITS:
            scores = []
            for excerpt in excerpts(media, tracks, edit, each):
                findings = find_sound(connection, listen(excerpt.samples))
                scores.append(excerpt.score_among(findings, excerpt.track))
                for other in (found for found in findings if found.key != excerpt.track):
                    wrong.setdefault((names[excerpt.track], names[other.key]), []).append(
                        other.score
                    )
            print(f"{edit:28}", *(f"{np.mean(np.array(scores) >= at):.2f}" for at in (0.7, 0.9)))
        for pair, scores in wrong.items():
            print("another track:", *pair, f"{len(scores)} times, at most {max(scores):.2f}")


def band_bits(samples: Floats) -> Floats:
    """[32, frames] of +1 and -1: the sign of each band's energy, differenced both ways."""
    frames = sliding_window_view(samples, 3072)[::128] * np.hanning(3072).astype(np.float32)
    edges = np.round(np.geomspace(300, 2000, 34) * 3072 / SOUND_RATE).astype(int)
    bands = np.add.reduceat(np.abs(np.fft.rfft(frames)) ** 2, edges, axis=1)[:, :-1]
    return np.sign(np.diff(np.diff(bands, axis=1), axis=0)).T


def measure_baseline(media: Path) -> None:
    """Every place is compared, so no index could do better. A third of the bits may differ."""
    tracks = list(held_out(media, "audio").values())
    bits = [band_bits(samples) for samples in tracks]
    starts = np.cumsum([0, *(track.shape[1] for track in bits)])
    size = cv2.getOptimalDFTSize(int(starts[-1]))
    spectra = np.fft.rfft(np.concatenate(bits, axis=1), size)
    for edit in MAIN_EDITS:
        found = []
        for excerpt in excerpts(media, tracks, edit, 1):
            query = band_bits(excerpt.samples)
            agreement = np.fft.irfft((spectra * np.fft.rfft(query, size).conj()).sum(axis=0), size)
            time = (agreement.argmax() - starts[excerpt.track]) * 128 / SOUND_RATE
            error_rate = (1 - agreement.max() / query.size) / 2
            found.append(abs(time - excerpt.start) <= PLACED and error_rate < 0.35)
        print(f"{edit:28} {np.mean(found):.2f}")


def padding(sources: list[Soundprint], minutes: int, dice: np.random.Generator) -> Soundprint:
    """Peaks like music's that are no recording.

    Every 20 s is new: the bass, middle and treble of three tracks, each reversed and transposed.
    """
    parts = []
    for start in range(0, minutes * 60, 20):
        stretch = dice.uniform(0.8, 1.25)
        for low, high in ((0, 1.8), (1.8, 3.3), (3.3, 6)):
            peaks, end = sources[dice.integers(len(sources))], dice.uniform(26, 37)
            peaks = peaks.between(end - 20 * stretch, end)
            times = np.round((start + (end - peaks.times) / stretch) * TICKS) / TICKS
            pitches = peaks.pitches + np.int16(dice.integers(-2, 3) * OCTAVE // 12)
            band = (pitches >= low * OCTAVE) & (pitches < high * OCTAVE)
            parts.append(Soundprint(peaks.tracks, times, pitches, peaks.levels)[band])
    joined = Soundprint.joined(parts)
    return joined[np.argsort(joined.times, kind="stable")]


def measure_scale(media: Path) -> None:
    tracks = list(held_out(media, "audio").values())
    sources, dice = [listen(samples) for samples in tracks], np.random.default_rng(0)
    queries = [
        (edit, excerpt, listen(excerpt.samples))
        for edit in MAIN_EDITS
        for excerpt in excerpts(media, tracks, edit, 1)
    ]
    others = sorted((media / "audio").glob("singularity*"))
    stranger = listen(np.concatenate([read(path) for path in others]))
    # The tracks come at the end of a reference of three hours, 45 s apart.
    offsets = 9000 + 45 * np.arange(len(tracks))
    moved = [
        Soundprint(peaks.tracks, peaks.times + offset, peaks.pitches, peaks.levels)
        for peaks, offset in zip(sources, offsets, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder, closing(catalogue(Path(folder, "db"))) as library:
        add(library, 0, Soundprint.joined([padding(sources, 150, dice), *moved]))
        key, costs = 0, []
        for hours in (10, 100):
            while 3 + key / 12 < hours:
                key, soundprint = key + 1, padding(sources, 5, dice)
                began = process_time()
                add(library, key, soundprint)
                costs.append(process_time() - began)
            library.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            print(f"\n{hours} h: {Path(folder, 'db').stat().st_size / hours / 1e6:.2f} MB an hour")
            print(f"adding 5 minutes: mean {np.mean(costs):.3f}, worst {max(costs):.2f} CPU s")
            began, scores, wrong = process_time(), {edit: [] for edit in MAIN_EDITS}, 0.0
            for edit, excerpt, soundprint in queries:
                findings = find_sound(library, soundprint)
                scores[edit].append(excerpt.score_among(findings, 0, offsets[excerpt.track]))
                wrong = max([wrong, *(found.score for found in findings if found.key)])
            print(f"an excerpt: {(process_time() - began) / len(queries):.3f} CPU s")
            began = process_time()
            wrong = max([wrong, *(found.score for found in find_sound(library, stranger))])
            cost = (process_time() - began) / (stranger.times[-1] / 60)
            print(f"a minute of other music: {cost:.3f} CPU s; best false score {wrong:.2f}")
            for edit, found in scores.items():
                print(f"{edit:28}", *(f"{np.mean(np.array(found) >= at):.2f}" for at in (0.7, 0.9)))
        began = process_time()
        with library:
            store.delete(library, 1)
        print(f"removing a reference: {process_time() - began:.2f} CPU s")


def measure_unrelated(folder: Path) -> None:
    paths = sorted(path for path in folder.iterdir() if path.is_file())
    soundprints = [listen(read(path)) for path in paths]
    print(f"{len(paths)} files, {sum(p.times.max(initial=0) for p in soundprints) / 3600:.1f} h")
    connection = library_of(soundprints)
    for key, soundprint in enumerate(soundprints):
        best = {found.key: found for found in reversed(find_sound(connection, soundprint))}
        for found in (found for found in best.values() if found.key != key):
            length = found.segment.query_span.length
            print(f"{found.score:.2f} {paths[key].name} {paths[found.key].name} {length:.1f} s")


if __name__ == "__main__":
    measures = {
        "edits": measure_edits,
        "baseline": measure_baseline,
        "scale": measure_scale,
        "unrelated": measure_unrelated,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    measures[arguments.measure](arguments.folder)
