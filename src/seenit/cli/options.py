"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seenit.cli import parsing, targets
from seenit.settings import Policy

if TYPE_CHECKING:
    from seenit.library import Library


def add_library(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--library",
        type=lambda text: parsing.path(text).absolute(),
        metavar="DIR",
        help="the library's folder (default: $SEENIT_LIBRARY, or one in your data folder)",
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help="cores to use (default: all)")


def add_computing(parser: ArgumentParser) -> None:
    add_jobs(parser)
    parser.add_argument(
        "--device",
        choices=["cpu", "cuda"],
        default="cpu",
        help="where the encoder runs (default: cpu); cuda needs onnxruntime-gpu",
    )


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the work over a Dask cluster"
    )


def add_encoder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", type=Path, metavar="FILE", help="an ONNX encoder in place of the shipped one"
    )


def add_report(parser: ArgumentParser, content: str) -> None:
    parser.add_argument(
        "--report", type=targets.page, metavar="FILE.html", help=f"write a page with {content}"
    )


def add_thresholds(parser: ArgumentParser) -> None:
    for name, default in ("flag", Policy.flag), ("review", Policy.review):
        text = f"the least score to {name} (default: {default})"
        parser.add_argument(f"--{name}", type=float, metavar="S", help=text)


def add_policy(parser: ArgumentParser) -> None:
    add_thresholds(parser)
    parser.add_argument("--min-score", type=float, metavar="S", help="also list weaker matches")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def policy(args: Namespace) -> Policy:
    """A threshold that wasn't given makes way for the one that was."""
    flag = max(Policy.flag, args.review or 0) if args.flag is None else args.flag
    review = min(Policy.review, flag) if args.review is None else args.review
    return Policy(flag, review, getattr(args, "min_score", None))


def settings(args: Namespace) -> dict[str, Any]:
    """The options that are keyword arguments of `Library`."""
    names = "encoder", "jobs", "device", "scheduler"
    return {name: getattr(args, name) for name in names if name in args}


def library(args: Namespace) -> "Library":
    from seenit.library import Library

    return Library(args.library, **settings(args))
