"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seenit.settings import Policy

if TYPE_CHECKING:
    from seenit.library import Library


def add_library(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--library",
        type=Path,
        metavar="DIR",
        help="the library's folder (default: $SEENIT_LIBRARY, or your data folder)",
    )


def add_computing(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help="cores to use (default: all)")
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="where the encoder runs"
    )


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the work over a Dask cluster"
    )


def add_encoder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", type=Path, metavar="FILE", help="an ONNX encoder in place of the shipped one"
    )


def add_policy(parser: ArgumentParser) -> None:
    for name, default in ("flag", Policy.flag), ("review", Policy.review):
        text = f"the least score to {name} (default: {default})"
        parser.add_argument(f"--{name}", type=float, default=default, metavar="S", help=text)
    parser.add_argument("--min-score", type=float, metavar="S", help="also list weaker matches")


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def policy(args: Namespace) -> Policy:
    return Policy(args.flag, args.review, args.min_score)


def settings(args: Namespace) -> dict[str, Any]:
    """The options that are keyword arguments of `Library`."""
    names = "encoder", "jobs", "device", "scheduler"
    return {name: getattr(args, name) for name in names if name in args}


def library(args: Namespace) -> "Library":
    from seenit.library import Library

    return Library(args.library, **settings(args))
