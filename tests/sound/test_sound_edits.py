import numpy as np
import pytest
from sound_kit import RATE, cut, music

from seenit.edits.sound import SOUND_EDITS, apply, speed_of

SAMPLES = cut(music(1, 36), 0, 4)


@pytest.mark.parametrize("name", SOUND_EDITS)
def test_an_edit_is_seeded_and_as_long_as_its_speed_says(name):
    edited = apply([name], SAMPLES, RATE, seed=3)
    assert edited.dtype == np.float32 and np.abs(edited).max() <= 1
    assert np.array_equal(edited, apply([name], SAMPLES, RATE, seed=3))
    assert not np.array_equal(edited, SAMPLES)
    assert len(edited) == pytest.approx(len(SAMPLES) / speed_of([name]), rel=0.02)


@pytest.mark.parametrize("name", ["white_noise", "pink_noise", "talk_over"])
def test_what_is_added_is_as_loud_as_the_sound(name):
    added = apply([name], SAMPLES / 4, RATE, seed=3) - SAMPLES / 4
    assert added.std() == pytest.approx(SAMPLES.std() / 4, rel=0.01)


@pytest.mark.parametrize("rate", [8000, 44100])
@pytest.mark.parametrize(
    ("name", "pitch"),
    [("speed_1.1", 550), ("tempo_1.1", 500), ("pitch_0.9", 450), ("mp3_16k", 500)],
)
def test_pitch_changes_only_when_it_should(name, pitch, rate):
    edited = apply([name], 0.3 * np.sin(2 * np.pi * 500 * np.arange(rate) / rate), rate, seed=3)
    assert np.abs(np.fft.rfft(edited, rate)).argmax() == pytest.approx(pitch, abs=2)
