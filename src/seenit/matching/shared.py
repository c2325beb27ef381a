"""A stretch that several different works share, such as an intro, accuses none of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from seenit.fingerprint import Fingerprint
from seenit.matching.finding import Finding
from seenit.matching.scores import NO_EVIDENCE, UNPROVEN
from seenit.pixels import overlap
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.types import Reference, Span

MOSTLY = 0.7
SAME_PICTURE = 0.3
"""The strength at which two references' descriptors show the same thing."""
MOMENTS = 64
MANY = 3
LONGEST_INTRO = 120


def _same_work(
    store: Store, first: Finding, second: Finding, references: dict[int, Reference]
) -> bool:
    """Whether two references go on alike beyond what they share, as two encodings of a film do."""
    first, second = sorted([first, second], key=lambda finding: finding.segment.ref_span.length)
    offset = second.segment.ref_start - second.segment.query_start
    offset -= first.segment.ref_start - first.segment.query_start
    shared = first.segment.ref_span
    both = Span(
        max(0, -offset),
        min(references[first.key].duration, references[second.key].duration - offset),
    )
    around = Span(max(both.start, shared.start - 90), min(both.end, shared.end + 90))
    ours = store.descriptors(first.key, around)
    ours = ours[(ours.times < shared.start - 1) | (ours.times > shared.end + 1)]
    theirs = store.descriptors(second.key, Span(around.start + offset - 5, around.end + offset + 5))
    if not len(ours) or not len(theirs):
        return True
    ours = ours[:: 1 + len(ours) // MOMENTS]
    strengths = (ours.vectors @ theirs.vectors.T).max(1) - ours.bias
    return bool(np.mean(strengths > SAME_PICTURE) > 0.5)


def _count_works(findings: list[Finding], same: Callable[[Finding, Finding], bool]) -> int:
    works: list[Finding] = []
    for finding in findings:
        if not any(finding.key == work.key or same(work, finding) for work in works):
            works.append(finding)
            if len(works) == MANY:
                break
    return len(works)


def discount_shared(
    findings: list[Finding], store: Store, references: dict[int, Reference], query: Fingerprint
) -> list[Finding]:
    """The more works share a stretch, and the less of the upload it is, the less it counts.

    A reference that is little else, such as the intro itself, is still matched.
    """
    same = cache(lambda first, second: _same_work(store, first, second, references))
    moments = np.unique(query.descriptors.times) if len(query.descriptors) else query.sound.times
    found = [finding for finding in findings if finding.score >= Policy.review]

    def weighed(finding: Finding) -> Finding:
        span = finding.segment.query_span
        sharing = [
            other
            for other in found
            if span.length * other.segment.speed < MOSTLY * references[other.key].duration
            and (other.track, other.segment.evidence) == (finding.track, finding.segment.evidence)
            # A lookalike of a proven copy shares nothing with it.
            and other.score >= min(finding.score, Policy.flag) - 0.06
            and other.segment.query_span.overlap(span) > MOSTLY * span.length
            # The panels of a collage are shown at one time, but share nothing.
            and overlap(other.segment.region, finding.segment.region) > 0.2
        ]
        if finding not in sharing:
            return finding
        others = _count_works([finding, *sharing], same) - 1
        # Black and silence have no moments, so padding an upload with them hides nothing.
        share = np.mean((span.start <= moments) & (moments <= span.end))
        doubt = others - bool(share >= MOSTLY)
        if doubt < 1:
            return finding
        note = "other references share this stretch, as they would an intro or stock footage"
        most = UNPROVEN if doubt == 1 or span.length > LONGEST_INTRO else NO_EVIDENCE
        return replace(finding, score=min(finding.score, most), notes=(note,))

    return [weighed(finding) for finding in findings]
