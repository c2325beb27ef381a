"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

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


def library(args: Namespace) -> "Library":
    """The library that the options name, set up as they say."""
    from seenit.library import Library

    given = {name: getattr(args, name) for name in ("encoder", "jobs", "device") if name in args}
    return Library(args.library, **given)
