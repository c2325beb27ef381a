"""From verified pairs of files to groups of whole duplicates, with their excerpts apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from seenit.structure.ranking import Content, ranked
from seenit.structure.results import Copy, Duplicates, Related

WHOLE_TIME = 0.9
"""A copy may have lost or gained a little at its ends, such as a logo."""
WHOLE_AREA = 0.55
"""A light crop is still a copy. One half of a side-by-side is not."""
IDENTICAL = "the same bytes"


@dataclass(frozen=True)
class Side:
    """How much of one file another shows."""

    id: str
    time: float
    area: float
    start: float
    end: float

    @property
    def whole(self) -> bool:
        return self.time >= WHOLE_TIME and self.area >= WHOLE_AREA


@dataclass(frozen=True)
class Link:
    ours: Side
    theirs: Side
    score: float
    other_sound: bool = False
    """Deleting a dub, or the original of a clip that was set to music, would lose its sound."""

    @property
    def reversed(self) -> "Link":
        return replace(self, ours=self.theirs, theirs=self.ours)


Graph = dict[str, list[Link]]


def _reached(start: str, copies: Graph, taken: set[str], strict: Graph | None = None) -> list[str]:
    """The copies of a file, and theirs.

    With all links as `strict`, what each step loses adds up, and a silent copy doesn't join two
    files whose sound differs.
    """
    kept = {start: (1.0, 1.0)}
    queue = [start]
    for id in queue:
        for link in copies[id]:
            time = kept[id][0] * min(link.ours.time, link.theirs.time)
            area = kept[id][1] * min(link.ours.area, link.theirs.area)
            other, near = link.theirs.id, time >= WHOLE_TIME and area >= WHOLE_AREA
            if other in kept or other in taken:
                continue
            if strict is None or (
                near
                and not any(each.other_sound and each.theirs.id in kept for each in strict[other])
            ):
                kept[other] = time, area
                queue.append(other)
    return queue


def _families(
    contents: dict[str, Content], graph: Graph, copies: Graph
) -> list[list[tuple[Content, str]]]:
    """Each grows from its best file, so every member is a whole copy of the one that is kept."""
    families = []
    taken: set[str] = set()
    for id in contents:
        while id not in taken:
            around = sorted(_reached(id, copies, taken))
            best, _ = ranked([contents[each] for each in around])[0]
            members = _reached(best.id, copies, taken, strict=graph)
            taken.update(members)
            order = ranked([contents[each] for each in members])
            families.append(order)
    return families


def _copies(family: list[tuple[Content, str]]) -> list[Copy]:
    copies = []
    for content, note in family:
        facts = content.kind, content.size, content.width, content.height
        oldest = f"it is the oldest of those with {IDENTICAL}" if len(content.files) > 1 else ""
        for number, file in enumerate(content.files):
            words = IDENTICAL if number and content is family[0][0] else note or oldest
            copies.append(Copy(file, content.id, *facts, round(content.duration, 3), words))
    return copies


def group_duplicates(
    contents: Sequence[Content], links: Iterable[Link], proven: float
) -> list[Duplicates]:
    """The groups with the most space to be had first. Copies need a score of `proven`."""
    by_id = {content.id: content for content in contents}
    graph: Graph = defaultdict(list)
    copies: Graph = defaultdict(list)

    def alike(link: Link) -> bool:
        ours, theirs = by_id[link.ours.id], by_id[link.theirs.id]
        return link.ours.whole and link.theirs.whole and ours.kind == theirs.kind

    def holds(link: Link) -> bool:
        """A video holds its soundtrack, or the one image that it shows. No song holds a video."""
        lesser = by_id[link.theirs.id].kind != "video"
        larger = not link.ours.whole and by_id[link.ours.id].kind != "sound"
        return link.theirs.whole and not alike(link) and (lesser or larger)

    for found in links:
        if found.ours.id in by_id and found.theirs.id in by_id:
            for link in found, found.reversed:
                graph[link.ours.id].append(link)
                if alike(link) and link.score >= proven and not link.other_sound:
                    copies[link.ours.id].append(link)
    families = _families(by_id, graph, copies)
    numbers = {each.id: number for number, family in enumerate(families) for each, _ in family}
    groups = []
    for number, family in enumerate(families):
        excerpts: dict[int, Related] = {}
        possible: dict[int, Related] = {}
        for content, _ in family:
            for link in graph[content.id]:
                other = numbers[link.theirs.id]
                best, _ = families[other][0]
                facts = link.ours.start, link.ours.end, link.score, link.other_sound
                related = Related(best.files[0], best.id, content.files[0], *facts)
                if other != number and holds(link):
                    excerpts.setdefault(other, related)
                elif other > number and alike(link):
                    possible.setdefault(other, related)
        members = _copies(family)
        if len(members) > 1 or excerpts or possible:
            groups.append(
                Duplicates(
                    tuple(copy.file for copy in members),
                    members[0].note,
                    sum(copy.size for copy in members[1:]),
                    tuple(members),
                    tuple(sorted(excerpts.values(), key=lambda each: (each.start, each.file))),
                    tuple(each for other, each in possible.items() if other not in excerpts),
                )
            )
    return sorted(groups, key=lambda group: (-group.reclaimable, group.files))
