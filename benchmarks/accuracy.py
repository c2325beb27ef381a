"""Measure seenit against its accuracy targets, on a media folder with a manifest.csv.

    python benchmarks/accuracy.py MEDIA test build/accuracy

Builds the set unless it is there, runs seenit and the shipped descriptor, and prints each target
beside its figure. `dev` is for tuning and `test` for reporting: they share no work and no scene,
and `test` has nothing that the shipped descriptor was trained on. `pairs` checks the real copies
in MEDIA/truth/copy_pairs.csv.
"""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from seenit import Library, Policy
from seenit.cli.output import progress, say, show, show_table
from seenit.edits.video import COMMON
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import SOUGHT, Benchmark
from seenit.evaluation.building.build import build
from seenit.evaluation.building.labels import Label
from seenit.evaluation.report import evaluate
from seenit.evaluation.running import Method, run
from seenit.evaluation.scoring import Figures, Scoring, Share
from seenit.evaluation.summary import tables
from seenit.tables import read_table
from seenit.workers import Workers

SEEDS = {"dev": 1, "test": 7}
TRAINED_IMAGES_KEPT = 0.06
"""They outnumber the rest, and would make the descriptor look better than it is."""

Row = tuple[str, str, str, str]


def lot(name: str) -> float:
    return hashlib.sha256(name.encode()).digest()[0] / 256


def copy_pairs(media: Path) -> list[tuple[str, str]]:
    path = media / "truth" / "copy_pairs.csv"
    return [(row["a"], row["b"]) for row in read_table(path, "a", "b")] if path.exists() else []


def chosen(media: Path, part: str) -> dict[Path, Label]:
    """The files of one set. Known copies are one group, and a group or a scene is never split."""
    rows = {row["path"]: row for row in read_table(media / "manifest.csv", "path", "group")}
    for first, second in copy_pairs(media):
        kept, merged = rows[first]["group"], rows[second]["group"]
        for row in (row for row in rows.values() if row["group"] == merged):
            row["group"] = kept
    scenes = {row["group"]: row["scene"] for row in rows.values() if row["scene"]}
    units = {path: scenes.get(row["group"], row["group"]) for path, row in rows.items()}
    trained = {units[path] for path, row in rows.items() if row["may_train"] == "1"}

    def part_of(path: str) -> str | None:
        if units[path] not in trained:
            return "dev" if lot(units[path]) < 0.5 else "test"
        is_plentiful = rows[path]["kind"] == "image" and not rows[path]["scene"]
        return None if is_plentiful and lot(units[path]) >= TRAINED_IMAGES_KEPT else "dev"

    return {
        media / path: Label(row["group"], row["scene"])
        for path, row in rows.items()
        if part_of(path) == part
    }


def at_least(what: str, target: float, figure: Share | float) -> Row:
    if isinstance(figure, Share):
        met = figure.count >= target * figure.of
        return what, f"{target:.0%}", str(figure), "met" if met else "MISSED"
    return what, f"{target:.3f}", f"{figure:.3f}", "met" if figure >= target else "MISSED"


def at_most(what: str, target: float, share: Share) -> Row:
    return (
        what,
        f"<= {target:.0%}",
        str(share),
        "MISSED" if share.count > target * share.of else "met",
    )


def uap(benchmark: Benchmark, method: Method, bench: Bench, tier: str) -> float:
    """Of one tier of images, with all the negatives."""
    images = benchmark.only(["image"])
    part = images.where(lambda query: query.role != "copy" or query.tier == tier)
    return Scoring(part, run(method, images, bench), None).figures(method.label).uap


def seenit_targets(
    benchmark: Benchmark, bench: Bench, by_kind: dict[str, Figures]
) -> Iterator[Row]:
    if clips := by_kind.get("clip"):
        part = benchmark.only(["clip"])
        scoring = Scoring(part, run(Method("seenit"), part, bench), Policy())
        common = scoring.copies(
            q for q in part.queries if q.tier == "easy" and q.edits[0] in COMMON
        )
        yield at_least("six common edits: found", 0.98, common.found)
        yield at_least("six common edits: all ends within 1 s", 0.95, common.placed)
        yield at_least("hard video edits: found", 0.98, clips.by_tier["hard"].found)
        yield at_least("held-out video edits: found", 0.90, clips.by_tier["held_out"].found)
        yield at_least("clips: flagged outright", 0.90, clips.copies.flagged)
        yield at_least("clips: all ends within 1 s", 0.90, clips.copies.placed)
        yield at_least("clips: uAP", 0.98, clips.uap)
        yield at_most("unrelated clips: to review", 0.02, clips.false_matches["unrelated"].reviewed)
    if "image" in by_kind:
        yield at_least(
            "hard image edits: uAP", 0.96, uap(benchmark, Method("seenit"), bench, "hard")
        )
    if stills := by_kind.get("still"):
        yield at_least("stills: right video", 0.98, stills.copies.first)
        yield at_least("stills: right moment", 0.92, stills.copies.placed)
    for kind, figures in by_kind.items():
        for role in sorted({"unrelated", "lookalike"} & figures.false_matches.keys()):
            yield at_most(f"{kind}, {role}: flagged", 0, figures.false_matches[role].flagged)


def descriptor_targets(benchmark: Benchmark, bench: Bench, rival: Path) -> Iterator[Row]:
    """Whole frames alone, each encoder at the better of with and without its bias."""
    for tier, error_share in ("hard", 0.5), ("held_out", 1.0):
        ours, theirs = (
            max(
                uap(benchmark, Method(name, file), bench, tier) for name in ("descriptor", "cosine")
            )
            for file in (None, rival.absolute())
        )
        what = f"descriptor, {tier} image edits: uAP ({rival.stem} {theirs:.3f})"
        yield at_least(what, 1 - (1 - theirs) * error_share, ours)


def check_pairs(media: Path, workers: Workers) -> None:
    """Each first file is registered alone: footage that many references share is no evidence."""
    copies = defaultdict(list)
    for first, second in copy_pairs(media):
        copies[first].append(media / second)
    found = []
    for first, seconds in copies.items():
        with Library.temporary(media / first, executor=workers, jobs=workers.count) as library:
            for result in library.check_all(seconds):
                found.append(bool(result.matches))
                if not result.matches:
                    show(f"missed: {first} in {Path(result.query).relative_to(media)}")
    show(f"real copy pairs found: {Share.among(found)}")


def measure(args: argparse.Namespace, bench: Bench) -> None:
    labels, kinds = chosen(args.media.resolve(), args.set), args.kinds.split(",")
    benchmark = build(labels, bench, args.seed or SEEDS[args.set], kinds=kinds).only(kinds)
    methods = [Method.parse(text) for text in args.methods.split(",") if text]
    figures = evaluate(benchmark, methods, bench)
    for header, rows in tables(figures):
        show_table(header, rows)
        show("")
    by_kind = {one.kind: one for one in figures if one.method == "seenit"}
    targets = list(seenit_targets(benchmark, bench, by_kind))
    if args.rival:
        targets += descriptor_targets(benchmark, bench, args.rival)
    show_table(["target", "wanted", "measured", ""], targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path)
    parser.add_argument("set", choices=[*SEEDS, "pairs"])
    parser.add_argument("out", type=Path, nargs="?", help="default: build/accuracy/SET")
    parser.add_argument("--methods", default="seenit,descriptor,cosine,phash")
    parser.add_argument("--kinds", default=",".join(SOUGHT))
    parser.add_argument("--rival", type=Path, help="an encoder to halve the error of: DINOv2-small")
    parser.add_argument("--seed", type=int, help="draws other queries from the same media")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    workers = Workers(args.jobs)
    try:
        if args.set == "pairs":
            check_pairs(args.media, workers)
        else:
            out = args.out or Path("build", "accuracy", args.set)
            measure(args, Bench(out.resolve(), workers, progress=progress, say=say))
    finally:
        workers.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
