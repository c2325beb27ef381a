"""Run seenit and its peers as commands, and measure each with every process that it starts."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

BUILD = Path(__file__).resolve().parent.parent / "build" / "speed"
# An installed package is compiled already, whatever this environment says about bytecode.
ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(BUILD / "bytecode"),
}
SECONDS_A_LOOK = 0.1
VPDQ = """
import json, sys, vpdq
for path in sys.argv[1:]:
    print(json.dumps({"bytes": 40 * len(vpdq.computeHash(path))}))
"""
"""At its defaults, a hash a second: 32 bytes, with a time and a quality."""
PDQ = """
import json, sys, numpy, pdqhash, PIL.Image
for path in sys.argv[1:]:
    pdqhash.compute(numpy.asarray(PIL.Image.open(path).convert("RGB")))
    print(json.dumps({"bytes": 32}))
"""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    memory: int
    """The most bytes that all its processes held at once."""
    lines: list[dict[str, Any]]


def measure(*command: str | Path, cores: int | None = None) -> Cost:
    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        began = time.perf_counter()
        process = psutil.Popen(
            command,
            env=ENVIRONMENT,
            stdout=output,
            stderr=messages,
            preexec_fn=confine if cores else None,
        )
        ended, peaks = threading.Event(), [0]

        def watch() -> None:
            while not ended.wait(SECONDS_A_LOOK):
                with contextlib.suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peaks.append(sum(member.memory_info().rss for member in family))

        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        ended.set()
        output.seek(0)
        messages.seek(0)
        if os.waitstatus_to_exitcode(status) not in (0, 1) or not (lines := output.readlines()):
            raise SystemExit(f"{command} failed:\n{messages.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, max(peaks), list(map(json.loads, lines)))


def seenit(command: str, library: Path, *paths: Path, cores: int | None = None) -> Cost:
    call = sys.executable, "-m", "seenit", command, "--json", "--library", library
    return measure(*call, *paths, cores=cores)


def add_afresh(library: Path, *paths: Path, cores: int | None = None) -> Cost:
    shutil.rmtree(library, ignore_errors=True)
    return seenit("add", library, *paths, cores=cores)


def bytes_stored(library: Path) -> int:
    """Without the copy of the encoder, which every library has."""
    files = (path for path in library.rglob("*") if path.is_file() and path.suffix != ".onnx")
    return sum(path.stat().st_size for path in files)


def install_peers(folder: Path) -> Path:
    """A Python that has vpdq and pdqhash, apart from seenit's own packages."""
    python = folder / "bin" / "python"
    check = [python, "-c", "import pdqhash, PIL, vpdq"]
    if not python.exists() or subprocess.run(check, capture_output=True).returncode:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "-q", "vpdq", "pdqhash", "numpy", "pillow"]
        if subprocess.run(install, stdout=sys.stderr).returncode:
            raise SystemExit("vpdq builds from source: docs/speed.md lists what it needs")
    return python
