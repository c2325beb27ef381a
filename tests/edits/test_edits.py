"""The picture edits and the ways in which they are drawn."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seenit import samples
from seenit.edits import video
from seenit.edits.attacks import ATTACKS
from seenit.edits.catalogue import EDITS, HARD, HELD_OUT, LAYOUTS, TIERS, apply, draw

PICTURE, SECOND, *OTHERS = (samples.picture(seed, 160, 90) for seed in range(4))


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_seeded_changes_the_picture_and_leaves_its_input(name):
    before = PICTURE.copy()
    edited = apply([name], before, 3, OTHERS)
    assert np.array_equal(before, PICTURE)
    assert edited.dtype == np.uint8 and edited.shape[2] == 3
    assert not np.array_equal(edited, PICTURE)
    assert np.array_equal(edited, apply([name], PICTURE, 3, OTHERS))
    # A video's frames must all come out at one size.
    assert apply([name], SECOND, 3, OTHERS, time=2.5).shape == edited.shape


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(8, 200), st.integers(8, 200), st.integers(0, 10**6))
def test_stacked_edits_take_any_shape(width, height, seed):
    picture = np.ascontiguousarray(np.resize(PICTURE, (height, width, 3)))
    names = draw("hardest", Random(seed)) + Random(seed).sample(list(EDITS), 1)
    assert min(apply(names, picture, seed, OTHERS).shape[:2]) >= 1


@pytest.mark.parametrize("tier", TIERS)
def test_a_tier_stacks_its_count_and_never_a_held_out_edit(tier):
    for seed in range(200):
        names = set(draw(tier, Random(seed)))
        assert len(names & HARD.keys()) == TIERS[tier]
        assert len(names & LAYOUTS.keys()) <= 1
        assert not names & HELD_OUT.keys()


def test_attacks_stack_known_transformations():
    assert len(ATTACKS) == 10 and {name for names in ATTACKS.values() for name in names} <= set(
        EDITS
    )


def test_clips_meet_held_out_edits_in_their_own_tier_only():
    drawn = {
        tier: {name for turn in range(200) for name in video.draw_clip(tier, turn, Random(turn))}
        for tier in video.LEADS
    }
    assert drawn["held_out"] == set(HELD_OUT)
    assert not (drawn["easy"] | drawn["hard"]) & set(HELD_OUT)
    timeline = {"reencode", "reorder", "compilation", "inside_footage", "low_frame_rate"}
    assert (drawn["easy"] | drawn["hard"]) - set(EDITS) == timeline | set(video.SPEEDS)


@pytest.mark.parametrize(
    ("names", "mirrored"),
    [(["text"], False), (["VT1"], True), (["mirror", "VT1"], False), (["upside_down"], None)],
)
def test_mirroring(names, mirrored):
    assert video.is_mirrored(names) is mirrored


def test_a_frame_stays_on_screen_until_the_next():
    frames = [(0.0, "a"), (1.0, "b"), (1.1, "c"), (3.0, "d")]
    assert "".join(video.shown_at(frames, [0, 0.9, 1.2, 2.9, 3, 9])) == "aaccdd"
    assert not list(video.shown_at([], [0]))
