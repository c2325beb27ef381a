"""Find the command, run it, and turn errors into messages and exit codes."""

import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

from seenit import __version__
from seenit.cli import commands
from seenit.cli.output import FAILED, complain
from seenit.cli.parsing import Parser, suggestion
from seenit.errors import SeenitError

BY_SIGNAL = 128
NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__)]


def build_parser(wanted: str | None = None) -> Parser:
    """With every command, or to start sooner with only the one that `wanted` names."""
    parser = Parser(
        prog="seenit",
        description="Register videos, images and sound, and find them in any upload.",
        epilog="Start with `seenit add FOLDER` and then `seenit check FILE`. "
        "`seenit COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"seenit {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [wanted] if wanted in NAMES else NAMES:
        command = importlib.import_module(f"{commands.__name__}.{name}")
        summary = (command.__doc__ or "").split("\n")[0]
        subparser = subparsers.add_parser(str(name), help=summary, description=command.__doc__)
        subparser.add_argument("--json", action="store_true", help="print one JSON object a line")
        command.configure(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv`, seenit is the program, and sets up its process."""
    if argv is not None:
        return _run(argv)
    # BLAS threads take longer to start than this process spends computing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwinding deletes temporary libraries, which hold pictures of the user's files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(BY_SIGNAL + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a code page, which lacks most of the world's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:])
    except Exception:
        # Python's own exit code would be 1, which says that a copy was found.
        sys.excepthook(*sys.exc_info())
        return FAILED


def _run(argv: Sequence[str]) -> int:
    parser = build_parser(argv[0] if argv else None)
    if not argv:
        parser.exit(FAILED, parser.format_help())
    try:
        if argv[0] not in NAMES and not argv[0].startswith("-"):
            parser.error(f"there is no command {argv[0]}{suggestion(argv[0], NAMES)}")
        args = parser.parse_args(argv)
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
        return BY_SIGNAL + signal.SIGINT
    return FAILED
