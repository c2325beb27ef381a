"""Against a real scheduler and two workers, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict

import pytest
from process_kit import child
from store_kit import made_up, put

from seenit import Library, SeenitError
from seenit.store import upkeep

pytest.importorskip("distributed")

from seenit import cluster

# Without a host Dask asks the system for its route to a public address, and listens everywhere.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def dask(tmp_path, watched):
    """The scheduler's address, the workers' processes by their logs, and their environment."""
    environment, network_log = watched("127.0.0.1")
    environment |= {
        "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s",
        "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
    }
    with ExitStack() as stack:

        def start(name, *arguments):
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = stack.enter_context(child(command, env=environment, stdout=log, stderr=log))
            return tmp_path / f"{name}.log", process

        card = tmp_path / "scheduler.json"
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", card)
        worker = "worker", "--scheduler-file", card, "--nthreads", "1", "--no-nanny"
        workers = dict(start(name, *worker) for name in ("first", "second"))
        wait_for(lambda: all("Registered to" in log.read_text() for log in workers))
        yield json.loads(card.read_text())["address"], workers, environment
    assert set(network_log.read_text().splitlines()) == {"watching"}


def test_results_equal_local_ones_though_a_worker_is_killed(dask, media, tmp_path, monkeypatch):
    address, workers, environment = dask
    monkeypatch.setattr(upkeep, "UNINDEXED", 5)
    monkeypatch.setattr(upkeep, "FULL", 8)  # A segment for nearly every reference.
    (broken := tmp_path / "broken.mp4").write_bytes(b"not a video")
    uploads = [*sorted((media / "uploads").iterdir()), broken]

    def fill(library):
        added = library.add([media / "archive", broken, media / "archive/film.mp4"])
        dimensions = library.store.descriptors(1).vectors.shape[1]
        for seed in range(16):
            put(library.store, seed, made_up(seed, 8, dimensions, preview_bytes=0))
        library.store.maintain()
        return added

    with ThreadPoolExecutor(1) as thread, Library(tmp_path / "local", executor=thread) as local:
        added, checked = fill(local), list(local.check_all(uploads))
    assert [result.verdict for result in checked] == ["flag", "flag", "allow", "review"]
    with Library(tmp_path / "spread", scheduler=address) as spread:
        assert spread.executor.count == 2
        assert fill(spread) == added
    with pytest.raises(SeenitError, match="has gone"):
        spread.executor.submit(print)

    command = [sys.executable, "-m", "seenit", "check", *uploads, *uploads[1:3] * 2, "--json"]
    command += ["--library", spread.path, "--scheduler", address]
    with child(command, env=environment, stdout=subprocess.PIPE) as check:
        lines = [check.stdout.readline()]
        assert all("_search_own_segments" in log.read_text() for log in workers)
        next(iter(workers.values())).kill()
        lines += check.stdout
    wanted = {result.query: json.loads(json.dumps(asdict(result))) for result in checked}
    assert len(lines) >= len(uploads)
    for line in map(json.loads, lines):
        assert line == wanted[line["query"]]


def test_a_scheduler_that_does_not_answer_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf, pytest.raises(SeenitError, match="can't reach"):
        deaf.bind(("127.0.0.1", 0))
        cluster.connect(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_worker_that_leaves_moves_only_its_own_segments():
    before = {str(number): cluster.owner(str(number), "abc") for number in range(300)}
    assert all(70 < list(before.values()).count(worker) < 130 for worker in "abc")
    assert all(cluster.owner(name, "ab") == was for name, was in before.items() if was != "c")
