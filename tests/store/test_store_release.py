"""A library that version 0.1.0 wrote, with `store_release.py`, keeps working."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from seenit import Library
from seenit.cli.main import main
from seenit.reindex import reindex
from seenit.server.text import plain
from seenit.settings import SHIPPED_ENCODER
from seenit.store import segments
from seenit.store.doctor import doctor

FOUND = {
    "excerpt.mp4": [("film.mp4", ("picture",), 5)],
    "intro.mp4": [],
    "photo.jpg": [("photo.jpg", ("picture",), 0)],
    "tune.wav": [("film.mp4", ("sound",), 4)],
    "unrelated.jpg": [],
}


@pytest.fixture
def library(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1.zip"), tmp_path)
    with ThreadPoolExecutor(1) as thread, Library(tmp_path / "library", executor=thread) as library:
        yield library


def assert_as_released(library):
    facts = json.loads((library.path.parent / "facts.json").read_text())
    now = {"references": list(library), "collections": library.collections()}
    for name, items in plain(now).items():
        assert [item | old for item, old in zip(items, facts[name], strict=True)] == items
    assert doctor(library.store, repair=False) == []
    assert {
        Path(result.query).name: [
            (match.reference, first.evidence, round(first.ref_start - first.query_start))
            for match in result.matches
            for first in match.segments[:1]
        ]
        for result in library.check_all(library.path.parent / "uploads")
    } == FOUND


def test_it_opens_whole_and_matches_with_its_own_encoder(library):
    assert_as_released(library)
    # A segment that FAISS can't read would go unnoticed: it is searched exactly.
    [segment] = library.path.glob("index/*")
    vectors = library.store.descriptors(1).vectors[:1]
    assert segments.search(segment, vectors, {0: ()}, 1, lambda lists: lists).scores[0] > 0.8

    upload = library.path.parent / "uploads/unrelated.jpg"
    [added] = library.add(upload)
    assert library.check(upload).matches[0].id == added.id


def test_doctor_points_to_reindex_which_keeps_everything(library, capsys):
    def suggests_reindex():
        assert main(["doctor", "--library", str(library.path)]) == 0
        return "seenit reindex" in capsys.readouterr().err

    assert suggests_reindex()
    assert reindex(library, SHIPPED_ENCODER)
    assert not suggests_reindex()
    assert_as_released(library)
