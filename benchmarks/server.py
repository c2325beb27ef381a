"""Measure `seenit serve` against its targets, on generated media, in about a minute.

    python benchmarks/server.py

The figures are wall times, so run it on a quiet machine. It needs httpx and psutil.
"""

import json
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psutil

from seenit import Library, samples
from seenit.cli.output import show_table
from seenit.edits.saving import write_image, write_video

CLIENTS, UPLOADS_A_CLIENT, UPLOAD_MB = 16, 2, 50
JOBS_AT_THE_KILL = 16

Row = tuple[str, str, str]


@contextmanager
def serving(folder: Path, token: str) -> Iterator[tuple[psutil.Process, httpx.Client]]:
    command = [sys.executable, "-m", "seenit", "serve", "--library", str(folder), "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--json"], **pipes) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(
                base_url=url, headers=headers, timeout=600, trust_env=False
            ) as client:
                yield psutil.Process(server.pid), client
        finally:
            server.kill()


def submit(client: httpx.Client, path: Path, wait: bool = False) -> dict:
    with path.open("rb") as file:
        answer = client.post("/api/v1/checks", files={"file": file}, params={"wait": wait})
    return answer.raise_for_status().json()


def endings(client: httpx.Client, ids: list[str]) -> Counter[str]:
    """Every upload is a copy, so anything but `flag` is a fault, and is named."""
    jobs = (client.get(f"/api/v1/checks/{id}", params={"wait": True}).json() for id in ids)
    return Counter(str(job["error"] or job["result"]["error"] or job["verdict"]) for job in jobs)


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {ending}" for ending, count in counts.items())


def timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def overhead(library: Library, client: httpx.Client, path: Path, rounds: int) -> str:
    """The two take turns, so that a change in the machine's load falls on both."""
    ways = partial(library.check, path), partial(submit, client, path, wait=True)
    seconds = [[timed(way) for way in ways] for _ in range(rounds + 1)]
    python, http = np.median(seconds[1:], axis=0) * 1000
    return f"{http / python - 1:+.1%} ({python:.0f} ms in Python, {http:.0f} ms over HTTP)"


def padded(clip: Path) -> Path:
    """A large upload that is quick to check: players skip an MP4's `free` box."""
    size, path = UPLOAD_MB * 10**6, clip.with_name("large.mp4")
    path.write_bytes(clip.read_bytes() + struct.pack(">I4s", size, b"free") + bytes(size - 8))
    return path


def watch(url: str, pid: int, flag: Path) -> list[tuple[float, int]]:
    """/healthz and memory while `flag` exists, from a process apart from the clients."""
    server, readings = psutil.Process(pid), []
    with httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        while flag.exists():
            seconds = timed(lambda: client.get("/healthz").raise_for_status())
            readings.append((seconds * 1000, server.memory_info().rss))
            time.sleep(0.02)
    return readings


def crowd(server: psutil.Process, client: httpx.Client, large: Path) -> Iterator[Row]:
    def one_client() -> Counter[str]:
        return endings(client, [submit(client, large)["id"] for _ in range(UPLOADS_A_CLIENT)])

    before, flag = server.memory_info().rss, large.with_name("uploading")
    flag.touch()
    with ProcessPoolExecutor(1) as process, ThreadPoolExecutor(CLIENTS) as threads:
        process.submit(int).result()
        watching = process.submit(watch, str(client.base_url), server.pid, flag)
        clients = [threads.submit(one_client) for _ in range(CLIENTS)]
        wait(clients)
        flag.unlink()
        answers, memory = zip(*watching.result(), strict=True)
    count, name = CLIENTS * UPLOADS_A_CLIENT, f"{CLIENTS} clients"
    yield f"{name}: jobs", f"{count} flag", tally(sum((one.result() for one in clients), Counter()))
    growth = f"{before / 1e6:.0f} MB idle, {max(memory) / 1e6:.0f} MB at most"
    yield f"{name}: the server's memory", "bounded", f"{growth}, for {count * UPLOAD_MB} MB sent"
    health = f"{np.percentile(answers, 95):.0f} ms (slowest {max(answers):.0f} ms)"
    yield f"{name}: /healthz at p95", "under 100 ms", health


def measure(folder: Path) -> Iterator[Row]:
    frames = list(samples.clip(1, 24, 640, 360))
    film = write_video(folder / "film.mp4", frames, samples.RATE)
    clip = write_video(
        folder / "clip.mp4", frames[2 * samples.RATE : -2 * samples.RATE], samples.RATE
    )
    short = write_video(folder / "short.mp4", frames[: 4 * samples.RATE], samples.RATE)
    still = write_image(folder / "still.jpg", frames[100])
    create = [sys.executable, "-m", "seenit", "token", "create", "benchmark", "--role=admin"]
    with Library(folder / "library") as library:
        library.add(film)
        made = subprocess.run(
            [*create, f"--library={library.path}"], capture_output=True, check=True
        )
        token = made.stdout.decode().strip()
        with serving(library.path, token) as (server, client):
            yield "HTTP adds, to a 20 s clip", "under 15%", overhead(library, client, clip, 7)
            yield "HTTP adds, to an image", "under 15%", overhead(library, client, still, 21)
            yield from crowd(server, client, padded(short))
            ids = [submit(client, short)["id"] for _ in range(JOBS_AT_THE_KILL)]
            jobs = client.get("/api/v1/checks").json()["items"]
            server.kill()
        with serving(library.path, token) as (_, client):
            cut_off = f"{sum(not job['finished'] for job in jobs)} were unfinished"
            yield "kill -9: jobs", f"{len(ids)} flag", f"{tally(endings(client, ids))} ({cut_off})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="seenit-") as scratch:
        show_table(["Measure", "Target", "Measured"], list(measure(Path(scratch))))
