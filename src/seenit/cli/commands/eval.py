"""Measure seenit on your own media, to see what it finds and to choose thresholds.

Makes edited copies, unrelated files and lookalikes from a folder, checks them, and writes
report.html and report.json. FOLDER may also be a benchmark that was built before, or the files
of a public data set. A run that was stopped goes on where it left off.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, progress, say, show, show_table
from seenit.errors import SeenitError

if TYPE_CHECKING:
    from seenit.evaluation.bench import Bench
    from seenit.evaluation.benchmark import Benchmark

DEFAULT_OUT = Path("seenit-eval")
DEFAULT_METHODS = ["seenit", "phash"]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="your media, a benchmark or a data set")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help=f"for the benchmark and the report (default: {DEFAULT_OUT}, or the benchmark given)",
    )
    add(
        "--method",
        action="append",
        metavar="NAME[:FILE]",
        help="such as seenit, phash, descriptor or mean:ENCODER.onnx; may be repeated "
        f"(default: {' and '.join(DEFAULT_METHODS)})",
    )
    add(
        "--kinds",
        type=lambda text: text.lower().replace(",", " ").split(),
        metavar="KIND,...",
        help="the kinds of query, of clip, still, image, image_in_video and sound (default: all)",
    )
    add("--size", type=float, metavar="X", help="scales the number of queries (default: 1)")
    add("--seed", type=int, metavar="N", help="another seed draws other queries (default: 0)")
    add("--build-only", action="store_true", help="make the benchmark and run nothing")
    add(
        "--dataset", metavar="NAME", help="disc21, vsc2022, fivr, fivr-csvr, fivr-isvr, svd or vcdb"
    )
    add("--truth", type=Path, metavar="PATH", help="the data set's ground truth")
    options.add_thresholds(parser)
    options.add_computing(parser)


def run(args: Namespace) -> int:
    from seenit.evaluation.bench import Bench
    from seenit.evaluation.benchmark import SOUGHT, Benchmark
    from seenit.evaluation.report import PAGE, evaluate
    from seenit.evaluation.running import Method
    from seenit.evaluation.summary import tables
    from seenit.workers import Workers

    policy, kinds = options.policy(args), args.kinds or list(SOUGHT)
    methods = [Method.parse(text) for text in args.method or DEFAULT_METHODS]
    if not set(kinds) <= set(SOUGHT):
        raise SeenitError(f"--kinds takes some of {','.join(SOUGHT)}")
    if not args.folder.is_dir():
        raise SeenitError(f"{args.folder} is not a folder")
    if bool(args.dataset) != bool(args.truth):
        raise SeenitError("--dataset and --truth go together")
    is_built = Benchmark.is_at(args.folder)
    if (is_built or args.dataset) and (args.size, args.seed) != (None, None):
        raise SeenitError("--size and --seed are for building, and these queries exist already")
    out = args.out or (args.folder if is_built else DEFAULT_OUT)
    workers = Workers(args.jobs)
    try:
        bench = Bench(out.resolve(), workers, args.device, progress, say)
        benchmark = _benchmark(args, bench, kinds).only(kinds)
        if args.build_only:
            counts = {"references": len(benchmark.references), "queries": len(benchmark.queries)}
            line = f"{out}: {counts['references']} references, {counts['queries']} queries"
            emit({"benchmark": str(out), **counts}) if args.json else show(line)
            return CLEAN
        figures = evaluate(benchmark, methods, bench, policy)
    finally:
        workers.shutdown(cancel_futures=True)
    for one in figures:
        if one.unreadable:
            say(f"{one.method} could not read {one.unreadable} of {one.queries} {one.kind} queries")
        if args.json:
            emit(one)
    for header, rows in () if args.json else tables(figures):
        show_table(header, rows)
        show("")
    say(f"the report is {out / PAGE}")
    return CLEAN


def _benchmark(args: Namespace, bench: "Bench", kinds: list[str]) -> "Benchmark":
    from seenit.evaluation.benchmark import Benchmark
    from seenit.evaluation.building.build import build
    from seenit.evaluation.building.labels import labels_of
    from seenit.evaluation.datasets import load_dataset

    if args.dataset:
        benchmark, missing = load_dataset(args.dataset, args.folder, args.truth)
        if missing:
            say(f"left out {missing} true pairs whose files are not in {args.folder}")
        return benchmark
    if Benchmark.is_at(args.folder):
        return Benchmark.load(args.folder)
    size = 1 if args.size is None else args.size
    return build(labels_of(args.folder, bench.folder), bench, args.seed or 0, size, kinds)
