"""Real kills, disks that fill, and several processes at once."""

import errno
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import store_victim
from process_kit import LIFETIME, child, run
from store_kit import assert_whole, digest, made_up, put, segment_files

from seenit.errors import LibraryError
from seenit.store.backup import backup
from seenit.store.doctor import doctor
from seenit.store.store import Store

pytestmark = pytest.mark.usefixtures("small_segments")
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")
HERE = Path(__file__).parent
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
WRITER = """
import sys, pathlib, store_kit
from seenit.store import store, upkeep
upkeep.UNINDEXED, upkeep.FULL = 100, 4000
library = store.Store.open(pathlib.Path(sys.argv[1]))
for seed in range(int(sys.argv[2]), int(sys.argv[3])):
    store_kit.put(library, seed)
    print(seed, flush=True)
    library.maintain()
"""


def writer(store, first, last):
    command = [sys.executable, "-c", WRITER, store.folder, str(first), str(last)]
    return child(command, cwd=HERE, env=ONE_THREAD, stdout=subprocess.PIPE)


def prepare(store, count):
    for seed in range(count):
        put(store, seed)
        store.maintain()
    store.close()


def killed_at_every_step(task, library, copies):
    command = [sys.executable, HERE / "store_victim.py", task.__name__, library, copies]
    ended = run(command, env=ONE_THREAD)
    assert ended.returncode == 0, ended.stderr
    places = sorted(copies.iterdir(), key=lambda place: int(place.name))
    assert len(places) > 5
    return places


@contextmanager
def survivor(place, task):
    """The library as the kill left it. Afterwards the task, run again, must tidy up."""
    with closing(Store.open(place / "library")) as store:
        assert doctor(store, repair=False) == []
        yield store
        task(store.folder, lambda seed: None).close()
        assert doctor(store, repair=False) == []
        assert len(segment_files(store)) == store.database.value("SELECT count(*) FROM segments")


@posix
def test_killed_while_creating(tmp_path):
    for place in killed_at_every_step(store_victim.add, tmp_path / "none", tmp_path / "copies"):
        with closing(store_victim.add(place / "library", lambda seed: None)) as store:
            assert len(store) == 2 and doctor(store) == []
            assert not list(place.rglob("*.seenit-part*"))


@posix
def test_killed_while_adding_and_merging(store, tmp_path):
    prepare(store, 10)
    counts = []
    for place in killed_at_every_step(store_victim.add, store.folder, tmp_path / "copies"):
        with survivor(place, store_victim.add) as copy:
            for seed in 0, 9, *map(int, (place / "acknowledged").read_text().split()):
                assert_whole(copy, seed)
            counts.append((len(copy), len(segment_files(copy))))
    assert (counts[0], counts[-1]) == ((10, 3), (12, 1))


@posix
def test_killed_while_removing(store, tmp_path):
    prepare(store, 6)
    counts = set()
    for place in killed_at_every_step(store_victim.remove, store.folder, tmp_path / "copies"):
        with survivor(place, store_victim.remove) as copy:
            counts.add(len(copy))
            for seed in range(6) if len(copy) == 6 else (0, 2, 3, 5):
                assert_whole(copy, seed)
    assert counts == {6, 4}


@posix
def test_killed_while_reindexing(store, tmp_path):
    prepare(store, 3)
    seen = []
    for place in killed_at_every_step(store_victim.reindex, store.folder, tmp_path / "copies"):
        with survivor(place, store_victim.reindex) as copy:
            seen.append(
                dimensions := {b"weights": 64, b"new weights": 32}[copy.encoder.read_bytes()]
            )
            for key in 1, 2, 3:
                vectors = made_up(key - 1, dimensions=dimensions).descriptors.vectors
                assert copy.search(vectors[:1], 4).keys[0] == key
    assert seen == sorted(seen, reverse=True) and set(seen) == {64, 32}


@posix
def test_killed_while_backing_up(store, tmp_path):
    prepare(store, 3)
    for place in killed_at_every_step(store_victim.back_up, store.folder, tmp_path / "copies"):
        store_victim.back_up(place / "library", None).close()
        with closing(Store.open(place / "backup")) as copy:
            assert len(copy) == 3 and doctor(copy, repair=False) == []


def test_two_writers_queue_while_checks_run_and_one_is_killed(store):
    put(store, 0)
    with writer(store, 100, 130) as steady, writer(store, 120, 10_000) as doomed:
        acknowledged = []
        for line in steady.stdout:
            acknowledged += [int(line), int(doomed.stdout.readline())]
            with store.snapshot():
                assert_whole(store, int(line))
        doomed.kill()
        acknowledged += map(int, doomed.stdout)
        assert steady.wait() == 0
    assert all(store.find(digest(seed)) for seed in acknowledged)
    assert_whole(store, max(acknowledged))
    assert doctor(store, repair=False) == []


def test_threads_share_a_store_and_a_write_in_progress_holds_up_no_reader(store):
    put(store, 0)
    with ThreadPoolExecutor(4) as threads:
        with store.database.writing():
            queued = [threads.submit(put, store, seed) for seed in (1, 2, 2)]
            threads.submit(assert_whole, store, 0).result(LIFETIME)
            threading.Event().wait(0.3)
            assert not any(future.done() for future in queued)
        assert len({future.result(LIFETIME) for future in queued}) == 2


def test_no_checkpoint_runs_while_another_connection_writes(store):
    """Most versions of SQLite can lose a commit that way, so not even its own lock will do."""
    statements = []

    def checkpoint():
        with closing(Store.open(store.folder)) as other:
            other.connection.set_trace_callback(statements.append)
            other.database.empty_log()

    with ThreadPoolExecutor(1) as thread:
        with store.database.writing():
            waiting = thread.submit(checkpoint)
            threading.Event().wait(0.3)
            assert not any("checkpoint" in statement for statement in statements)
        waiting.result(LIFETIME)
    assert any("checkpoint" in statement for statement in statements)


@posix
def test_a_file_system_that_cannot_sync_folders_takes_a_backup(store, tmp_path, monkeypatch):
    def sync(handle):
        if stat.S_ISDIR(os.fstat(handle).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    put(store, 0)
    monkeypatch.setattr(os, "fsync", sync)
    assert backup(store, tmp_path / "share") == 1


@contextmanager
def files_limited_to(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix
@pytest.mark.parametrize("room", [0, 3_000, 40_000, 100_000, 200_000])
def test_writes_that_the_system_refuses_lose_nothing(store, room):
    prepare(store, 4)
    kept = set(range(4))
    assert len(store) == 4
    with files_limited_to(room), pytest.raises(LibraryError, match="written"):
        with suppress(LibraryError):
            store.remove(digest(1)[:10])
        for seed in range(10, 99):
            put(store, seed)
            kept.add(seed)
            store.maintain()
    store.close()
    for seed in kept - ({1} if not store.find(digest(1)) else set()):
        assert_whole(store, seed)
    assert doctor(store, repair=False) == []
    put(store, 99)


def test_a_full_disk_is_named_as_the_cause(store):
    put(store, 0)
    store.connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(LibraryError, match="disk is full"):
        put(store, 1)
    assert len(store) == 1
    assert_whole(store, 0)
