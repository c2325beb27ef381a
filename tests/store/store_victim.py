"""Run as a program: does one task on many copies of a library, dying at a later step in each.

Arguments: the task, the library, and the folder for the copies. What a victim had acknowledged is
in the file `acknowledged`, beside its copy.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from store_kit import digest, made_up, put

from seenit.store import segments, upkeep  # noqa: F401 (loaded once, before the forks)
from seenit.store.backup import backup
from seenit.store.move import Move
from seenit.store.store import Store

STEPS = {"commit", "executemany", "executescript", "fsync", "unlink", "backup"}


def add(folder, acknowledge):
    store = Store.create(folder, folder.parent / "encoder.onnx")
    for seed in 20, 21:
        put(store, seed)
        acknowledge(seed)
    store.maintain()
    return store


def remove(folder, acknowledge):
    store = Store.open(folder)
    store.remove_all([digest(seed)[:10] for seed in (1, 4) if store.find(digest(seed))])
    return store


def reindex(folder, acknowledge):
    store = Store.open(folder)
    (folder.parent / "new.onnx").write_bytes(b"new weights")
    move = Move(store, folder.parent / "new.onnx")
    move.begin()
    for key, _ in move.waiting():
        move.keep(key, made_up(key - 1, dimensions=32).descriptors)
    assert move.finish()
    return store


def back_up(folder, acknowledge):
    store = Store.open(folder)
    if not (folder.parent / "backup" / "catalogue.db").exists():
        backup(store, folder.parent / "backup")
    return store


def victim(task, place, steps):
    def count(frame, event, function):
        nonlocal steps
        is_step = event == "c_call" and (function.__name__ in STEPS or function is os.replace)
        if is_step and (steps := steps - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    with (place / "acknowledged").open("w") as log:
        sys.setprofile(count)
        task(place / "library", lambda seed: print(seed, file=log, flush=True))


if __name__ == "__main__":
    import filelock  # noqa: F401

    upkeep.UNINDEXED, upkeep.FULL = 100, 4000
    task, library, copies = globals()[sys.argv[1]], Path(sys.argv[2]), Path(sys.argv[3])
    for steps in itertools.count():
        (place := copies / str(steps)).mkdir(parents=True)
        (place / "encoder.onnx").write_bytes(b"weights")
        if library.exists():
            shutil.copytree(library, place / "library")
        if not os.fork():
            victim(task, place, steps)
            os._exit(0)
        if (code := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(code)
