"""Child processes that can neither hang a test nor outlive it."""

import subprocess
import threading
from contextlib import contextmanager, suppress

import psutil

LIFETIME = 240


def _kill(process):
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
        process.kill()


@contextmanager
def child(command, **options):
    """A `Popen`, killed with its descendants when the block ends or `LIFETIME` has passed.

    So every read of its pipes and every `wait` comes to an end.
    """
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        watchdog = threading.Timer(LIFETIME, _kill, [process])
        watchdog.daemon = True
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            _kill(process)


def run(command, **options):
    """Its exit code, stdout and stderr."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with child(command, **pipes, **options) as process:
        out, errors = process.communicate(timeout=LIFETIME + 10)
    return subprocess.CompletedProcess(command, process.returncode, out, errors)
