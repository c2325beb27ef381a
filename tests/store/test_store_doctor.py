import json
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from store_kit import assert_whole, contents, made_up, put, segment_files

from seenit.cli.main import main
from seenit.errors import LibraryError
from seenit.settings import SHIPPED_ENCODER
from seenit.sound.peaks import find_peaks
from seenit.store import sound
from seenit.store.backup import backup
from seenit.store.doctor import doctor
from seenit.store.store import Store


@pytest.fixture
def filled(store, small_segments):
    for seed in range(4):
        put(store, seed)
        store.maintain()
    store.close()
    return store


def flip(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 0x10
    path.write_bytes(data)


def run(capsys, store, *arguments):
    code = main([*arguments, "--json", "--library", str(store.folder)])
    return code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_damaged_segment_is_reported_and_rebuilt(filled, capsys):
    assert run(capsys, filled, "doctor") == (0, [])
    flip(segment_files(filled)[0], -200)
    before = contents(filled.folder)
    code, [finding] = run(capsys, filled, "doctor", "--no-repair")
    assert (code, finding["repaired"], contents(filled.folder)) == (2, False, before)
    assert run(capsys, filled, "doctor") == (0, [finding | {"repaired": True}])
    assert doctor(filled) == []
    assert_whole(filled, 1)


def test_rebuilding_replaces_every_segment(filled, capsys):
    before = segment_files(filled)
    assert run(capsys, filled, "doctor", "--rebuild") == (0, [])
    assert segment_files(filled) and not set(segment_files(filled)) & set(before)
    assert_whole(filled, 2)


@pytest.mark.parametrize(("part", "column"), [("previews", "jpegs"), ("descriptors", "records")])
def test_one_flipped_bit_is_traced_to_its_reference(filled, part, column):
    data = filled.database.value(f"SELECT {column} FROM {part} ORDER BY rowid DESC")
    filled.close()
    flip(path := filled.database.path, path.read_bytes().index(data[:40]))
    [finding] = doctor(filled)
    assert finding.problem == f"the {part} of clip 3 are damaged" and not finding.repaired
    filled.remove(finding.id)
    assert doctor(filled) == []


@pytest.mark.parametrize(("tree", "repaired"), [("refs_by_collection", True), ("refs", False)])
def test_a_damaged_page_is_repaired_only_if_it_is_derived(filled, tree, repaired):
    page = filled.database.value("SELECT rootpage FROM sqlite_master WHERE name = ?", tree)
    filled.close()
    path = filled.database.path
    flip(
        path, path.read_bytes().index(b"all", (page - 1) * 4096) if repaired else (page - 1) * 4096
    )
    [finding] = doctor(filled)
    assert "catalogue is damaged" in finding.problem and finding.repaired == repaired
    assert bool(doctor(filled)) != repaired


def chords(seed):
    pitches = np.random.default_rng(seed).uniform(0.2, 1.5, (4, 150, 1))
    samples = np.sin(np.arange(800) * pitches).mean(0) * np.hanning(800)
    return find_peaks(samples.ravel().astype(np.float32), 0.0, 0)


def test_sound_is_stored_verified_rebuilt_and_removed(store):
    peaks, tables = chords(0), ("peaks", "tracks", "shelves", "pages")
    reference = put(store, 1, replace(made_up(1), sound=peaks))
    assert len(sound.load(store.connection, 1)) == len(peaks)
    pages = store.database.rows("SELECT entries FROM sound_pages")
    assert pages and doctor(store) == []
    store.connection.execute("UPDATE sound_pages SET entries = substr(entries, 9)")
    assert [finding.repaired for finding in doctor(store)] == [True]
    assert store.database.rows("SELECT entries FROM sound_pages") == pages
    store.remove(reference.id)
    assert not any(store.database.rows(f"SELECT * FROM sound_{table}") for table in tables)


def test_removing_many_sounds_rewrites_their_shelf_once(store, monkeypatch):
    ids = [put(store, seed, replace(made_up(seed), sound=chords(0))).id for seed in range(4)]
    rewrite = Mock(wraps=sound.shelves.rewrite)
    monkeypatch.setattr(sound.shelves, "rewrite", rewrite)
    store.remove_all(ids[:3])
    assert rewrite.call_count == 1 and doctor(store) == []
    assert store.database.rows("SELECT key FROM sound_tracks") == [(4,)]


def test_a_lost_encoder_is_restored_if_it_is_the_shipped_one(store, tmp_path):
    with closing(Store.create(tmp_path / "shipped", SHIPPED_ENCODER)) as shipped:
        for library in store, shipped:
            library.encoder.unlink()
            [finding] = doctor(library)
            assert finding.repaired == library.encoder.exists() == (library is shipped)


def test_a_backup_is_one_moment_of_a_live_library(filled, tmp_path, monkeypatch):
    monkeypatch.setattr("seenit.store.backup.PAGES_A_STEP", 8)
    seeds = iter(range(10, 99))

    def meddle(done):
        put(filled, next(seeds))
        filled.maintain()

    assert backup(filled, tmp_path / "copy", meddle) == 4 < len(filled) - 1
    with closing(Store.open(tmp_path / "copy")) as copy:
        assert doctor(copy, repair=False) == [] and segment_files(copy)
        assert copy.database.value("PRAGMA journal_mode") == "wal"
        for seed in range(4):
            assert_whole(copy, seed)


def test_a_backup_overwrites_nothing(filled, tmp_path, capsys):
    target = tmp_path / "copy"
    assert run(capsys, filled, "backup", str(target)) == (
        0,
        [{"backup": str(target), "references": 4}],
    )
    before = contents(tmp_path)
    for taken in target, tmp_path, filled.folder / "inside":
        with pytest.raises(LibraryError, match="back up to"):
            backup(filled, taken)
    assert contents(tmp_path) == before
