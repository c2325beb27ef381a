import os
import sys
import time
from pathlib import Path

import pytest

from seenit import UnreadableError
from seenit.workers import Workers, cores, report


def test_a_crash_costs_one_job():
    with Workers(1) as workers:
        crashed, after = workers.submit(os._exit, 11), workers.submit(abs, -3)
        with pytest.raises(UnreadableError, match=r"crashed on it \(exit code 11\)"):
            crashed.result()
        assert after.result() == 3


def test_a_hang_costs_one_job():
    with Workers(1, patience=3) as workers:
        with pytest.raises(UnreadableError, match="no progress"):
            workers.submit(time.sleep, 600).result()
        assert workers.submit(abs, -3).result() == 3


def test_a_worker_started_early_takes_the_first_job():
    loaded = "'colorsys' in __import__('sys').modules"
    with Workers(2) as workers:
        workers.start("colorsys")
        assert workers.submit(eval, loaded, {}).result()


def test_a_worker_stays_warm_and_what_it_prints_does_no_harm():
    heard = []
    with Workers(2) as workers:
        first = workers.submit(os.getpid).result()
        workers.submit(print, "noise", flush=True).result()
        workers.watch(heard.append, report, 0.5).result()
        assert workers.submit(os.getpid).result() == first != os.getpid()
    assert heard == [0.5]


def test_a_progress_callback_that_raises_leaves_no_answer_for_the_next_job():
    with Workers(1) as workers:
        with pytest.raises(ZeroDivisionError):
            workers.watch(lambda done: 1 / 0, report, 0.5).result()
        assert workers.submit(abs, -3).result() == 3


def test_a_job_that_cannot_be_sent_costs_only_itself():
    with Workers(1, patience=60) as workers:
        with pytest.raises(TypeError, match="pickle"):
            workers.submit(max, bytes(1 << 20), (n for n in ())).result()
        assert workers.submit(abs, -3).result() == 3


def test_a_script_may_have_put_anything_on_its_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, Path("helpers"), "caf\u00e9 'n' \udcff"])
    with Workers(1) as workers:
        assert workers.submit(eval, "__import__('sys').path[-1]", {}).result() == sys.path[-1]


def test_jobs_do_not_arrive_on_standard_input():
    with Workers(1, patience=60) as workers:
        assert workers.submit(os.read, 0, 1).result() == b""


@pytest.mark.parametrize(
    ("quota", "expected"), [("max 100000", 8), ("150000 100000", 2), ("1600000 100000", 8)]
)
def test_a_container_gets_no_more_workers_than_its_quota(tmp_path, monkeypatch, quota, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("seenit.workers.CPU_QUOTA", tmp_path / "cpu.max")
    assert cores() == 8
    (tmp_path / "cpu.max").write_text(f"{quota}\n")
    assert cores() == expected
