"""From the findings for one reference to a match, with its reasons in plain words."""

from collections.abc import Sequence
from dataclasses import replace

from seenit.matching.finding import Finding
from seenit.pixels import overlap
from seenit.settings import Policy
from seenit.types import VERDICTS, WHOLE, Match, Reference, Segment, Verdict

INSET_AREA = 0.45
JOIN_SECONDS = 2.0
BRIEF = 2.0
IN_STEP = 0.7
"""Seconds by which two findings may disagree about the reference's time and still be one."""


def in_step(first: Segment, second: Segment) -> bool:
    """Whether both lie on one line, judged where the second starts."""
    expected = first.ref_start + (second.query_start - first.query_start) * first.speed
    return abs(expected - second.ref_start) <= IN_STEP and abs(first.speed - second.speed) < 0.1


def _joined(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for a stretch that was traced in pieces."""
    joined: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.segment.query_start):
        new = finding.segment
        for index, earlier in enumerate(joined):
            old = earlier.segment
            if (
                old.evidence == new.evidence
                and old.mirrored == new.mirrored
                and new.query_start - old.query_end <= JOIN_SECONDS
                and (in_step(old, new) or old.ref_span == new.ref_span)
            ):
                last = max(old, new, key=lambda segment: segment.query_end)
                best = max(earlier, finding, key=lambda each: each.score)
                starts = {"query_start": old.query_start, "ref_start": old.ref_start}
                ends = {"query_end": last.query_end, "ref_end": last.ref_end}
                joined[index] = replace(best, segment=replace(best.segment, **starts, **ends))  # type: ignore[arg-type]
                break
        else:
            joined.append(finding)
    return joined


def _rank(finding: Finding) -> tuple[bool, bool, int, float]:
    """Of two accounts of one stretch, the one that is surer of more of it."""
    segment, score = finding.segment, finding.score
    weight = (segment.query_span.length + 1) * score**8
    return score >= Policy.flag, score >= Policy.review, len(segment.evidence), weight


def _distinct(findings: Sequence[Finding]) -> list[Finding]:
    """Best first, without those that explain the same part of the query less well."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=_rank, reverse=True):
        span = finding.segment.query_span
        if not any(
            set(finding.segment.evidence) <= set(other.segment.evidence)
            and other.segment.query_span.overlap(span) >= 0.6 * span.length
            for other in kept
        ):
            kept.append(finding)
    return kept


def _rounded(segment: Segment) -> Segment:
    names = "query_start", "query_end", "ref_start", "ref_end", "speed"
    return replace(segment, **{name: round(float(getattr(segment, name)), 3) for name in names})  # type: ignore[arg-type]


def _summary(segments: Sequence[Segment], reference: Reference) -> str:
    best, seconds, reached = segments[0], 0.0, 0.0
    for span in sorted(segment.query_span for segment in segments):
        seconds += max(0, span.end - max(span.start, reached))
        reached = max(reached, span.end)
    evidence = " and ".join(sorted({kind for segment in segments for kind in segment.evidence}))
    if reference.kind == "image":
        parts = [f"the image is shown for {seconds:.1f} s" if seconds else "the picture matches"]
    else:
        parts = [
            f"{seconds:.1f} s of {evidence} match" if seconds else "the picture matches a frame"
        ]
    if len(segments) > 1:
        parts.append(f"in {len(segments)} pieces")
    if best.mirrored:
        parts.append("mirrored")
    if abs(best.speed - 1) >= 0.02:
        parts.append(f"at {best.speed:.2f}x speed")
    if overlap(best.region, WHOLE) < INSET_AREA:
        parts.append("as an inset")
    return ", ".join(parts)


def decide(findings: Sequence[Finding], reference: Reference, policy: Policy) -> Match | None:
    """None if it is too weak to list."""
    score = round(max(finding.score for finding in findings), 4)
    if not policy.lists(score):
        return None
    chosen = [finding for finding in findings if finding.score >= min(score - 1e-4, policy.review)]
    # Of two proven traces along one line, the surer mustn't hide how far the other went.
    proven = _joined([finding for finding in chosen if finding.score >= policy.flag])
    chosen = proven + [finding for finding in chosen if finding.score < policy.flag]
    chosen = _distinct(_joined(_distinct(chosen)))
    if score >= policy.flag:
        # Beside a proven copy, a brief doubtful one is mostly the same scene at another moment.
        sure = [f for f in chosen if f.score >= policy.flag or f.segment.query_span.length > BRIEF]
        chosen = sure or chosen
    segments = tuple(_rounded(finding.segment) for finding in chosen)
    reasons = _summary(segments, reference), *chosen[0].notes
    if score < policy.review:
        reasons = reasons[1:] or reasons
    names = reference.reference, reference.id
    return Match(
        *names,
        score,
        policy.verdict(score),
        reasons,
        segments,
        reference.collection,
        reference.label,
    )


def overall(matches: Sequence[Match], read_in_full: bool) -> Verdict:
    least: Verdict = "allow" if read_in_full else "review"
    return max([least, *(match.verdict for match in matches)], key=VERDICTS.index)
