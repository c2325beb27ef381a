from collections import Counter

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from store_kit import assert_whole, contents, made_up, near, put, segment_files, unit

from seenit import Library
from seenit.errors import LibraryError
from seenit.store import descriptors, segments
from seenit.store.neighbours import exact, share_of

pytestmark = pytest.mark.usefixtures("small_segments")


def fill(store, seeds):
    for seed in seeds:
        put(store, seed)
        store.maintain()


@settings(max_examples=40)
@given(st.lists(st.integers(1, 90), max_size=25), st.integers(1, 12), st.integers(1, 400))
def test_exact_search_is_brute_force_with_a_share_for_each_reference(sizes, k, block):
    dice = np.random.default_rng(len(sizes))
    addresses = [descriptors.addresses_of(n + 1)[:size] for n, size in enumerate(sizes)]
    addresses = np.array([address for run in addresses for address in run], np.int64)
    vectors, queries = (unit(dice.normal(size=(n, 8))) for n in (len(addresses), 3))
    blocks = ((addresses[n:][:block], vectors[n:][:block]) for n in range(0, len(vectors), block))
    found = exact(queries, blocks, k)
    for row, query in enumerate(queries):
        taken, wanted = Counter(), []
        for address in addresses[np.argsort(-(vectors @ query))]:
            taken[owner := descriptors.description_of(address)] += 1
            if taken[owner] <= share_of(k):
                wanted.append(address)
        assert found.addresses[found.rows == row].tolist() == wanted[:k]


def test_segments_find_what_exact_search_finds(store):
    for seed in range(100):
        put(store, seed, made_up(seed, 90, preview_bytes=0))
    queries = near(np.vstack([made_up(n, 90).descriptors.vectors[::3] for n in range(10)]), 0.7)
    truth = store.search(queries, 16)
    store.maintain()
    assert len(segment_files(store)) == 2
    hits = store.search(queries, 16)

    def true_matches(hits):
        columns = hits.rows, hits.keys, hits.times, hits.similarities.round(3)
        return set(
            zip(*(column[hits.keys == hits.rows // 30 + 1] for column in columns), strict=True)
        )

    assert len(true_matches(truth)) >= 300
    assert len(true_matches(truth) & true_matches(hits)) >= 0.99 * len(true_matches(truth))


@pytest.mark.parametrize("indexed", [False, True])
def test_static_references_cannot_crowd_out_another(store, indexed):
    scene = made_up(0, 1).descriptors.vectors
    for seed, (count, noise) in enumerate([(900, 0.05), (900, 0.4), (900, 0.6), (1, 1.0)]):
        put(store, seed, made_up(seed, vectors=near(scene.repeat(count, 0), noise, seed + 1)))
    if indexed:
        store.maintain()
    assert Counter(store.search(scene, 32).keys.tolist()) == {1: 8, 2: 8, 3: 8, 4: 1}


def test_an_add_is_searchable_at_once_and_rebuilds_nothing(store):
    fill(store, range(3))
    before = segment_files(store)
    fill(store, [3])
    assert segment_files(store) == before != []
    assert_whole(store, 3)


def test_segments_stay_few_and_each_vector_is_indexed_a_few_times(store, monkeypatch):
    built, build = [], segments.build
    monkeypatch.setattr(segments, "build", lambda blocks, n: built.append(n) or build(blocks, n))
    fill(store, range(90))
    assert len(segment_files(store)) <= 7
    assert sum(built) <= 3 * 90 * 40
    for seed in 0, 45, 89:
        assert_whole(store, seed)


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"Iw")])
def test_a_lost_segment_costs_no_match_and_is_built_again(store, harm):
    fill(store, range(6))
    harm(segment_files(store)[0])
    for seed in range(6):
        assert_whole(store, seed)
    store.maintain()
    assert [path.stat().st_size > 1000 for path in segment_files(store)] == [True, True]


def test_a_segment_that_cannot_be_opened_costs_no_match(store):
    fill(store, range(3))
    [path] = segment_files(store)
    path.unlink()
    path.mkdir()  # As unreadable as a file that Windows is about to delete.
    assert_whole(store, 1)


@pytest.mark.skipif(psutil.MACOS, reason="macOS does not list mapped files")
def test_a_closed_library_keeps_no_segment_mapped(store):
    def mapped():
        return [
            area
            for area in psutil.Process().memory_maps()
            if str(store.folder / "index") in area.path
        ]

    fill(store, range(3))
    with Library(store.folder) as library:
        assert_whole(library.store, 1)
        assert mapped()
    assert not mapped()


def test_a_snapshot_outlasts_removal_and_merging(store, monkeypatch):
    monkeypatch.setattr("seenit.store.store.READERS_GRACE", 0)
    fill(store, range(3))
    with store.snapshot():
        before = segment_files(store)
        store.remove(next(store.references()).id)
        fill(store, range(3, 16))
        assert not before[0].exists()
        assert len(store) == 3
        assert_whole(store, 0)
    assert len(store) == 15


@pytest.mark.parametrize("rewritten_below", [0, 10**9])
def test_removal_leaves_no_trace_on_the_disk(store, monkeypatch, rewritten_below):
    monkeypatch.setattr("seenit.store.store.REWRITTEN_ON_REMOVAL", rewritten_below)
    fill(store, range(10))
    scene = made_up(77, 1).descriptors.vectors
    secret = made_up(99, vectors=near(scene.repeat(300, 0), 0.1), preview_bytes=4500)
    reference = put(store, 99, secret, name="secret name", label="secret label")
    fill(store, range(10, 40))
    codes = descriptors.Layout(1, 64, 6).encode(secret.descriptors)["code"]
    traces = [b"secret", reference.sha256.encode(), *(code.tobytes() for code in codes[::7])]
    traces += [preview.jpeg[-16:] for preview in secret.previews[::7]]

    def likest_centre():
        indexes = (segments.faiss.read_index(str(path)) for path in segment_files(store))
        return max(index.quantizer.search(scene, 1)[0].max() for index in indexes)

    def traces_left():
        store.close()  # Closing a file that SQLite has open would drop its locks.
        disk = b"".join(contents(store.folder).values())
        return sum(trace in disk for trace in traces)

    assert likest_centre() > 0.95 and traces_left() > 0.9 * len(traces)
    assert store.remove(reference.id) == reference
    assert (store.folder / "catalogue.db-wal").stat().st_size == 0
    assert likest_centre() < 0.6 and traces_left() == 0
    indexed = sum(segments.faiss.read_index(str(path)).ntotal for path in segment_files(store))
    assert indexed == store.database.value(
        "SELECT sum(size) FROM descriptions WHERE segment NOT NULL"
    )
    for seed in range(40):
        assert_whole(store, seed)


def test_one_unknown_id_removes_nothing(store):
    ids = [put(store, seed).id for seed in range(3)]
    store.maintain()
    with pytest.raises(LibraryError, match="no reference"):
        store.remove_all([*ids, "unknown"])
    assert [reference.id for reference in store.remove_all(ids + ids)] == ids
    assert len(store.search(made_up(0).descriptors.vectors, 8).rows) == 0
    assert segment_files(store) == []
