"""Search time, recall, memory and size, from 10^4 to 10^7 descriptors. Linux only.

    OMP_NUM_THREADS=1 python benchmarks/scale.py MEDIA [--largest 1e7] [--work build/scale]

The real references and the queries come from MEDIA's files with may_train=0. The rest of the
library is distractors, made from the real videos' descriptors: see `distractors`.
"""

import argparse
import json
import pickle
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np

from seenit.fingerprint import Descriptors, Fingerprint, Hits
from seenit.media.walking import sha256
from seenit.settings import SHIPPED_ENCODER
from seenit.store import descriptors, neighbours
from seenit.store.store import Store
from seenit.tables import read_table

K = 32
QUERY_SECONDS = 30
PICTURES = 600
STRENGTHS = {"all": 0.08, "strong": 0.3}
"""Above a row's bias: the least that the matcher follows up, and what it always verifies."""
TIERS = ("moderate", "hard")
ONE_BY_ONE = 0.04
"""The last share of each size arrives as it would day by day, leaving small segments and a tail."""


@dataclass(frozen=True)
class Material:
    videos: list[Descriptors]
    copies: list[Descriptors]
    """An edited copy of each video, sampled between the reference's frames."""
    pictures: list[Descriptors]


def describe_media(media: Path) -> Material:
    from seenit.edits.catalogue import apply, draw
    from seenit.matching.reading import IMAGE_SIDE, INTERVAL, VIDEO_SIDE
    from seenit.media.opening import open_media
    from seenit.models.encoder import Encoder
    from seenit.picture.describe import describe
    from seenit.picture.views import query_views, reference_views

    encoder, dice = Encoder(SHIPPED_ENCODER), Random(0)
    rows = read_table(media / "manifest.csv", "path", "kind", "may_train")

    def sampled(kind: str, side: int) -> Iterator[list]:
        chosen = [row for row in rows if (row["kind"], row["may_train"]) == (kind, "0")]
        for row in dice.sample(chosen, min(len(chosen), PICTURES)):
            with open_media(media / row["path"]) as file:
                yield list(
                    islice(file.samples(side, INTERVAL / 2), int(2 * QUERY_SECONDS / INTERVAL))
                )

    material, backdrops = Material([], [], []), []
    for frames in sampled("image", IMAGE_SIDE):
        material.pictures.append(describe(frames, 0, encoder, reference_views))
        backdrops = [frames[0].pixels, *backdrops[:30]]
    for seed, frames in enumerate(sampled("video", VIDEO_SIDE)):
        edits = draw(TIERS[seed % len(TIERS)], dice)
        edited = (
            replace(frame, pixels=apply(edits, frame.pixels, seed, backdrops, frame.time))
            for frame in frames[1::2]
        )
        material.videos.append(describe(frames[::2], QUERY_SECONDS, encoder, reference_views))
        material.copies.append(describe(edited, QUERY_SECONDS, encoder, query_views))
    return material


def distractors(material: Material) -> Iterator[Descriptors]:
    """Real videos' descriptors, whitened, with their axes shuffled, and coloured again.

    They keep real shots' lengths, motion and views, and real pictures' mean and covariance. They
    have no subjects in common, so the index has fewer clusters to exploit than in a real library.
    """
    pictures = Descriptors.joined(material.pictures).vectors
    mean = pictures.mean(0)
    variances, axes = np.linalg.eigh(np.cov(pictures.T).astype(np.float32))
    colour = axes * np.sqrt(variances + variances.mean() / 10)
    real = Descriptors.joined(material.videos)
    white = (real.vectors - mean) @ np.linalg.inv(colour).T
    white /= np.linalg.norm(white, axis=1, keepdims=True) / np.sqrt(len(mean))
    dice = np.random.default_rng(0)
    while True:
        signs = dice.choice(np.float32([-1, 1]), len(mean))
        vectors = white @ (colour[:, dice.permutation(len(mean))] * signs).T + mean
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        made = replace(real, vectors=vectors, times=np.arange(len(real)) / 3)
        for start in range(0, len(made), 1800):  # Ten minutes a reference.
            yield made[start : start + 1800]


class Queries:
    """The copies end to end, cut into queries of 30 seconds."""

    def __init__(self, material: Material) -> None:
        self.all = Descriptors.joined(material.copies)
        self.keys = np.repeat(np.arange(len(material.copies)) + 1, list(map(len, material.copies)))
        frames = np.cumsum(
            (np.diff(self.all.times, prepend=-1) != 0) | (np.diff(self.keys, prepend=0) != 0)
        )
        self.cuts = np.flatnonzero(np.diff(frames // (2 * QUERY_SECONDS))) + 1

    def true_rows(self, hits: Hits, least: float) -> set[int]:
        """The rows that hit their source within a second, `least` above their bias."""
        true = hits.keys == self.keys[hits.rows]
        true &= np.abs(hits.times - self.all.times[hits.rows]) <= 1
        true &= hits.similarities - self.all.bias[hits.rows] > least
        return set(hits.rows[true].tolist())


def search_exactly(store: Store, queries: Queries, rows: set[int]) -> Hits:
    connection, chosen = store.connection, np.array(sorted(rows), np.int64)
    layout = descriptors.layout_of(connection)
    blocks = descriptors.stream(connection, layout, range(1, len(store) + 1))
    found = neighbours.exact(queries.all.vectors[chosen], blocks, K)
    records = descriptors.fetch(connection, layout, found.addresses)
    keys = descriptors.description_of(found.addresses)  # They agree until a reindex.
    return Hits(chosen[found.rows], keys, records["track"], records["time"], found.scores)


def search_afresh(folder: Path, vectors: np.ndarray, cuts: np.ndarray) -> tuple[dict, Hits]:
    """In a new process, opening the library for each query as `check` does."""
    opens, searches, walls, parts = [], [], [], []
    for rows in np.split(np.arange(len(vectors)), cuts):
        start = time.process_time()
        with closing(Store.open(folder)) as store:
            assert len(store)
            opened, wall = time.process_time(), time.perf_counter()
            hits = store.search(vectors[rows], K)
            searches.append(time.process_time() - opened)
            walls.append(time.perf_counter() - wall)
        opens.append(opened - start)
        parts.append(vars(replace(hits, rows=rows[hits.rows])).values())
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return {
        "open_ms": 1000 * opens[0],
        "first_search_ms": 1000 * searches[0],
        "median_ms": 1000 * np.median(searches[1:]),
        "p95_ms": 1000 * np.percentile(searches[1:], 95),
        "p95_wall_ms": 1000 * np.percentile(walls[1:], 95),
        "memory_mb": int(peak) * 1024 / 1e6,
    }, Hits(*map(np.concatenate, zip(*parts, strict=True)))


def measure(store: Store, queries: Queries, unpadded: Hits) -> dict:
    """`unpadded` is exact search before the distractors came, which can only take matches away."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        call = store.folder, queries.all.vectors, queries.cuts
        figures, hits = fresh.submit(search_afresh, *call).result()
    missed = {
        name: queries.true_rows(unpadded, least) - queries.true_rows(hits, least)
        for name, least in STRENGTHS.items()
    }
    # A miss counts if exact search over the whole library still finds it.
    truth = search_exactly(store, queries, set().union(*missed.values()))
    for name, least in STRENGTHS.items():
        found = queries.true_rows(hits, least)
        wanted = queries.true_rows(unpadded, least) - (
            missed[name] - queries.true_rows(truth, least)
        )
        copies, found_copies = (set(queries.keys[list(rows)]) for rows in (wanted, found))
        figures |= {
            f"{name}_matches": len(wanted),
            f"{name}_recall": len(wanted & found) / len(wanted),
            f"{name}_copies": len(copies),
            f"{name}_copy_recall": len(copies & found_copies) / len(copies),
        }
    size = store.database.value("SELECT sum(size) FROM descriptions")
    files = [store.database.path, *store.folder.glob("index/*")]
    return figures | {
        "descriptors": size,
        "segments": len(files) - 1,
        "bytes_each": sum(path.stat().st_size for path in files) / size,
    }


def grow(folder: Path, material: Material, largest: int) -> Iterator[dict]:
    store, numbers = Store.create(folder, SHIPPED_ENCODER), count()

    def add(described: Descriptors) -> int:
        fingerprint = Fingerprint("video", len(described) / 3, 640, 360, (), described, ())
        name = f"{next(numbers):010}"
        store.add(fingerprint, name=name, sha256=name.ljust(64, "0"), collection="", label=None)
        return len(described)

    queries, padding = Queries(material), distractors(material)
    size = sum(map(add, material.videos + material.pictures))
    unpadded = search_exactly(store, queries, set(range(len(queries.all))))
    print(f"{size} real descriptors; {len(queries.cuts) + 1} queries, {len(queries.all)} vectors")
    for goal in 10 ** np.arange(4, np.log10(largest) + 0.1):
        while size < goal * (1 - ONE_BY_ONE):
            size += add(next(padding))
        start = time.process_time()
        store.maintain()
        figures, adds = {"indexing_s": time.process_time() - start}, [0.0]
        while size < goal:
            described, start = next(padding), time.process_time()
            size += add(described)
            store.maintain()
            adds.append(time.process_time() - start)
        figures |= {"add_median_ms": 1000 * np.median(adds), "add_worst_ms": 1000 * max(adds)}
        yield figures | measure(store, queries, unpadded)
    start = time.process_time()
    store.remove(next(store.references(offset=len(store) // 2)).id)
    print(f"removing a reference: {time.process_time() - start:.2f} CPU seconds")
    store.close()


def plot(results: list[dict], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.2), layout="constrained")
    panels = {
        "CPU ms to search for a 30 s query": {"p95_ms": "95th percentile", "median_ms": "median"},
        "Peak memory, MB": {"memory_mb": "with mapped index pages"},
    }
    for axes, (title, lines) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, label in lines.items():
            points = [(result["descriptors"], result[name]) for result in results]
            axes.semilogx(*zip(*points, strict=True), "o-", label=label)
        axes.set(title=title, xlabel="descriptors in the library", ylim=(0, None))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path)
    parser.add_argument("--largest", type=float, default=1e7)
    parser.add_argument("--work", type=Path, default=Path("build/scale"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    cached = args.work / f"{sha256(SHIPPED_ENCODER)[:16]}.pickle"
    if not cached.exists():
        cached.write_bytes(pickle.dumps(vars(describe_media(args.media))))
    folder, results = args.work / "library", []
    shutil.rmtree(folder, ignore_errors=True)
    try:
        for result in grow(folder, Material(**pickle.loads(cached.read_bytes())), args.largest):
            results.append({name: round(float(value), 4) for name, value in result.items()})
            print(json.dumps(results[-1]), flush=True)
            (args.work / "scale.json").write_text(json.dumps(results, indent=1))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    plot(results, args.work / "scale.png")


if __name__ == "__main__":
    main()
