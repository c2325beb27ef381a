from dataclasses import replace

import numpy as np
import pytest
from sound_kit import RATE, catalogue, cut, find, listen, music, stretches

from seenit.edits.sound import SOUND_EDITS, apply, speed_of
from seenit.matching.sound import find_sound
from seenit.soundprint import Soundprint

SONG, OTHER, STRANGER = music(1, 70), music(2, 36), music(3, 36)
TIMES = np.arange(20 * RATE) / RATE


def matches(connection, *pieces):
    """What a person would be shown."""
    return [found for found in find(connection, *pieces) if found.score >= 0.7]


def sine(pitch):
    return np.sin(2 * np.pi * pitch * TIMES)


def buzz(pitch):
    return sum(sine(pitch * n) / n for n in range(1, 3800 // pitch))


TONES = {
    "silence": 0 * TIMES,
    "test tone": sine(1000),
    "hum": buzz(50),
    "chord": sine(440) + sine(554) + sine(659),
    "beeps": sine(880) * (TIMES % 0.5 < 0.25),
    "alarm": buzz(700) * (TIMES % 0.2 < 0.1) * (TIMES % 1.3 < 0.8),
    "ringing": (sine(440) + sine(480)) * (TIMES % 3 < 1),
    "sweep": np.sin(2 * np.pi * 250 * np.exp(TIMES / 5)),
}


@pytest.fixture(scope="module")
def library():
    return catalogue(listen(SONG), listen(OTHER))


@pytest.mark.parametrize("edit", SOUND_EDITS)
def test_an_edited_excerpt_is_placed(library, edit):
    (found,) = matches(library, apply([edit], cut(SONG, 21.3, 29.3), RATE, seed=1))
    segment, speed = found.segment, speed_of([edit])
    assert found.key == 0 and segment.evidence == ("sound",)
    assert found.score >= (0.7 if edit == "loud_talk_over" else 0.9)
    assert segment.speed == pytest.approx(speed, abs=0.02)
    assert segment.ref_start == pytest.approx(21.3 + segment.query_start * speed, abs=0.1)
    assert segment.ref_span.length > 6


def test_a_change_of_pitch_is_named(library):
    (found,) = matches(library, apply(["pitch_1.1"], cut(SONG, 5, 13), RATE, seed=1))
    assert "the pitch is 10% higher" in found.notes


def test_the_same_composer_is_not_a_match(library):
    assert not any(matches(library, music(seed, 36)) for seed in range(3, 8))


def test_a_shared_backing_track_is_not_flagged():
    backing, tunes = cut(SONG, 0, 36), (OTHER * 1.5, STRANGER * 1.5)
    findings = find(catalogue(listen(backing + tunes[0])), backing + tunes[1])
    assert findings and all(found.score < 0.9 for found in findings)


def test_reordered_stretches_are_each_found(library):
    pieces = cut(SONG, 50, 60), cut(STRANGER, 0, 7), cut(SONG, 5, 17), cut(SONG, 30, 36)
    found = stretches(matches(library, *pieces, cut(OTHER, 11, 20)))
    truth = [(0, 0, 10, 50, 60), (0, 17, 29, 5, 17), (0, 29, 35, 30, 36), (1, 35, 44, 11, 20)]
    assert found == pytest.approx(np.array(truth), abs=0.8)


def test_a_long_copy_is_one_stretch_across_a_silence():
    song = np.concatenate([SONG, np.zeros(30 * RATE), OTHER, STRANGER])
    copy = apply(["speed_1.04", "pink_noise"], cut(song, 3, 170), RATE, seed=1)
    found = stretches(matches(catalogue(listen(song)), copy))
    assert found == pytest.approx(np.array([(0, 0, 167 / 1.04, 3, 170)]), abs=1)


@pytest.mark.parametrize("start", [121, 125, 129])
def test_an_excerpt_is_found_where_a_long_query_is_cut_up(library, start):
    filler = np.concatenate([music(seed, 36) for seed in range(3, 7)])
    found = stretches(matches(library, cut(filler, 0, start), cut(SONG, 9, 15), STRANGER))
    assert found == pytest.approx(np.array([(0, start, start + 6, 9, 15)]), abs=1)


def test_a_replaced_middle_is_left_out(library):
    found = stretches(matches(library, cut(SONG, 0, 20), cut(STRANGER, 0, 12), cut(SONG, 32, 50)))
    assert found == pytest.approx(np.array([(0, 0, 20, 0, 20), (0, 32, 50, 32, 50)]), abs=1)


def test_a_loop_gives_the_right_place_and_no_other():
    song = np.tile(cut(OTHER, 0, 4), 16) + 0.4 * cut(SONG, 0, 64)
    found = stretches(matches(catalogue(listen(song)), cut(song, 25, 45)))
    assert found == pytest.approx(np.array([(0, 0, 20, 25, 45)]), abs=0.8)


def test_a_whole_copy_of_an_exact_loop_is_one_stretch():
    song = np.tile(cut(OTHER, 0, 6), 20)
    found = stretches(matches(catalogue(listen(song)), song))
    assert found == pytest.approx(np.array([(0, 0, 120, 0, 120)]), abs=0.8)


def test_a_place_hours_into_a_reference_is_exact():
    peaks = listen(SONG)
    connection = catalogue(replace(peaks, times=peaks.times + 20 * 3600))
    (found,) = matches(connection, cut(SONG, 40, 48))
    assert found.segment.ref_start - found.segment.query_start == pytest.approx(72040, abs=0.02)


def test_every_reference_with_the_song_is_found():
    findings = find(catalogue(*[listen(OTHER)] * 40), cut(OTHER, 10, 18))
    assert sorted(found.key for found in findings) == list(range(40))


def test_any_track_matches_any_track_once():
    connection = catalogue(listen(STRANGER, SONG, SONG))
    query = listen(cut(OTHER, 0, 9), cut(SONG, 10, 19), cut(SONG, 10, 19))
    found = stretches(find_sound(connection, query))
    assert found == pytest.approx(np.array([(0, 0, 9, 10, 19)]), abs=0.6)


@pytest.mark.parametrize("edits", [[], ["aac_16k"]])
@pytest.mark.parametrize("name", TONES)
def test_a_tone_is_no_evidence_even_of_itself(name, edits):
    peaks = listen(apply(edits, 0.3 * TONES[name], RATE, seed=1))
    assert all(found.score < 0.5 for found in find_sound(catalogue(peaks), peaks))


def test_music_is_found_under_hum(library):
    assert find(library, cut(SONG, 0, 20) + 0.2 * buzz(50))[0].score >= 0.9


def test_nothing_is_found_in_nothing(library):
    assert find_sound(library, Soundprint.empty()) == find(catalogue(), SONG) == []
    assert find_sound(library, listen(SONG)[:3]) == []
