from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from seenit import Collection, Policy, Reference, Segment, Span
from seenit.matching.decide import decide, overall
from seenit.matching.finding import Finding
from seenit.matching.fusion import outside_ignored
from seenit.types import VERDICTS

FILM = Reference("film.mp4", "id", "", "video", 100, 640, 360, "default", None, "", True)


def found(start, end, offset, score=0.95):
    return Finding(1, Segment(start, end, start + offset, end + offset), score)


def test_pieces_on_one_line_are_joined_and_others_kept_apart():
    match = decide([found(0, 4, 10), found(5, 9, 10), found(9, 12, 50)], FILM, Policy())
    assert [segment.query_span for segment in match.segments] == [Span(0, 9), Span(9, 12)]
    assert match.reasons[0] == "12.0 s of picture match, in 2 pieces"


def test_weak_matches_are_listed_only_on_request():
    assert decide([found(0, 4, 0, 0.5)], FILM, Policy()) is None
    assert decide([found(0, 4, 0, 0.5)], FILM, Policy(min_score=0.4)).verdict == "allow"


def test_a_high_least_score_hides_no_verdict():
    assert decide([found(0, 4, 0, 0.8)], FILM, Policy(min_score=0.99)).verdict == "review"


def test_a_file_not_read_in_full_is_never_allowed():
    assert (overall([], read_in_full=True), overall([], read_in_full=False)) == ("allow", "review")


def test_ignored_stretches_are_cut_out_of_sound():
    marked = replace(FILM, ignored=(Span(0, 11), Span(15, 20)))
    parts = outside_ignored(found(0, 20, 10), marked)
    assert [part.segment.query_span for part in parts] == [Span(1, 5), Span(10, 20)]


@given(st.floats(0, 1), st.floats(0, 1), st.none() | st.floats(0.01, 1))
def test_a_higher_score_never_gets_a_milder_verdict(first, second, flag):
    policy = Policy().within(Collection("any", flag))
    low, high = (VERDICTS.index(policy.verdict(score)) for score in sorted([first, second]))
    assert low <= high
