import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sound_kit import RATE, cut, listen, music, same

from seenit.media.base import Sound
from seenit.sound.listener import Listener
from seenit.soundprint import hertz


def heard(*sounds):
    listener = Listener()
    for sound in sounds:
        listener.hear(sound)
    return listener.finish()


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.lists(st.integers(0, 36 * RATE), max_size=30))
def test_the_print_is_the_same_however_the_sound_is_cut_up(cuts):
    samples, starts = music(1, 36), [0, *sorted(cuts)]
    pieces = np.split(samples, starts[1:])
    sounds = (Sound(round(at / RATE, 2), piece) for at, piece in zip(starts, pieces, strict=True))
    assert same(heard(*sounds), listen(samples))


def test_a_peak_is_where_the_note_is():
    times = np.arange(4 * RATE) / RATE
    chord = sum(np.sin(2 * np.pi * pitch * times) for pitch in (440, 1234))
    peaks = listen(0.1 * chord * np.exp(-(((times - 1.7) / 0.05) ** 2)))
    assert peaks.times == pytest.approx([1.7, 1.7], abs=0.01)
    assert hertz(peaks.pitches) == pytest.approx([440, 1234], rel=0.002)


@pytest.mark.parametrize("resumes", [6, 100_000])
def test_a_gap_keeps_later_sound_in_its_place(resumes):
    piece = cut(music(1, 36), 0, 5)
    peaks = heard(Sound(0, piece), Sound(resumes, piece))
    assert not len(peaks.between(5.2, resumes - 0.2))
    assert len(peaks.between(resumes, resumes + 5)) > 50


def test_interleaved_tracks_stay_apart():
    tracks = music(1, 36), music(2, 36)
    sounds = (Sound(at, cut(tracks[n], at, at + 1), n) for at in range(36) for n in (1, 0))
    assert same(heard(*sounds), listen(*tracks))


def test_sound_that_goes_back_in_time_gives_an_ordered_print():
    piece = cut(music(1, 36), 0, 5)
    times = heard(Sound(3, piece), Sound(-1, piece)).times
    assert times[0] >= 0 and (np.diff(times) >= 0).all() and times[-1] > 7


@pytest.mark.parametrize("samples", [[], [0.5], [0.0] * RATE, [np.nan] * RATE])
def test_nothing_to_hear_gives_an_empty_print(samples):
    assert len(listen(np.array(samples))) == len(heard()) == 0


def test_wild_samples_spoil_only_their_own_moment():
    samples = music(1, 36).copy()
    samples[RATE : RATE + 3] = np.inf, np.nan, -3e38
    assert same(listen(samples).between(5, 36), listen(music(1, 36)).between(5, 36))


def test_samples_are_not_kept():
    listener = Listener()
    tracemalloc.start()
    for start in range(0, 360, 36):
        listener.hear(Sound(start, music(1, 36).copy()))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3 * music(1, 36).nbytes
