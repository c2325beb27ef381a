"""The pure parts: which stretches and which files belong together."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seenit.fingerprint import Descriptors
from seenit.structure import earlier
from seenit.structure.blocks import find_blocks
from seenit.structure.duplicates import Link, Side, group_duplicates
from seenit.structure.echoes import find_echoes
from seenit.structure.ranking import Content, Looks, ranked
from seenit.structure.repeats import Rerun, group_airings
from seenit.structure.timeline import PAUSE, Timeline


def grouped(*reruns):
    groups = group_airings(Rerun(*each) for each in reruns)
    return [[(round(span.start), round(span.end)) for span in group] for group in groups]


@pytest.mark.parametrize(
    ("reruns", "expected"),
    [
        ([(100, 120, 100), (200, 220, 100)], [[(0, 20), (100, 120), (200, 220)]]),
        (
            [(100, 120, 100), (200, 210, 190)],
            [[(0, 10), (100, 110)], [(10, 20), (110, 120), (200, 210)]],
        ),
        ([(10, 30, 10)], [[(0, 10), (10, 20), (20, 30)]]),
        ([(100, 120, 100), (200, 218, 200)], [[(0, 20), (100, 120), (200, 218)]]),
        ([(100, 120, 100), (200, 203, 192)], [[(0, 20), (100, 120)]]),
        ([(100, 109, 100), (111, 120, 100)], [[(0, 20), (100, 120)]]),
    ],
    ids=["always neighbours", "once apart", "in a row", "cut off", "quoted", "in pieces"],
)
def test_airings_are_grouped(reruns, expected):
    assert grouped(*reruns) == expected


@given(st.lists(st.integers(0, 4), max_size=25), st.randoms(use_true_random=False))
def test_any_earlier_airing_leads_to_the_same_groups(order, dice):
    starts = list(accumulate((5 + spot + 7 for spot in order), initial=0))
    spans, reruns = {}, []
    for spot, start in zip(order, starts, strict=False):
        if spot in spans:
            offset = start - dice.choice(spans[spot])[0]
            reruns.append((start + dice.uniform(-0.2, 0.2), start + 5 + spot, offset))
        spans.setdefault(spot, []).append((start, start + 5 + spot))
    assert grouped(*reruns) == sorted(each for each in spans.values() if len(each) > 1)


def shots(seed, seconds, look=None, backdrop=None, drift=0.15):
    """Two descriptors a second, in shots of 3 s."""
    dice = np.random.default_rng(seed)
    firsts = dice.normal(size=(seconds // 3, 1, 128)) if backdrop is None else vector(backdrop)
    moving = dice.normal(0, drift, (seconds // 3, 6, 128)).cumsum(1)
    return (firsts + moving + (0 if look is None else 0.6 * vector(look))).reshape(-1, 128)


def vector(seed):
    return np.random.default_rng([seed, 1]).normal(size=128)


def timeline(*recordings):
    parts = []
    for pieces in recordings:
        vectors = np.concatenate(pieces).astype(np.float32)
        vectors += np.random.default_rng(0).normal(0, 0.03, vectors.shape)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        zeros = np.zeros(len(vectors))
        parts.append(
            Descriptors(np.arange(len(zeros)) / 2, zeros, zeros, zeros, vectors, zeros + 0.3)
        )
    return Timeline.of(parts, [len(each) / 2 for each in parts])


@pytest.mark.parametrize("exact_up_to", [10**6, 100])
def test_echoes_are_found_within_and_across_recordings(monkeypatch, exact_up_to):
    monkeypatch.setattr(earlier, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(earlier, "BLOCK", 16)
    spot = shots(1, 9)
    echoes = find_echoes(timeline([spot, shots(2, 90), spot], [shots(3, 30), spot]), 4)
    third = 108 + PAUSE + 30
    assert [(each.times[0], each.times[-1]) for each in echoes] == [
        (99, 107.5),
        (third, third + 8.5),
    ]
    assert echoes[0].offset == 99


def test_a_static_shot_a_loop_and_a_returning_set_are_no_echoes():
    static = shots(1, 300, backdrop=1, drift=0)
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    loop = np.tile(vector(2) + 0.6 * (np.cos(turn) * vector(3) + np.sin(turn) * vector(4)), (9, 1))
    takes = [shots(seed, 3 * seed, backdrop=5, drift=0.08) for seed in (2, 4, 6)]
    pieces = static, takes[0], loop, takes[1], shots(9, 9), takes[2]
    assert find_echoes(timeline(pieces), 4) == []


def test_blocks_are_programmes_and_a_break_does_not_end_one():
    pieces = shots(1, 90, 1), shots(2, 150, 2), shots(3, 30, 3), shots(4, 120, 2), shots(5, 60, 4)
    assert list(find_blocks(timeline(pieces), 450, 20) / 2) == [90, 390]
    assert not len(find_blocks(timeline([shots(1, 600, 1)]), 600, 20))


def content(id, pixels=100, kind="video", sound=True, intact=True, size=10):
    return Content(id, (id,), kind, size, 10, 10, 60, intact, Looks(pixels, True, sound))


def link(first, second, ours=1.0, theirs=1.0, area=1.0, score=0.99):
    return Link(Side(first, ours, area, 0, 1), Side(second, theirs, 1.0, 0, 1), score)


def summary(contents, *links):
    return [
        (
            "".join(each.files),
            *("".join(x.file for x in xs) for xs in (each.excerpts, each.possible)),
        )
        for each in group_duplicates(contents, links, 0.9)
    ]


def test_nothing_is_chained_through_a_compilation_a_collage_or_an_intro():
    files = [content(id) for id in "abc"]
    assert summary(files, link("c", "a", 0.5), link("c", "b", 0.5)) == [("c", "ab", "")]
    assert summary(files, link("c", "a", area=0.5), link("c", "b", area=0.5)) == [("c", "ab", "")]
    assert summary(files, link("a", "b", 0.2, 0.2), link("b", "c", 0.2, 0.2)) == []


def test_small_losses_do_not_add_up_to_another_video():
    files = [content(id, pixels) for id, pixels in zip("abc", (400, 200, 100), strict=True)]
    assert summary(files, link("a", "b"), link("b", "c"))[0][0] == "abc"
    assert summary(files, link("a", "b", 0.92, 0.92), link("b", "c", 0.92, 0.92))[0][0] == "ab"


def test_what_is_unproven_or_of_another_kind_is_no_duplicate():
    files = [content("a"), content("b"), content("c", kind="image")]
    assert summary(files, link("a", "b", score=0.8), link("c", "a")) == [("a", "c", "b")]


def test_other_sound_makes_no_copy_even_by_way_of_a_silent_one():
    files = [content("a", 400), content("b"), content("c", sound=False)]
    dub = replace(link("a", "b"), other_sound=True)
    assert summary(files, dub, link("a", "c"), link("b", "c")) == [("ac", "", "b")]


def test_a_video_is_no_excerpt_of_its_song():
    assert summary([content("a", kind="sound"), content("b")], link("a", "b", 0.2)) == []


def test_the_best_copy_comes_first_with_a_reason():
    files = [
        content("broken", 900, intact=False),
        content("mute", 900, sound=False),
        content("small", 100, size=99),
        content("squeezed", 410, size=20),
        content("best", 400, size=50),
    ]
    assert [(each.id, why) for each, why in ranked(files)][1:] == [
        ("squeezed", "a smaller file"),
        ("small", "fewer pixels"),
        ("mute", "no sound"),
        ("broken", "damaged"),
    ]
