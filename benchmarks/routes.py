"""CPU milliseconds of the HTTP routes and `Library` calls, in a library and one ten times as large.

    python benchmarks/routes.py

Both hold a real clip. The rest is made up: for each of `SIZES`, that many references, checks, pairs
and audit entries, and one reference of that many previews. The times are those of the server, its
workers and this client together. It needs httpx and psutil.
"""

import itertools
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import psutil

from seenit import Library, Policy, samples
from seenit.cli.output import show_table
from seenit.edits.saving import write_image, write_video
from seenit.fingerprint import Descriptors, Fingerprint, Preview
from seenit.server.audit import COMMAND_LINE
from seenit.server.limits import Limits
from seenit.server.service import Service
from seenit.server.serving import Server, address, listen
from seenit.store import references
from seenit.types import Collection, Span

SIZES = 10_000, 100_000
REPEATS = 4
NUMBERS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
# Half of the pairs are decided, and one upload in ten is the same file again.
HISTORY = (
    "INSERT INTO jobs (id, kind, owner, options, created, finished, verdict, result)"
    " SELECT 'j' || i, kind, owner, options, '2020', '2020', iif(i % 9, 'flag', 'review'), result"
    " FROM n, (SELECT * FROM jobs WHERE kind = 'check')",
    "INSERT INTO files SELECT 'j' || i, 0, i || '.mp4', 1, iif(i % 10, i, 10), 0 FROM n",
    "INSERT INTO reviews (id, sha256, reference, score, verdict, decision, decided)"
    " SELECT i + 9, i, printf('%010x', i / 10), iif(i = 10, 1, 0.7 + i % 299 / 1e3),"
    " iif(i % 9, 'flag', 'review'), iif(i % 2, 'dismissed', NULL), iif(i % 2, i, NULL)"
    " FROM n WHERE i % 10 OR i = 10",
    "INSERT INTO findings SELECT 'j' || i, iif(i % 10, i, 10) + 9, 'flag' FROM n",
    "INSERT INTO audit (time, actor, action, subject) SELECT '2020', 'a', 'dismiss', i FROM n",
)
Calls = dict[str, Callable[[], object]]


@contextmanager
def serving(folder: Path) -> Iterator[tuple[Service, httpx.Client]]:
    service = Service(Library(folder, jobs=1), Policy(), Limits())
    server, token = Server(service), service.tokens.create("admin", "admin", COMMAND_LINE).token
    with listen("127.0.0.1", 0) as listener, service.running():
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            with httpx.Client(
                base_url=f"{address(listener)}/api/v1",
                headers={"Authorization": f"Bearer {token}"},
                event_hooks={"response": [httpx.Response.raise_for_status]},
                timeout=600,
                trust_env=False,
            ) as client:
                yield service, client
        finally:
            server.should_exit = True
            thread.join()


def fill(service: Service, size: int) -> str:
    """Returns the id of the long reference."""
    store, nothing = service.library.store, Descriptors.empty(0)
    blank = Fingerprint("video", 60, 1280, 720, (), nothing, ())
    with store.database.writing() as connection:
        for number in range(size):
            sha256 = f"{number:010x}".ljust(64, "0")
            references.insert(connection, blank, f"/archive/{number}.mp4", sha256, "default", None)
    with service.state.writing():
        for sql in HISTORY:
            service.state.run(f"{NUMBERS} {sql}", size)
    previews = tuple(Preview(number / 2, 0, bytes(300)) for number in range(size))
    long = Fingerprint("video", size / 2, 1280, 720, (), nothing, previews)
    return store.add(long, name="long", sha256="f" * 64, collection="default", label=None)[0].id


def calls(service: Service, client: httpx.Client, folder: Path, size: int) -> Calls:
    library, clip, seeds = service.library, folder / "clip.mp4", itertools.count(9)

    def post(path: str, *files: Path) -> dict:
        parts = [("file", (file.name, file.read_bytes())) for file in files]
        return client.post(path, files=parts, params={"wait": True}).json()

    def picture() -> Path:
        return write_image(folder / "picture.jpg", samples.picture(next(seeds)))

    film = post("references", folder / "film.mp4")["result"]["id"]
    check = post("checks", clip)
    job, pair = f"jobs/{check['id']}", f"reviews/{check['findings'][0]['review']}"
    long, added, jobs = fill(service, size), [], []
    reads = (
        *("session", "tokens", "collections", "audit", "audit/export", "../../metrics"),
        *("checks", "checks?verdict=review", "jobs", "jobs?verdict=review", "jobs?kind=add"),
        *("reviews", "reviews?verdict=review", "reviews?state=dismissed"),
        *("references", "references?search=/777", "references?collection=default"),
    )
    details = (
        *(f"references/{long}{part}" for part in ("", "/thumbnail", "/frames?start=4000")),
        *(f"{job}{part}" for part in ("", f"/similarity?reference={film}")),
        *(f"{job}/files/0{part}" for part in ("", "/original", "/frames", "/picture", "/shots")),
        pair,
    )
    names = {long: "{long}", film: "{id}", job: "jobs/{id}", pair: "reviews/{id}", "../../": ""}

    def name(path: str) -> str:
        for real, shown in names.items():
            path = path.replace(real, shown)
        return f"GET /{path}"

    return {name(path): partial(client.get, path) for path in reads + details} | {
        "POST /checks": lambda: jobs.append(post("checks", picture())["id"]),
        "DELETE /jobs/{id}": lambda: client.delete(f"jobs/{jobs.pop()}"),
        "POST /references": lambda: added.append(post("references", picture())["result"]["id"]),
        "DELETE /references/{id}": lambda: client.delete(f"references/{added.pop()}"),
        "PUT /references/{id}/ignored": partial(client.put, f"references/{long}/ignored", json=[]),
        "PUT /collections/{name}": partial(client.put, "collections/default", json={}),
        "PUT and DELETE a decision": lambda: (
            client.put(f"{pair}/decision", json={"decision": "dismissed"}),
            client.delete(f"{pair}/decision"),
        ),
        "The sweep, once a minute": partial(service.retention.sweep, service.runner.ids),
        "len(library)": partial(len, library),
        "list(library)": partial(list, library),
        "library[id]": lambda: library[long],
        "library.preview": partial(library.preview, long, 4000.1),
        "library.previews": partial(library.previews, long, Span(4000, 4010)),
        "library.collections": library.collections,
        "library.set_collection": partial(library.set_collection, Collection("default")),
        "library.ignore": partial(library.ignore, long, []),
        "library.add": lambda: library.add(picture()),
        "library.check": lambda: library.check(picture()),
    }


def cpu_seconds(workers: list[psutil.Process]) -> float:
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


def milliseconds(call: Callable[[], object]) -> str:
    """After a first call, which may start a worker or fill a cache."""
    call()
    workers = psutil.Process().children()
    started = cpu_seconds(workers)
    for _ in range(REPEATS):
        call()
    return f"{(cpu_seconds(workers) - started) / REPEATS * 1000:.1f}"


def measure(folder: Path, size: int) -> dict[str, str]:
    with serving(folder / str(size)) as (service, client):
        chosen = calls(service, client, folder, size)
        return {name: milliseconds(call) for name, call in chosen.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="seenit-") as scratch:
        frames = list(samples.clip(1, 6, 320, 180))
        write_video(Path(scratch, "film.mp4"), frames, samples.RATE)
        write_video(Path(scratch, "clip.mp4"), frames[samples.RATE :], samples.RATE)
        small, large = (measure(Path(scratch), size) for size in SIZES)
    rows = [(name, small[name], large[name]) for name in small]
    show_table(["Call", *(f"{size:,}" for size in SIZES)], rows)
