"""What `seenit train` and `seenit model` share: options, inputs and progress."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from statistics import fmean
from typing import Any, TypeVar

from seenit.cli import parsing
from seenit.cli.output import CLEAN, emit, progress, say, show
from seenit.errors import SeenitError
from seenit.training.recipes import Recipe, Watch

R = TypeVar("R", bound=Recipe)

EXTRA = "matplotlib", "onnx", "onnxscript", "sklearn", "timm", "torch", "transformers"
LINES_A_STAGE = 10


def require_extra() -> None:
    if missing := [name for name in EXTRA if not find_spec(name)]:
        raise SeenitError(
            f"this needs the train extra ({', '.join(missing)} missing): "
            'run `pip install ".[train]"` in a clone of seenit'
        )
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def add_subcommand(subparsers: Any, name: str, description: str) -> ArgumentParser:
    summary = description.split("\n")[0]
    parser: ArgumentParser = subparsers.add_parser(name, help=summary, description=description)
    # A default here would undo a --json that came before the subcommand.
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
    return parser


def _onnx_file(text: str) -> Path:
    if (path := parsing.path(text)).suffix.lower() != ".onnx" or path.is_dir():
        raise ArgumentTypeError("it must be a file whose name ends in .onnx")
    return path


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=_onnx_file, required=True, metavar="FILE.onnx", help="the model to write"
    )


def add_media(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument(
        "--manifest",
        type=Path,
        metavar="CSV",
        help="use only the files of this table's `path` column whose `may_train` is 1",
    )


def add_recipe(parser: ArgumentParser, kind: type[Recipe]) -> None:
    """An option for each of a recipe's settings."""
    group = parser.add_argument_group("recipe")
    for field in fields(kind):
        option = f"--{field.name.replace('_', '-')}"
        text = f"{field.metadata['help']} (default: {field.default})"
        if isinstance(field.default, bool):
            how: dict[str, Any] = {"action": BooleanOptionalAction}
        else:
            how = {"type": type(field.default), "metavar": "NAME" if field.type is str else "N"}
        group.add_argument(option, default=field.default, help=text, **how)


def add_training(parser: ArgumentParser, kind: type[Recipe]) -> None:
    add_media(parser)
    add_out(parser)
    add_recipe(parser, kind)


def recipe(args: Namespace, kind: type[R]) -> R:
    return kind(**{field.name: getattr(args, field.name) for field in fields(kind)})


def media(args: Namespace) -> list[Path]:
    from seenit.training.sources import training_files

    return training_files(args.paths, args.manifest)


class _Stages(Watch):
    """A bar for each stage on a terminal, and a line now and then with the loss."""

    def __init__(self, bars: ExitStack) -> None:
        self._bars, self._stage, self._lines = bars, "", 0
        self._losses: list[float] = []

    def advance(self, stage: str, done: float, loss: float | None = None) -> None:
        if stage != self._stage:
            self._bars.close()
            say(stage)
            self._stage, self._lines = stage, 0
            self._bar = self._bars.enter_context(progress(stage))
        self._bar(done)
        if loss is not None:
            self._losses.append(loss)
            if (lines := int(done * LINES_A_STAGE)) > self._lines:
                say(f"{done:4.0%}  loss {fmean(self._losses):.4f}")
                self._lines, self._losses = lines, []

    def note(self, message: str) -> None:
        say(message)


@contextmanager
def watching() -> Iterator[Watch]:
    with ExitStack() as bars:
        yield _Stages(bars)


def train(args: Namespace, kind: type[Recipe], maker: str) -> int:
    """`maker` is `module:function`. Loading torch takes seconds, so the input is checked first."""
    settings, files = recipe(args, kind), media(args)
    make = resolve_name(maker)
    with watching() as watch:
        facts = make(files, settings, args.out, watch)
    return summarise(args, facts)


def summarise(args: Namespace, facts: Mapping[str, object]) -> int:
    if args.json:
        emit(facts)
    else:
        for name, value in facts.items():
            if isinstance(value, Sequence) and not isinstance(value, str):
                value = ", ".join(map(str, value))
            show((f"{name}: ", "bold"), str(value))
    return CLEAN
