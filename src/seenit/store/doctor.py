"""Verify what a library holds, and rebuild what can be derived from the rest."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from seenit.errors import LibraryError
from seenit.settings import SHIPPED_ENCODER
from seenit.store import descriptors, doctor_sound, files, previews, upkeep
from seenit.store.folder import keep_encoder, segment_path
from seenit.store.store import Store
from seenit.workers import OnProgress

OTHER_ENCODER = (
    "The library's encoder is not the one that this version ships. It works as it is; unless you "
    "chose it yourself, upgrade it with `seenit reindex`."
)


@dataclass(frozen=True)
class Finding:
    problem: str
    remedy: str
    repaired: bool = False
    id: str | None = None
    """The reference that it concerns, if it concerns just one."""


def _structure(store: Store) -> Finding | None:
    try:
        faults = [fault for (fault,) in store.database.rows("PRAGMA integrity_check(3)")]
        if faults == ["ok"] and not store.database.rows("PRAGMA foreign_key_check"):
            return None
    except LibraryError as error:
        faults = [str(error.__cause__)]
    detail = "rows have lost their owner" if faults == ["ok"] else " ".join(faults[0].split())
    return Finding(f"the catalogue is damaged ({detail})", "restore a backup")


def _rebuild_lookups(store: Store, finding: Finding) -> Finding:
    try:
        with store.database.writing() as connection:
            connection.execute("REINDEX")
            if _structure(store):
                raise LibraryError("still damaged, so leave it as it was")
    except LibraryError:
        return finding
    return replace(finding, remedy="rebuilt its look-up tables", repaired=True)


def has_shipped_encoder(store: Store) -> bool:
    return files.matches(SHIPPED_ENCODER, store.encoder.stem)


def _encoder(store: Store, repair: bool) -> Iterator[Finding]:
    if files.matches(store.encoder, store.encoder.stem):
        return
    problem = "the library's copy of its encoder is missing or damaged"
    if not has_shipped_encoder(store):
        yield Finding(problem, "run `seenit reindex`, with --encoder if you have the same one")
        return
    if repair:
        keep_encoder(store.folder, SHIPPED_ENCODER)
    yield Finding(problem, "copy the shipped encoder, which is the same one", repair)


def _damaged_parts(store: Store, key: int) -> Iterator[str]:
    connection = store.connection
    layout = descriptors.layout_of(connection)
    sql = "SELECT description, size FROM descriptions WHERE key = ? AND encoder = ?"
    description, size = connection.execute(sql, (key, layout.encoder)).fetchone() or (0, -1)
    sql = "SELECT crc, records FROM descriptors WHERE description = ?"
    sound = (
        data for crc, data in connection.execute(sql, [description]) if zlib.crc32(data) == crc
    )
    if sum(map(len, sound)) != size * layout.record.itemsize:
        yield "descriptors"
    count = store.database.value("SELECT preview_count FROM refs WHERE key = ?", key)
    rows = connection.execute("SELECT crc, entries, jpegs FROM previews WHERE key = ?", [key])
    sound = (entries for crc, entries, jpegs in rows if previews.checksum(entries, jpegs) == crc)
    if sum(map(len, sound)) != count * previews.ENTRY.itemsize:
        yield "previews"


def _references(store: Store, on_progress: OnProgress) -> Iterator[Finding]:
    keys = store.database.rows("SELECT key FROM refs")
    for done, (key,) in enumerate(keys):
        with store.snapshot():
            reference = store.by_key(key)
            parts = list(_damaged_parts(store, key)) if reference else []
        if reference and parts:
            problem = f"the {' and '.join(parts)} of {reference.reference} are damaged"
            yield Finding(problem, "remove it and add it again", id=reference.id)
        on_progress(done / len(keys))


def _segments(store: Store, repair: bool, rebuild: bool) -> Iterator[Finding]:
    listed = store.database.rows(
        "SELECT segment, sha256, size = (SELECT total(size) FROM descriptions"
        " WHERE segment = segments.segment) FROM segments"
    )
    bad = [
        segment
        for segment, sha256, agrees in listed
        if not (agrees and files.matches(segment_path(store.folder, segment), sha256))
    ]
    if repair:
        with store.database.writing() as connection:
            upkeep.drop(connection, [segment for segment, *_ in listed] if rebuild else bad)
        upkeep.index_waiting(store.database, descriptors.layout_of(store.connection).encoder)
    for segment in bad:
        problem = f"the index segment {segment} is missing or damaged"
        yield Finding(problem, "build it again from the catalogue", repair)


def _sound(store: Store, repair: bool, rebuild: bool) -> Iterator[Finding]:
    with store.snapshot():
        whole = doctor_sound.is_whole(store.connection)
    if repair and (rebuild or not whole):
        with store.database.writing() as connection:
            doctor_sound.rebuild(connection)
    if not whole:
        yield Finding("the index of sound is damaged", "build it again from the catalogue", repair)


def _examine(store: Store, repair: bool, rebuild: bool, on_progress: OnProgress) -> list[Finding]:
    findings = []
    if finding := _structure(store):
        findings.append(_rebuild_lookups(store, finding) if repair else finding)
        if not findings[0].repaired:
            return findings  # Nothing else can be trusted, and writing could make it worse.
    findings += _encoder(store, repair)
    findings += _references(store, on_progress)
    findings += _segments(store, repair, rebuild)
    findings += _sound(store, repair, rebuild)
    return findings


def doctor(
    store: Store,
    *,
    repair: bool = True,
    rebuild: bool = False,
    on_progress: OnProgress = lambda done: None,
) -> list[Finding]:
    """What is wrong. `rebuild` makes the index and the catalogue's file afresh, wrong or not."""
    if not repair:
        return _examine(store, False, False, on_progress)
    with store.exclusive():
        findings = _examine(store, True, rebuild, on_progress)
        if rebuild and all(finding.repaired for finding in findings):
            store.database.rewrite()
        return findings
