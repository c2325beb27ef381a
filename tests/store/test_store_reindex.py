import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from store_kit import contents

from seenit import Library, LibraryError, SeenitError
from seenit.cli.main import main
from seenit.reindex import reindex
from seenit.settings import SHIPPED_ENCODER
from seenit.store.doctor import doctor


@pytest.fixture
def other_encoder(tmp_path):
    """The same network with a `doc_string` appended, so old and new vectors can be compared."""
    (path := tmp_path / "other.onnx").write_bytes(SHIPPED_ENCODER.read_bytes() + b"\x32\x03new")
    return path


@pytest.fixture
def originals(media, tmp_path):
    return shutil.copytree(media / "archive", tmp_path / "archive")


@pytest.fixture
def library(tmp_path):
    with ThreadPoolExecutor(1) as thread, Library(tmp_path / "library", executor=thread) as library:
        yield library


def test_references_whose_files_are_gone_or_changed_come_from_previews(
    library, originals, media, other_encoder
):
    library.add(originals)
    before, old = list(library), [library.store.descriptors(key) for key in (1, 2, 3)]
    (originals / "film.mp4").unlink()
    shutil.copy(media / "uploads/unrelated.jpg", originals / "photo2.jpg")
    moved = []
    assert reindex(library, other_encoder, moved.append)
    assert [one.source for one in moved] == ["previews", "previews", "file"]
    assert list(library) == before
    assert library.store.encoder.read_bytes() == other_encoder.read_bytes()
    for key, was in enumerate(old, 1):
        now = library.store.descriptors(key)
        np.testing.assert_array_equal(now.regions, was.regions)
        assert (now.vectors * was.vectors).sum(1).mean() > 0.85
    found = [
        [match.id for match in result.matches] for result in library.check_all(media / "uploads")
    ]
    assert found == [[before[0].id], [before[1].id], []]
    assert doctor(library.store) == []
    assert not reindex(library, other_encoder)


def test_a_reference_with_neither_file_nor_previews_stops_it_at_once(
    library, originals, other_encoder
):
    library.add(originals / "photo2.jpg", previews=False)
    (originals / "photo2.jpg").rename(originals / "away")
    library.store.close()
    before = contents(library.path)
    with pytest.raises(LibraryError, match=r"photo2\.jpg.*no previews"):
        reindex(library, other_encoder)
    with pytest.raises(SeenitError, match="ONNX"):
        reindex(library, originals / "away")
    library.store.close()
    assert {
        path: data for path, data in contents(library.path).items() if path.suffix != ".lock"
    } == {path: data for path, data in before.items() if path.suffix != ".lock"}
    (originals / "away").rename(originals / "photo2.jpg")
    assert reindex(library, other_encoder)


def test_it_resumes_and_takes_in_what_changes_meanwhile(library, originals, media, other_encoder):
    first, second = library.add(sorted(originals.glob("*.jpg")))
    old, moved = library.store.encoder, []

    def interrupt(one):
        raise KeyboardInterrupt

    def meddle(one):
        if not moved:
            library.add(media / "uploads/unrelated.jpg")
            library.remove(first.id)
        assert library.store.encoder == old
        moved.append(one.id)

    with pytest.raises(KeyboardInterrupt):
        reindex(library, other_encoder, interrupt)
    assert library.check(media / "uploads/mirrored.jpg").matches[0].id == first.id
    assert reindex(library, other_encoder, meddle)
    assert moved == [reference.id for reference in library] and moved[0] == second.id
    assert library.check(media / "uploads/unrelated.jpg").verdict == "flag"


def test_an_encoder_with_its_weights_in_a_second_file_is_refused(tmp_path, monkeypatch):
    """From this folder it would load, and the library's copy would then work nowhere else."""
    onnx = pytest.importorskip("onnx")
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(SHIPPED_ENCODER), "split.onnx", save_as_external_data=True)
    with (
        ThreadPoolExecutor(1) as thread,
        Library("new", encoder="split.onnx", executor=thread) as library,
        pytest.raises(SeenitError, match="in one file"),
    ):
        library.create()
    assert not library.path.exists()


def test_the_command(library, originals, other_encoder, capsys):
    [added] = library.add(originals / "photo2.jpg")
    options = ["--library", str(library.path), "--encoder", str(other_encoder), "--json"]
    assert main(["reindex", *options]) == 0
    line = {"reference": added.reference, "id": added.id, "source": "file"}
    assert json.loads(capsys.readouterr().out) == line
