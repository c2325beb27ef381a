"""Made-up music, and a catalogue to keep it in."""

import sqlite3
from functools import cache

import numpy as np

from seenit.matching.sound import find_sound
from seenit.media.base import SOUND_RATE as RATE
from seenit.media.base import Sound
from seenit.sound.listener import Listener
from seenit.store import sound as store


@cache
def music(seed, seconds):
    """Three plucked voices on one scale and one beat, so that every seed is the same composer."""
    dice = np.random.default_rng(seed)
    samples, times = np.zeros((seconds + 1) * RATE, np.float32), np.arange(RATE // 2) / RATE
    for beat in range(seconds * 4):
        for lowest in (110, 262, 587):
            if dice.random() < 0.6:
                pitch = lowest * 2 ** (dice.choice([0, 2, 3, 5, 7, 9, 10, 12]) / 12)
                note = _pluck(pitch) * dice.uniform(0.04, 0.12)
                samples[beat * RATE // 4 :][: len(times)] += note
    return samples[: seconds * RATE]


@cache
def _pluck(pitch):
    times = np.arange(RATE // 2) / RATE
    partials = sum(np.sin(2 * np.pi * pitch * n * times) / n for n in (1, 2, 3))
    return partials * np.exp(-9 * times) * np.minimum(times * 200, 1)


def cut(samples, start, end):
    return samples[round(start * RATE) : round(end * RATE)]


def listen(*tracks):
    listener = Listener()
    for track, samples in enumerate(tracks):
        listener.hear(Sound(0.0, samples.astype(np.float32), track))
    return listener.finish()


def catalogue(*soundprints, path=":memory:"):
    connection = sqlite3.connect(path)
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;"
        "CREATE TABLE IF NOT EXISTS refs (key INTEGER PRIMARY KEY);" + store.SCHEMA
    )
    for key, soundprint in enumerate(soundprints):
        add(connection, key, soundprint)
    return connection


def add(connection, key, soundprint):
    with connection:
        connection.execute("INSERT INTO refs VALUES (?)", (key,))
        store.insert(connection, key, soundprint)


def remove(connection, key):
    with connection:
        store.delete(connection, key)
        connection.execute("DELETE FROM refs WHERE key = ?", (key,))


def find(connection, *pieces):
    return find_sound(connection, listen(np.concatenate(pieces)))


def stretches(findings):
    """Each finding's key and its four times, in the query's order."""
    rows = [
        (f.key, f.segment.query_start, f.segment.query_end, f.segment.ref_start, f.segment.ref_end)
        for f in findings
    ]
    return np.array(sorted(rows, key=lambda row: row[1]))


def same(one, other):
    return all(map(np.array_equal, vars(one).values(), vars(other).values()))
