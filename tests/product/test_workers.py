import os
import time

import pytest

from seenit import UnreadableError
from seenit.workers import Workers, report


def test_a_crash_costs_one_job():
    with Workers(1) as workers:
        crashed, after = workers.submit(os._exit, 11), workers.submit(abs, -3)
        with pytest.raises(UnreadableError, match="crashed"):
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
