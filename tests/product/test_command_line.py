import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from seenit import samples
from seenit.cli.main import main
from seenit.edits.saving import write_image
from seenit.media.walking import sha256


@pytest.fixture
def seenit(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("SEENIT_LIBRARY", str(tmp_path / "library"))

    def run(*args):
        code = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return (
            code,
            [json.loads(line) for line in out.splitlines()] if "--json" in args else out,
            err,
        )

    return run


def test_add_list_and_remove(seenit, archive, tmp_path):
    photo = archive / "photo.jpg"
    code, (added,), _ = seenit("add", photo, "--label", "Ada", "--collection", "art", "--json")
    assert (code, added["status"], added["id"]) == (0, "added", sha256(photo)[:10])
    _, (again,), _ = seenit("add", shutil.copy(photo, tmp_path / "renamed.mp4"), "--json")
    assert (again["status"], again["id"]) == ("exists", added["id"])
    _, (listed,), _ = seenit("list", "--json")
    assert (listed["label"], listed["collection"], listed["kind"]) == ("Ada", "art", "image")
    assert seenit("remove", added["id"], "unknown")[0] == 2
    assert seenit("remove", added["id"])[0] == 0
    assert seenit("list", "--json")[1] == []
    code, _, err = seenit("check", photo)
    assert (code, "is empty" in err) == (2, True)


def test_add_reads_a_table_and_says_what_has_nothing_to_match_on(seenit, tmp_path):
    write_image(tmp_path / "black.png", np.zeros((90, 90, 3), np.uint8))
    (tmp_path / "list.csv").write_text("Path;Label\nblack.png;Night\n")
    _, (added,), _ = seenit("add", "--csv", tmp_path / "list.csv", "--json")
    assert "nothing to match on" in added["note"]
    assert seenit("list", "--json")[1][0]["label"] == "Night"


def test_check_without_a_library_is_an_error_and_makes_none(seenit, archive, tmp_path):
    code, out, err = seenit("check", archive / "photo.jpg")
    assert (code, out) == (2, "")
    assert str(tmp_path / "library") in err
    assert not (tmp_path / "library").exists()


def test_exit_codes_and_a_bad_file_in_a_batch(seenit, stocked, archive, tmp_path):
    folder = tmp_path / "uploads"
    folder.mkdir()
    write_image(folder / "clean.png", samples.picture(77))
    (folder / "notes.txt").write_text("not media")
    check = "check", folder, "--library", stocked.path, "--json"
    code, lines, err = seenit(*check)
    assert (code, len(lines), "1 skipped" in err) == (0, 1, True)
    shutil.copy(archive / "photo.jpg", folder)
    assert seenit(*check)[0] == 1
    (folder / "broken.mp4").write_bytes((archive / "film.mp4").read_bytes()[:40])
    code, lines, err = seenit(*check)
    assert (code, "broken.mp4" in err) == (2, True)
    assert [(line["status"], line["verdict"]) for line in lines] == [
        ("unreadable", "review"),
        ("ok", "allow"),
        ("ok", "flag"),
    ]


def test_a_collection_has_its_own_thresholds_and_evidence(seenit, archive):
    photo = archive / "photo.jpg"
    seenit("add", photo, "--collection", "music")
    assert seenit("collection", "music", "--flag", "0.5", "--review", "0.8")[0] == 2
    assert seenit("collection", "music", "--evidence", "sound")[0] == 0
    assert seenit("check", photo)[0] == 0


def test_compare_prints_the_place_and_writes_the_evidence(
    seenit, archive, film, save_clip, tmp_path
):
    upload = save_clip([frame[:, ::-1].copy() for frame in film[48:120]], "a&b.mp4")
    page, plot = tmp_path / "report.html", tmp_path / "plot.png"
    code, out, _ = seenit("compare", upload, archive / "film.mp4", "--report", page, "--plot", plot)
    assert code == 1
    assert "film.mp4   0:00-0:06 is 0:04-0:10, mirrored" in out
    html = page.read_text(encoding="utf-8")
    assert sha256(upload) in html
    assert sha256(archive / "film.mp4") in html
    assert "a&amp;b.mp4" in html
    assert html.count("data:image/jpeg") == 7
    assert Image.open(plot).format == "PNG"


def test_against_needs_no_library_but_readable_references(seenit, archive, tmp_path):
    photo = archive / "photo.jpg"
    assert seenit("check", photo, "--against", photo)[0] == 1
    code, _, err = seenit("check", photo, "--against", tmp_path / "missing.mp4")
    assert (code, "missing.mp4" in err) == (2, True)
    assert not (tmp_path / "library").exists()


def test_a_check_leaves_all_that_is_heavy_to_its_worker(seenit, archive, tmp_path):
    photo, library = archive / "photo.jpg", tmp_path / "library"
    assert seenit("add", photo)[0] == 0
    script = (
        "import sys; from seenit.cli.main import main; "
        "print(main(sys.argv[1:]), 'numpy' in sys.modules)"
    )
    command = sys.executable, "-c", script, "check", photo, "--library", library
    assert subprocess.check_output(command, text=True).split()[-2:] == ["1", "False"]


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from seenit.cli.main import build_parser; build_parser(); "
        "print(sorted({'numpy', 'cv2', 'av', 'torch', 'fastapi', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_output_never_replaces_an_input(seenit, archive, tmp_path):
    upload = write_image(tmp_path / "upload.png", samples.picture(3))
    before = upload.read_bytes()
    assert seenit("check", "--report", upload, archive)[0] == 2
    assert seenit("compare", upload, archive / "photo.jpg", "--plot", upload)[0] == 2
    assert upload.read_bytes() == before


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["chek", "a.mp4"], "did you mean check?"),
        (["check", "a.mp4", "--reprot=a.html"], "did you mean --report?"),
        (["check", "a.mp4", "--against", "b.mp4", "c.mp4"], "c.mp4 is left over"),
        (["check", "a.mp4", "--jobs", "0"], "whole number above 0"),
        (["add", ""], "the path is empty"),
        (["list", "--library", "~no such user/library"], "there is no library"),
        (["repeats", "a.ts", "--csv", "missing/a.csv"], "doesn't exist"),
        (["programmes", "a.ts", "--chapters", "."], "is a folder"),
        (["shots", "a.ts", "--csv", "a.ts/lists"], "is not a folder"),
        (["repeats", "a.ts", "b.ts", "--edl", "a.edl"], "give --edl a folder"),
    ],
)
def test_mistakes_are_named_before_any_work(seenit, tmp_path, monkeypatch, args, words):
    monkeypatch.chdir(tmp_path)
    for name in "a.ts", "b.ts":
        (tmp_path / name).touch()
    code, out, err = seenit(*args)
    assert (code, out, words in err) == (2, "", True)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_tilde_a_folders_row_and_one_threshold(seenit, archive, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "art").mkdir()
    for seed in 1, 2:
        write_image(tmp_path / f"art/{seed}.png", samples.picture(seed))
    (tmp_path / "list.csv").write_text("path,label\nart/2.png,Second\n~/art,All\n")
    assert seenit("add", "--csv=~/list.csv")[0] == 0
    assert [line["label"] for line in seenit("list", "--json")[1]] == ["Second", "All"]
    uploads = archive / "photo.jpg", "~/art/1.png"
    assert seenit("check", *uploads, "--flag", "0.69", "--report=~/page.html")[0] == 1
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.index("1.png") < page.index("photo.jpg")


def test_a_name_that_the_pipe_cannot_encode_is_still_printed(stocked):
    command = sys.executable, "-m", "seenit", "check", "\u732b.mp4", "--library", stocked.path
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, env=environment, capture_output=True, timeout=120)
    assert done.stdout.split() == [rb"\u732b.mp4", b"UNREADABLE"]


@pytest.mark.skipif(os.name != "posix", reason="Windows can't catch being terminated")
def test_being_terminated_leaves_no_temporary_library(archive, tmp_path):
    script = (
        "import os, signal; from seenit.cli import main, verdicts; "
        "verdicts.warn = lambda result: os.kill(os.getpid(), signal.SIGTERM); main.main()"
    )
    command = sys.executable, "-c", script, "check", "gone.jpg", "--against", archive / "photo.jpg"
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, timeout=120)
    assert (done.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])


def test_a_backup_keeps_the_servers_tokens(seenit, archive, tmp_path):
    seenit("add", archive / "photo.jpg")
    seenit("token", "create", "pipeline", "--role", "submit")
    assert seenit("backup", tmp_path / "copy")[0] == 0
    assert "pipeline" in seenit("token", "list", "--library", tmp_path / "copy")[1]
