"""Run the papers' methods at small scale, each against its baseline.

Results go to build/reproduce.json. Rows that aren't run keep their last figures there.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import pkgutil
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import rows

from seenit.workers import ONE_THREAD

RESULTS = Path(__file__).parent.parent / "build" / "reproduce.json"
ROWS = [row.name for row in pkgutil.iter_modules(rows.__path__) if not row.name.startswith("_")]


def measure(name: str, media: Path, work: Path) -> dict[str, object]:
    row = importlib.import_module(f"rows.{name}").measure(media, work)
    children = os.times().children_user + os.times().children_system
    return row | {"cpu_seconds": round(time.process_time() + children)}


def run(names: list[str], media: Path, work: Path, out: Path) -> bool:
    """Whether every row ran. One that fails doesn't stop the others."""
    results = json.loads(out.read_bytes()) if out.exists() else {}
    out.parent.mkdir(parents=True, exist_ok=True)
    for name in names:
        results.pop(name, None)
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                row = results[name] = process.submit(measure, name, media, work).result()
            print(
                f"{name}: {row['metric']} {row['method']:.3f} against {row['baseline']:.3f} "
                f"({row['cpu_seconds']} CPU s)",
                flush=True,
            )
        except Exception:
            traceback.print_exc()
        out.write_text(json.dumps(results, indent=2, sort_keys=True) + "\n", "utf-8")
    return results.keys() >= set(names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path, metavar="MEDIA_DIR")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--out", type=Path, default=RESULTS, metavar="FILE")
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIR",
        help="keep features and checkpoints here, and reuse them",
    )
    args = parser.parse_args()
    if not args.media.is_dir():
        parser.error(f"{args.media} is not a folder")
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    os.environ.update(ONE_THREAD)
    with tempfile.TemporaryDirectory(prefix="seenit-") as temporary:
        work = args.work or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        return 0 if run(args.rows or ROWS, args.media.resolve(), work, args.out) else 2


if __name__ == "__main__":
    sys.exit(main())
