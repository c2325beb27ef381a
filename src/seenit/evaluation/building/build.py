"""Build a benchmark from files, or finish one that was stopped."""

import json
import shutil
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from seenit.errors import NotMediaError, SeenitError, UnreadableError
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import SOUGHT, Benchmark
from seenit.evaluation.building.casting import Cast, cast
from seenit.evaluation.building.labels import Label, one_of_each_group, scenes_of
from seenit.evaluation.building.planning import Planner
from seenit.evaluation.building.recipes import Recipe
from seenit.evaluation.building.rendering import render
from seenit.evaluation.building.survey import Source, survey
from seenit.evaluation.building.twins import distinct
from seenit.evaluation.caching import digest, stamp

REFERENCES = 250
"""Of each kind, at size 1."""
FILES_OF_A_KIND = 4 * REFERENCES
SECONDS_OF_A_KIND = 20 * 3600
"""A larger folder is sampled, so that a build's cost follows its size setting."""


def build(
    labels: Mapping[Path, Label],
    bench: Bench,
    seed: int = 0,
    size: float = 1.0,
    kinds: Collection[str] = tuple(SOUGHT),
) -> Benchmark:
    """Make queries of these kinds from the labelled files, in the bench's folder."""
    if not 0 < size <= 100:
        raise SeenitError(f"the size must be above 0 and at most 100, not {size}")
    state = bench.folder / "build.json"
    inputs = digest(seed, float(size), [(stamp(path), labels[path]) for path in sorted(labels)])
    before = json.loads(state.read_bytes()) if state.exists() else {"inputs": inputs, "kinds": []}
    # Files keep their names from one build to the next, so two builds can't share a folder.
    if before["inputs"] != inputs and (bench.folder / "queries").exists():
        raise SeenitError(
            f"{bench.folder} holds a benchmark of other files, or with another seed or size: "
            "delete it, or choose another folder with --out"
        )
    if set(kinds) <= set(before["kinds"]):
        return Benchmark.load(bench.folder)
    state.write_text(json.dumps({"inputs": inputs, "kinds": before["kinds"]}))

    kinds = sorted({*kinds, *before["kinds"]})
    sources = _survey(labels, bench, seed, size)
    with bench.progress("Looking for duplicates") as advance:
        job = bench.workers.watch(advance, _cast_all, sources, labels, seed, size)
        casts, left_out = job.result()
    if left_out:
        bench.say(f"left out {left_out} files that repeat another or are flat or silent")
    planner = Planner(bench.folder, casts, seed)
    benchmark = planner.plan(kinds, size)
    if not benchmark.truth:
        raise SeenitError(
            "there is nothing to make such queries from: a benchmark needs images, or videos or "
            "sound files of 2 s or more, that are not flat or silent"
        )
    present = {(query.kind, query.role) for query in benchmark.queries}
    for kind in ("clip", "image"):
        if (kind, "copy") in present and (kind, "lookalike") not in present:
            bench.say(f"no {kind} lookalikes: for those, put each scene's files in a subfolder")
    benchmark.save()
    benchmark = _without(benchmark, _render(planner.recipes, bench))
    benchmark.save()
    state.write_text(json.dumps({"inputs": inputs, "kinds": kinds}))
    return benchmark


def _survey(labels: Mapping[Path, Label], bench: Bench, seed: int, size: float) -> list[Source]:
    paths = Random(seed).sample(sorted(labels), len(labels))
    sources: list[Source] = []
    files, seconds = Counter[str](), Counter[str]()
    # A file's kind is known only once it is open, so its suffix stands in for it.
    wanted = (
        path
        for path in paths
        if files[path.suffix] < FILES_OF_A_KIND * size + REFERENCES
        and seconds[path.suffix] < SECONDS_OF_A_KIND * size
    )
    seen = 0
    for path, source in bench.each("Surveying", survey, wanted, len(paths), bench.cache / "survey"):
        seen += 1
        if isinstance(source, Source):
            sources.append(source)
            files[path.suffix] += 1
            seconds[path.suffix] += round(source.duration)
        elif not isinstance(source, NotMediaError):
            bench.say(f"left out {path}: {source}")
    if seen < len(paths):
        bench.say(f"drawing on {seen} of {len(paths)} files; a larger --size takes more")
    return sources


def _cast_all(
    sources: Sequence[Source], labels: Mapping[Path, Label], seed: int, size: float
) -> tuple[dict[str, Cast], int]:
    kept, casts = distinct(one_of_each_group(sources, labels)), {}
    for kind in dict.fromkeys(SOUGHT.values()):
        of_kind = [source for source in kept if source.kind == kind]
        most, dice = round(REFERENCES * max(1, size)), Random(f"{seed} {kind}")
        casts[kind] = cast(of_kind, scenes_of(of_kind, labels), most, dice)
    return casts, len(sources) - len(kept)


def _render(recipes: Sequence[Recipe], bench: Bench) -> set[Path]:
    """Make the files that aren't there yet, and return those that couldn't be made."""
    made = bench.cache / "recipes"
    for folder in made, *(bench.folder / name for name in ("references", "queries", "unfinished")):
        folder.mkdir(exist_ok=True)
    # A file made by another recipe has another truth: seenit may have been upgraded in between.
    for recipe in recipes:
        note = made / recipe.path.stem
        if not note.exists() or note.read_text() != digest(recipe):
            recipe.path.unlink(missing_ok=True)
            note.write_text(digest(recipe))
    missing = [recipe for recipe in recipes if not recipe.path.exists()]
    failed = set()
    for recipe, outcome in bench.each("Making queries", render, missing, len(missing)):
        if isinstance(outcome, UnreadableError):
            bench.say(f"left out {recipe.path.name}: {outcome}")
            failed.add(recipe.path)
    shutil.rmtree(bench.folder / "unfinished")
    return failed


def _without(benchmark: Benchmark, paths: set[Path]) -> Benchmark:
    references = {one.id: one for one in benchmark.references if one.path not in paths}
    orphans = {pair.query for pair in benchmark.truth if pair.reference not in references}
    whole = replace(benchmark, references=tuple(references.values()))
    return whole.where(lambda query: query.path not in paths and query.id not in orphans)
