import hashlib
import math
import os
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from store_kit import assert_whole, contents, digest, made_up, put

from seenit import Library
from seenit.errors import LibraryError, SeenitError
from seenit.fingerprint import Descriptors, Preview
from seenit.store import descriptors
from seenit.store.store import Store
from seenit.types import Collection, Span

quick = settings(
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def test_format_1_is_pinned(store):
    """If this fails, libraries on users' disks need a new format number and a migration."""
    sql = "SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name"
    schema = " ".join(" ".join(text.split()) for (text,) in store.database.rows(sql))
    assert store.database.value("PRAGMA user_version") == 1
    assert hashlib.sha256(schema.encode()).hexdigest()[:16] == "f8efa89cf62b42fd"
    one = Descriptors(*map(np.array, ([1.5], [2], [[0, 0.2, 1, 1]], [3], [[0.6, -0.8]], [0.5])))
    assert descriptors.Layout(1, 256, 6).per_row == 19
    for bits, code in (8, "5f81"), (6, "d000 0000 8000"):
        record = descriptors.Layout(1, 2, bits).encode(one).tobytes()
        assert record.hex(" ", -2) == f"0000 0000 0000 f83f 0000 3333 ffff ffff 0038 0203 {code}"


def test_the_same_bytes_again_change_nothing(store):
    first = put(store, 1, label="first")
    again = store.add(made_up(2), name="x", sha256=digest(1), collection="y", label="z")
    assert again == (first, False)
    assert (first.id, first.has_previews, len(store)) == (digest(1)[:10], True, 1)
    assert_whole(store, 1)


def test_ids_lengthen_on_collision_and_keys_are_never_reused(store):
    ids = [put(store, 1, sha256="a" * 11 + digit * 53).id for digit in "012"]
    assert ids == ["a" * 10, "a" * 11, "a" * 11 + "2"]
    key = store.key(ids[2])
    store.remove(ids[2])
    assert store.key(put(store, 2).id) > key
    assert store.by_key(key) is None


@quick
@given(text=st.text(st.characters() | st.sampled_from("%_'\"\\\0\udcff"), min_size=1))
def test_any_text_is_kept_and_found_literally(store, text):
    reference = put(store, 1, name=f"/{text}", label=text, collection=text)
    assert (reference.reference, reference.label, reference.collection) == (f"/{text}", text, text)
    assert list(store.references(text, text)) == [reference]
    assert store.count(text + "%") == 0
    with pytest.raises(LibraryError):
        store.get(text)
    store.remove(reference.id)


def test_listing_filters_and_pages(store, monkeypatch):
    monkeypatch.setattr("seenit.store.references.PAGE", 2)
    added = [put(store, n, name=f"Straße {n}", collection="ab"[n % 2]) for n in range(7)]
    assert list(store.references("STRASSE")) == added
    assert list(store.references(limit=3, offset=2)) == added[2:5]
    assert list(store.references(collection="b", offset=1)) == added[3::2]
    assert list(store.references(added[4].id)) == [added[4]]
    assert (store.count(collection="a"), store.count("e 3")) == (4, 1)


@quick
@given(start=st.integers(-4, 60), length=st.integers(0, 60))
def test_a_span_gives_exactly_what_lies_in_it(store, start, length):
    half = made_up(1, 100)
    second = replace(half.descriptors, tracks=np.ones(100, np.uint8))
    both = Descriptors.joined([half.descriptors, second])
    previews = (*half.previews, Preview(3.0, 1, b"second track"))
    key = store.key(put(store, 1, replace(half, descriptors=both, previews=previews)).id)
    span = Span(start / 2, (start + length) / 2)
    got, wanted = (
        store.descriptors(key, span),
        both[(both.times >= span.start) & (both.times <= span.end)],
    )
    assert ((got.vectors * wanted.vectors).sum(1) > 0.999).all()
    for name in "times", "tracks", "turns", "regions", "bias":
        np.testing.assert_allclose(getattr(got, name), getattr(wanted, name), atol=0.0005)
    assert store.previews(key, span) == [
        p for p in half.previews if span.start <= p.time <= span.end
    ]
    assert store.preview_times(key, 1).tolist() == [3.0]


def test_the_nearest_preview_is_found_across_rows_and_past_the_ends(store):
    fingerprint = made_up(1, 100)
    id, without = put(store, 1, fingerprint).id, put(store, 2, made_up(2, preview_bytes=0)).id
    with Library(store.folder) as library:
        for time in np.arange(-1, 27, 0.1):
            nearest = min(fingerprint.previews, key=lambda preview: abs(preview.time - time))
            assert library.preview(id, time) == nearest
        assert library.preview(without, 0) is None


@pytest.mark.parametrize("dimensions", [2, 100, 256, 2048, 5000])
def test_any_number_of_dimensions(store, dimensions):
    put(store, 0, made_up(0, 0, dimensions))
    put(store, 1, fingerprint := made_up(1, 1 if dimensions == 2 else 30, dimensions))
    assert_whole(store, 1, fingerprint)
    assert store.descriptors(1).vectors.shape == (0, dimensions)


def test_a_refused_add_leaves_nothing(store, encoder_file):
    put(store, 1)
    poisoned = made_up(2, vectors=np.full((3, 64), np.nan, np.float32))
    for fingerprint, more, cause in [
        (made_up(2, dimensions=32), {}, "dimensions"),
        (poisoned, {}, "finite"),
        (made_up(2), {"encoder": encoder_file}, "another encoder"),
    ]:
        with pytest.raises(LibraryError, match=cause):
            put(store, 2, fingerprint, **more)
    assert len(store) == 1
    assert put(store, 2, encoder=store.encoder)


def test_ignored_stretches_are_validated_and_merged(store):
    id = put(store, 1).id
    assert store.ignore(id, [Span(6, 7), Span(0, 2), Span(1, 3)]).ignored == (
        Span(0, 3),
        Span(6, 7),
    )
    for bad in (2, 1), (-1, 1), (1, 1), (math.nan, 2), (1, math.inf), (11, 12):
        with pytest.raises(SeenitError, match="can't ignore"):
            store.ignore(id, [Span(*bad)])
    assert len(store.get(id).ignored) == 2
    assert store.ignore(id, []).ignored == ()


def test_collections(store):
    put(store, 1, collection="films")
    store.set_collection(music := Collection("music", 0.95, 0.8, ("sound",)))
    assert store.collections() == [Collection("films"), music]
    for bad in {"flag": 0}, {"review": math.nan}, {"flag": 0.5}, {"evidence": ()}:
        with pytest.raises(SeenitError):
            store.set_collection(replace(music, **bad))
    assert store.collection("music") == music


def test_what_is_not_a_library_is_refused(tmp_path):
    with pytest.raises(LibraryError, match="no library"):
        Store.open(tmp_path)
    for data, cause in (b"", "not a seenit library"), (b"text " * 99, "not a database"):
        (tmp_path / "catalogue.db").write_bytes(data)
        with pytest.raises(LibraryError, match=cause):
            Store.open(tmp_path)


@pytest.mark.parametrize("was_killed", [False, True])
def test_a_newer_library_is_refused_untouched(store, tmp_path, encoder_file, was_killed):
    store.connection.execute("PRAGMA user_version = 2")
    if not was_killed:
        store.close()
    ignore = shutil.ignore_patterns("*-shm")
    folder = shutil.copytree(store.folder, tmp_path / "newer", ignore=ignore)
    before = contents(folder)
    for attempt in Store.open, lambda folder: Store.create(folder, encoder_file):
        with pytest.raises(LibraryError, match="newer version"):
            attempt(folder)
    if was_killed:  # Scratch space, without which a log can't be read.
        (folder / "catalogue.db-shm").unlink()
    assert contents(folder) == before


def test_racing_creators_share_one_private_library(tmp_path, encoder_file):
    def create_and_add(seed):
        with closing(Store.create(tmp_path / "new", encoder_file)) as store:
            put(store, seed)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(create_and_add, range(4)))
    with closing(Store.open(tmp_path / "new")) as store:
        assert len(store) == 4
        assert store.encoder.read_bytes() == b"weights"
        if os.name == "posix":
            paths = [store.folder, *store.folder.rglob("*")]
            assert not [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_a_moved_folder_works(store, small_segments, tmp_path):
    for seed in range(4):
        put(store, seed)
        store.maintain()
    store.close()
    with closing(Store.open(store.folder.rename(tmp_path / "mové #1 100%"))) as moved:
        assert moved.encoder.exists()
        for seed in range(4):
            assert_whole(moved, seed)


def test_a_read_only_folder_is_searched_and_left_alone(store, monkeypatch):
    put(store, 1)
    store.close()
    before = contents(store.folder)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions don't bind root.
    with closing(Store.open(store.folder)) as reader:
        assert_whole(reader, 1)
        with pytest.raises(LibraryError, match="read-only"):
            put(reader, 2)
        assert contents(store.folder) == before
        put(store, 2)
        assert_whole(reader, 2)


def test_an_hour_of_descriptors_takes_3_megabytes_and_previews_waste_little(store):
    def size():
        store.maintain()
        return sum(path.stat().st_size for path in store.folder.rglob("*") if path.is_file())

    put(store, 1, made_up(1, 17_000, 256, preview_bytes=0))
    assert (bare := size()) / 17_000 * 3 * 3600 < 3.1e6
    assert list((store.folder / "index").iterdir())
    put(
        store,
        2,
        replace(
            pictured := made_up(2, 1200, preview_bytes=4500), descriptors=Descriptors.empty(256)
        ),
    )
    assert size() - bare < 1.03 * sum(len(preview.jpeg) for preview in pictured.previews)


def test_other_programs_can_read_the_catalogue(store):
    put(store, 1, name="é")
    with closing(sqlite3.connect(store.folder / "catalogue.db")) as connection:
        assert connection.execute("SELECT CAST(name AS TEXT) FROM refs").fetchall() == [("é",)]
