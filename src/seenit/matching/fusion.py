"""Weigh one reference's sound findings together with its pictures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seenit.fingerprint import Descriptors
from seenit.matching.align import Line
from seenit.matching.decide import in_step
from seenit.matching.finding import Finding
from seenit.matching.matrix import similarity_matrix
from seenit.matching.scores import UNPROVEN
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.types import Evidence, Reference, Segment, Span

SHORTEST_SOUND = 2.0
FAINT_LIKENESS = 0.15
"""Mean similarity along the sound's line. Unrelated pictures give next to nothing."""
IN_TIME = 0.04
BOTH: tuple[Evidence, ...] = ("picture", "sound")


def outside_ignored(finding: Finding, reference: Reference) -> Iterator[Finding]:
    """The parts of a sound finding that the reference's owner wants matched."""
    segment = finding.segment
    line, start = Line(segment.query_start, segment.ref_start, segment.speed), segment.ref_start
    cuts = sorted(span for span in reference.ignored if span.overlap(segment.ref_span) > 0)
    if not cuts:
        yield finding
        return
    for cut in [*cuts, Span(segment.ref_end, segment.ref_end)]:
        if cut.start - start >= SHORTEST_SOUND:
            part = line.segment(
                Span(line.to_query(start), line.to_query(cut.start)), reference.duration
            )
            yield replace(finding, segment=replace(part, evidence=segment.evidence))
        start = max(start, cut.end)


def _pictures_follow(segment: Segment, query: Descriptors, ref: Descriptors) -> bool:
    """Whether the pictures are at least faintly alike at the moments that the sound pairs up."""
    during = (segment.query_start <= query.times) & (query.times <= segment.query_end)
    matrix = similarity_matrix(query[during], ref)
    if min(matrix.values.shape) < 3:
        return False
    expected = segment.ref_start + (matrix.query_times - segment.query_start) * segment.speed
    cells = np.abs(expected[:, None] - matrix.ref_times).argmin(1)
    on_line = np.median(matrix.values[np.arange(len(cells)), cells])
    # Two title cards are faintly alike too, but at every pair of moments.
    return bool(on_line > FAINT_LIKENESS and on_line > np.median(matrix.values) + IN_TIME)


def _confirms(sound: Finding, picture: Finding, refuted: bool) -> bool:
    heard, seen = sound.segment, picture.segment
    if min(picture.score, sound.score) < Policy.review:
        return False
    if picture.score > UNPROVEN:
        return in_step(heard, seen)
    covers = seen.query_span.overlap(heard.query_span) > heard.query_span.length / 2
    return covers and not refuted and (picture.static or in_step(heard, seen))


def _confirmed(picture: Finding, sound: Finding, reference: Reference) -> Finding:
    heard, seen = sound.segment, picture.segment
    # Sound keeps time more exactly than slow footage does.
    if not in_step(heard, seen) or abs(heard.speed - seen.speed) > 0.01:
        line = Line(heard.query_start, heard.ref_start, heard.speed)
        timed = line.segment(seen.query_span, reference.duration)
        seen = replace(timed, mirrored=seen.mirrored, region=seen.region)
    notes = (*(picture.notes if picture.score > UNPROVEN else ()), "the sound agrees")
    return Finding(sound.key, replace(seen, evidence=BOTH), max(picture.score, sound.score), notes)


def fuse(
    pictures: list[Finding],
    sounds: list[Finding],
    reference: Reference,
    query: Descriptors,
    store: Store,
) -> list[Finding]:
    """Sound confirms pictures that keep time with it. Alone, it can't accuse a video."""
    evidence = store.collection(reference.collection).evidence
    if reference.kind == "sound" or "picture" not in evidence:
        return sounds
    fused = list(pictures)
    for sound in sounds:
        heard = sound.segment
        during = [
            each for each in pictures if each.segment.query_span.overlap(heard.query_span) > 0
        ]
        refuted = any(each.lookalike for each in during)
        confirmed = [
            _confirmed(each, sound, reference)
            for each in during
            if reference.has_previews and _confirms(sound, each, refuted)
        ]
        fused += confirmed
        judged = confirmed or refuted
        if not judged and _pictures_follow(
            heard, query, store.descriptors(sound.key, heard.ref_span)
        ):
            note = "the sound matches, and what is left of the picture keeps time with it"
            fused.append(replace(sound, segment=replace(heard, evidence=BOTH), notes=(note,)))
        else:
            note = "the sound is the same, but no picture confirms it"
            fused.append(replace(sound, score=min(sound.score, UNPROVEN), notes=(note,)))
    return fused
