"""Find the command, run it, and turn errors into messages and exit codes."""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from seenit import __version__
from seenit.cli import commands
from seenit.cli.output import FAILED, complain
from seenit.errors import SeenitError

INTERRUPTED = 130


def build_parser(wanted: str | None = None) -> argparse.ArgumentParser:
    """With every command, or to start sooner with only the one that `wanted` names."""
    parser = argparse.ArgumentParser(
        prog="seenit", description="Register videos, images and sound, and find them in any upload."
    )
    parser.add_argument("--version", action="version", version=f"seenit {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        command = importlib.import_module(f"{commands.__name__}.{name}")
        summary = (command.__doc__ or "").split("\n")[0]
        subparser = subparsers.add_parser(str(name), help=summary, description=command.__doc__)
        subparser.add_argument("--json", action="store_true", help="print one JSON object a line")
        command.configure(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # BLAS threads take longer to start than this process spends computing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    argv = sys.argv[1:] if argv is None else argv
    args = build_parser(argv[0] if argv else None).parse_args(argv)
    try:
        code: int = args.run(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        # The reader has gone, as `head` does; Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SeenitError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    return FAILED
