"""Figures from answers whose outcome can be counted by eye."""

from pathlib import Path

import pytest

from seenit.evaluation.benchmark import Benchmark, Pair, Query, Registered
from seenit.evaluation.failures import worst_failures
from seenit.evaluation.running import Answer
from seenit.evaluation.scoring import Scoring, Share
from seenit.settings import Policy


def scoring(policy, kind="clip"):
    roles = {"exact": "copy", "late": "copy", "weak": "copy", "lost": "copy"}
    roles |= {"twin": "lookalike", "other": "unrelated", "broken": "unrelated"}
    queries = tuple(
        Query(id, Path(id), kind, role, "hard" if id in ("weak", "lost") else "easy", ("mirror",))
        for id, role in roles.items()
    )
    truth = tuple(Pair(id, "a", 0, 5, 10, 15) for id, role in roles.items() if role == "copy")
    references = tuple(Registered(id, Path(id), "video") for id in "ab")
    pairs = [
        Pair("exact", "a", 0, 5, 10, 15, score=0.99),
        Pair("late", "a", 0, 5, 12, 17, score=0.95),
        Pair("weak", "a", 0, 5, 10, 15, score=0.75),
        Pair("weak", "b", 0, 5, 0, 5, score=0.8),
        Pair("twin", "a", 0, 5, 0, 5, score=0.92),
    ]
    answers = {id: Answer(id, tuple(pair for pair in pairs if pair.query == id)) for id in roles}
    answers["broken"] = Answer("broken", error="it is cut short")
    return Scoring(Benchmark(Path(), references, queries, truth), answers, policy)


def counts(*shares):
    return [(share.count, share.of) for share in shares]


def test_copies_are_counted_by_verdict_and_place():
    figures = scoring(Policy()).figures("m")
    copies = figures.copies
    assert counts(copies.found, copies.flagged) == [(3, 4), (2, 4)]
    assert counts(copies.first, copies.placed) == [(2, 4), (2, 4)]
    assert counts(figures.by_tier["hard"].found, figures.by_edit["mirror"].found) == [
        (1, 2),
        (3, 4),
    ]
    assert figures.uap == pytest.approx((1 + 1 + 3 / 5) / 4)
    assert figures.map == pytest.approx((1 + 1 + 1 / 2) / 4)


def test_a_still_is_placed_only_in_the_video_that_ranks_first():
    assert counts(scoring(Policy(), "still").figures("m").copies.placed) == [(1, 4)]


def test_false_matches_by_role_include_unreadable_files_and_wrong_references():
    figures = scoring(Policy()).figures("m")
    assert {r: counts(a.flagged, a.reviewed) for r, a in figures.false_matches.items()} == {
        "copy (wrong reference)": [(0, 4), (1, 4)],
        "lookalike": [(1, 1), (0, 1)],
        "unrelated": [(0, 2), (1, 2)],
    }
    assert figures.unreadable == 1


def test_a_threshold_row():
    row = scoring(Policy()).at(0.7)
    assert (row.precision, row.recall, row.accuracy, row.false_matches) == (3 / 5, 3 / 4, 5 / 8, 2)


def test_a_method_without_thresholds_gets_its_best_ones():
    generous = scoring(None)
    assert generous.at(generous.review).f1 == max(generous.at(t / 100).f1 for t in range(101))
    assert 0.92 < generous.flag <= 0.95


def test_failures_come_worst_first():
    assert [(one.sort, one.query.id) for one in worst_failures(scoring(Policy()))] == [
        ("False match", "twin"),
        ("False match", "weak"),
        ("Missed", "lost"),
        ("Misplaced", "late"),
    ]


def test_no_event_in_a_small_sample_leaves_a_wide_interval():
    share = Share.among([False] * 25)
    assert (share.low, share.high) == (0, pytest.approx(0.133, abs=1e-3))
