import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sound_kit import add, catalogue, cut, find, listen, music, remove, same

from seenit.errors import SeenitError
from seenit.matching.sound import find_sound
from seenit.soundprint import TICKS, Soundprint
from seenit.store import sound as store
from seenit.store import sound_shelves as shelves
from seenit.store.sound_quads import SOUGHT, STORED, find_quads

TABLES = ("sound_peaks", "sound_tracks", "sound_shelves", "sound_pages")


def random_print(seed, seconds):
    """As many peaks as a print ever has."""
    dice, count = np.random.default_rng(seed), 60 * seconds
    return Soundprint(
        np.zeros(count, np.int32),
        np.sort(dice.integers(0, seconds * TICKS, count)) / TICKS,
        dice.integers(0, 1700, count).astype(np.int16),
        dice.integers(1, 256, count).astype(np.uint8),
    )


def count(connection, table):
    return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_print_comes_back_as_it_went_in():
    soundprint = listen(music(1, 70), music(2, 36))
    connection = catalogue(soundprint, Soundprint.empty())
    assert same(store.load(connection, 0), soundprint)
    assert same(
        store.load_stretch(connection, 0, 0, 60, 66), soundprint.by_track()[0].between(60, 66)
    )
    assert len(store.load(connection, 1)) == 0


def test_removal_leaves_nothing_and_cannot_be_skipped():
    connection = catalogue(*(random_print(key, 10) for key in range(6)))
    with pytest.raises(sqlite3.IntegrityError):
        connection.execute("DELETE FROM refs")
    for key in range(6):
        remove(connection, key)
    assert [count(connection, table) for table in TABLES] == [0, 0, 0, 0]


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.lists(st.integers(0, 11), min_size=8, max_size=24))
def test_any_adds_and_removals_leave_just_the_right_references(toggles):
    prints = [random_print(key, 4 + key) for key in range(12)]
    connection, present = catalogue(), set()
    for key in toggles:
        remove(connection, key) if key in present else add(connection, key, prints[key])
        present ^= {key}
    for key in set(toggles):
        found = find_sound(connection, prints[key])
        assert [finding.key for finding in found] == [key] * (key in present)
        assert all(abs(f.segment.ref_start - f.segment.query_start) < 0.02 for f in found)
    stored = sum(len(find_quads(prints[key], 0, 64, STORED).shapes) for key in present)
    assert connection.execute("SELECT total(entries) FROM sound_shelves").fetchone()[0] == stored


@pytest.mark.parametrize("seconds", [1, 6])
def test_the_paged_index_agrees_with_brute_force(seconds):
    reference = random_print(1, 600)
    query = reference.between(20, 20 + seconds)
    hits = next(store.lookup(catalogue(reference), query, 0, 64))
    ours, theirs = find_quads(query, 0, 64, SOUGHT), find_quads(reference, 0, 600, STORED)
    rows = np.flatnonzero(np.isin(theirs.shapes, ours.shapes))
    shifts = ours.pitches[:, None] - theirs.pitches[rows]
    is_alike = ours.shapes[:, None] == theirs.shapes[rows]
    low, high = shelves.SHIFTS
    surely, at_most = (
        (is_alike & (shifts > low - slack) & (shifts < high + slack)).sum() for slack in (0, 9)
    )
    assert 0 < surely <= len(hits.times) <= at_most


def test_many_references_make_few_shelves_and_under_3_mb_an_hour():
    connection = catalogue(*(random_print(key, 60) for key in range(60)))
    assert count(connection, "sound_shelves") <= 9
    assert len(connection.serialize()) < 3e6


def test_a_rolled_back_insert_leaves_the_index_as_it_was():
    connection = catalogue(*(random_print(key, 20) for key in range(3)))
    before = list(connection.iterdump())
    connection.execute("INSERT INTO refs VALUES (3)")
    store.insert(connection, 3, random_print(3, 20))
    assert find_sound(connection, random_print(3, 20)) and connection.in_transaction
    connection.rollback()
    assert list(connection.iterdump()) == before


def test_a_search_is_not_upset_by_another_writer(tmp_path, monkeypatch):
    path, locate = tmp_path / "catalogue", store.locate
    with (
        closing(catalogue(listen(music(1, 36)), path=path)) as reader,
        closing(catalogue(path=path)) as writer,
    ):

        def locate_after_removal(*arguments):
            remove(writer, 0)
            return locate(*arguments)

        monkeypatch.setattr(store, "locate", locate_after_removal)
        assert [found.key for found in find(reader, cut(music(1, 36), 3, 11))] == [0]
        assert not find(reader, cut(music(1, 36), 3, 11))


def test_sound_past_the_longest_timeline_is_refused():
    peaks = random_print(1, 5)
    with pytest.raises(SeenitError, match="hour 582"):
        catalogue(replace(peaks, times=peaks.times + shelves.LONGEST))
