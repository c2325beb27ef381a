"""Check one file against a library: read, search, verify, decide."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from seenit.matching.decide import decide, overall
from seenit.matching.finding import Finding
from seenit.matching.fusion import fuse, outside_ignored
from seenit.matching.pictures import find_pictures
from seenit.matching.reading import Query, read_query
from seenit.matching.shared import discount_shared
from seenit.media.base import Media
from seenit.media.walking import sha256
from seenit.models.encoder import Encoder
from seenit.settings import Policy
from seenit.store.store import Store
from seenit.types import Match, Reference, Result, Segment


def _identical(reference: Reference, findings: list[Finding]) -> list[Finding]:
    """The very same bytes settle any doubt, wherever there is something to match on."""
    if reference.ignored:
        findings = [finding for finding in findings if finding.score >= Policy.review]
    else:
        evidence = tuple(sorted({kind for each in findings for kind in each.segment.evidence}))
        whole = Segment(0, reference.duration, 0, reference.duration, evidence=evidence)
        findings = [replace(findings[0], segment=whole)]
    return [replace(each, score=1.0, notes=("the files are identical",)) for each in findings]


def _heard(query: Query, store: Store) -> Iterator[Finding]:
    if not len(query.fingerprint.sound):
        return
    from seenit.matching.sound import find_sound  # A still needn't wait for this to load.

    for finding in find_sound(store.connection, query.fingerprint.sound):
        reference = store.by_key(finding.key)
        if reference and "sound" in store.collection(reference.collection).evidence:
            yield from outside_ignored(finding, reference)


def find_matches(path: Path, query: Query, store: Store, policy: Policy) -> list[Match]:
    findings = [*find_pictures(store, query), *_heard(query, store)]
    keys, duration = {finding.key for finding in findings}, query.fingerprint.duration
    references = {key: reference for key in keys if (reference := store.by_key(key))}
    by_reference = defaultdict(list)
    for finding in discount_shared(findings, store, references, query.fingerprint):
        by_reference[finding.key].append(finding)
    digest = cache(partial(sha256, path))
    matches = []
    for key, reference in references.items():
        pictures, sounds = (
            [each for each in by_reference[key] if kind in each.segment.evidence]
            for kind in ("picture", "sound")
        )
        fused = fuse(pictures, sounds, reference, query.fingerprint.descriptors, store)
        # Hashing a long file takes a while, so only where the answer could be yes.
        if abs(reference.duration - duration) < 0.01 and reference.sha256 == digest():
            fused = _identical(reference, fused) or fused
        matches.append(
            decide(fused, reference, policy.within(store.collection(reference.collection)))
        )
    return sorted(filter(None, matches), key=lambda match: (-match.score, match.id))


def _with_shot(match: Match, store: Store) -> Match:
    """A still's match, saying which shot of a video it is from."""
    reference = store.get(match.id)
    if reference.kind != "video" or match.verdict == "allow":
        return match
    from seenit.boundaries.previews import shot_around

    segment, previews = match.segments[0], partial(store.previews, store.key(match.id))
    shot = shot_around(previews, segment.ref_start, reference.duration)
    return replace(match, segments=(replace(segment, ref_shot=shot),))


def check_media(
    path: Path, media: Media, store: Store, encoder: Encoder, threads: int, policy: Policy
) -> Result:
    query = read_query(media, encoder, threads)
    matches = tuple(find_matches(path, query, store, policy))
    if media.kind == "image":
        matches = tuple(_with_shot(match, store) for match in matches)
    error = "; ".join(query.fingerprint.problems) or None
    verdict = overall(matches, read_in_full=not error)
    duration = round(query.fingerprint.duration, 3)
    return Result(str(path), "partial" if error else "ok", error, verdict, duration, matches)
