import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shots_kit import RATE, SIZE, black, flashed, mixed, ramp, save, take, wipe

from seenit import samples
from seenit.analyses.shots import find
from seenit.boundaries import detection
from seenit.boundaries.candidates import candidates, runs
from seenit.boundaries.changes import measure, thumbnail
from seenit.boundaries.clock import frame_rate
from seenit.boundaries.previews import shot_around
from seenit.boundaries.transitions import transitions
from seenit.fingerprint import Preview
from seenit.pixels import to_jpeg
from seenit.types import Span


def found(tmp_path, frames, name="video.mp4", **settings):
    return find(save(tmp_path / name, frames, **settings), 1)


def test_cuts_are_exact_and_shots_cover_the_video(edited):
    result = find(edited, 2)
    assert (result.status, result.frame_rate) == ("ok", RATE)
    assert [(s.start, s.end, s.transition, s.start_frame, s.end_frame) for s in result.shots] == [
        (0, 1.24, None, 0, 31),
        (1.24, 2.96, "cut", 31, 74),
        (2.96, 4.4, "cut", 74, 110),
    ]
    assert result.at(1.24) is result.shots[1]


@pytest.mark.parametrize("rate", [10, 30000 / 1001, 60, 120])
def test_cuts_are_exact_at_any_rate(tmp_path, three_takes, rate):
    result = found(tmp_path, three_takes, "video.mkv", rate=rate)
    assert result.frame_rate == pytest.approx(rate)
    assert [shot.start_frame for shot in result.shots] == [0, 31, 74]


@pytest.mark.parametrize("cut", [34, 35])
def test_a_cut_among_the_leading_frames_of_an_open_group(tmp_path, cut):
    options = {"codec": "mpeg2video", "g": "12", "bf": "2", "b": "1M", "sc_threshold": "1000000000"}
    result = found(tmp_path, take(1, cut) + take(2, 30), "video.ts", **options)
    assert [shot.start_frame for shot in result.shots] == [0, cut]


def test_dropped_frames_are_no_cuts_and_keep_the_clock(tmp_path, three_takes):
    numbers = [n for n in range(110) if n % 7 not in (1, 2, 5)]
    result = found(tmp_path, three_takes, numbers=numbers)
    assert [shot.start for shot in result.shots] == [0, 31 / RATE, 74 / RATE]


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("dissolve", lambda old, new: mixed(old, new, ramp(20))),
        ("wipe", lambda old, new: mixed(old, new, wipe(20))),
        ("fade", lambda a, b: mixed(mixed(a[:50], black(20), ramp(10)), b[10:], ramp(10))),
    ],
)
def test_gradual_transitions_have_their_kind_and_extent(tmp_path, kind, edit):
    _, shot = found(tmp_path, edit(take(4, 60), take(5, 60))).shots
    assert shot.transition == kind
    assert (shot.transition_start, shot.start, shot.transition_end) == pytest.approx(
        (1.6, 2.0, 2.4), abs=0.13
    )


def test_fading_in_and_out_makes_no_shot(tmp_path):
    frames = mixed(mixed(black(20), take(6, 90), ramp(15)), black(20), ramp(15))
    assert len(found(tmp_path, frames).shots) == 1


def test_flashes_and_fast_pans_are_no_cuts(tmp_path):
    frames = take(7, 90)
    for number in 20, 45, 46, 47:
        frames[number] = flashed(frames[number])
    assert len(found(tmp_path, frames).shots) == 1
    view = samples.picture(8, 3 * SIZE[0], SIZE[1])
    lefts = np.cumsum(1 + 30 * np.exp(-(((np.arange(70) - 35) / 5) ** 2))).astype(int)
    assert len(found(tmp_path, [view[:, x : x + SIZE[0]].copy() for x in lefts]).shots) == 1


def test_a_cut_within_one_scene(tmp_path):
    frames = take(9, 40, action=0, sway=0) + take(9, 40, action=1, sway=0)
    assert [shot.start_frame for shot in found(tmp_path, frames).shots] == [0, 40]


@pytest.mark.parametrize("frames", [take(1, 1), take(1, 2), black(30)])
def test_the_shortest_and_plainest_videos_are_one_shot(tmp_path, frames):
    (shot,) = found(tmp_path, frames).shots
    assert (shot.start_frame, shot.end_frame) == (0, len(frames))


def test_an_animation(tmp_path, three_takes):
    first, *rest = map(Image.fromarray, three_takes[16:46])
    first.save(tmp_path / "clip.webp", save_all=True, append_images=rest, duration=50, method=0)
    assert [shot.start for shot in find(tmp_path / "clip.webp", 1).shots] == [0, 0.75]


def test_the_size_of_a_piece_changes_nothing(edited, monkeypatch):
    whole = find(edited, 1)
    monkeypatch.setattr(detection, "FRAMES_A_PIECE", 2 * detection.CONTEXT + 5)
    assert find(edited, 1) == whole


def test_still_footage_has_no_candidates_and_a_cut_is_one(three_takes):
    small = np.stack([thumbnail(cv2.pyrDown(frame)) for frame in three_takes])
    assert not candidates(small[[0] * 50]).any()
    assert candidates(small)[[31, 74]].all()


@given(st.integers(1, 12), st.sampled_from([1, 2, 256]), st.integers(0, 9))
def test_measures_are_finite(count, levels, seed):
    frames = np.random.default_rng(seed).integers(levels, size=(count, 32, 48, 3))
    assert np.isfinite(measure((frames * (255 // max(1, levels - 1))).astype(np.uint8))).all()


@given(st.lists(st.booleans(), max_size=30), st.integers(0, 3))
def test_runs_cover_the_mask_and_bridge_only_short_gaps(mask, bridge):
    found = runs(np.array(mask, bool), bridge)
    assert all(mask[start] and mask[stop - 1] for start, stop in found)
    assert sum(sum(mask[start:stop]) for start, stop in found) == sum(mask)
    assert (found[1:, 0] - found[:-1, 1] > bridge).all()


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(1, 7)), min_size=1))
def test_transitions_are_in_order_whatever_the_network_says(stretches):
    classes, blank, lengths = map(np.array, zip(*stretches, strict=True))
    chances = np.eye(5)[classes.repeat(lengths)]
    times = np.arange(len(chances)) / RATE
    changes = transitions(chances, times, blank.repeat(lengths), chances[:, 1:].sum(1))
    assert all(0 < c.middle < len(chances) and c.start <= c.middle <= c.stop for c in changes)
    assert all(a.stop <= b.start and a.middle < b.middle for a, b in itertools.pairwise(changes))


@pytest.mark.parametrize("rate", [12.5, 24000 / 1001, 24, 25, 60000 / 1001, 60])
def test_the_rate_survives_times_in_milliseconds(rate):
    assert frame_rate((np.arange(400) / rate).round(3)) == pytest.approx(rate)


def test_the_shot_around_a_moment_from_previews():
    frames = (take(1, 24) + take(2, 240) + take(3, 36))[::6]
    previews = [Preview(n / 2, 0, to_jpeg(frame, 50)) for n, frame in enumerate(frames)]

    def load(span):
        return [preview for preview in previews if span.start <= preview.time <= span.end]

    around = [shot_around(load, time, 25) for time in (0, 2, 21.5, 24)]
    assert around == [Span(0, 2), Span(2, 22), Span(2, 22), Span(22, 25)]
    assert shot_around(lambda span: [], 3, 25) is None
