"""The commands, on generated files."""

import json
import os
import shutil
from contextlib import closing
from itertools import accumulate, chain

import cv2
import numpy as np
import pytest
from PIL import Image

from seenit import Library, LibraryError, SeenitError, samples
from seenit.analyses import ledger
from seenit.analyses.dupes import Scan, dupes
from seenit.analyses.programmes import programmes
from seenit.analyses.repeats import repeats
from seenit.cli.main import main
from seenit.edits.saving import write_image, write_video
from seenit.media.walking import sha256
from seenit.reports.cutlists import write_edl
from seenit.structure.results import Occurrence, Repeat
from seenit.tables import read_table
from seenit.workers import Workers

SIZE = 320, 180


def clip(seed, seconds):
    return list(samples.clip(seed, seconds, *SIZE))


def take(scene, action, seconds):
    return list(samples.take(scene, action, seconds, *SIZE, sway=0))


def save(path, *pieces):
    return write_video(path, chain(*pieces), samples.RATE, preset="ultrafast")


def run(capsys, *args):
    code = main([*map(str, args), "--json"])
    out, err = capsys.readouterr()
    return code, [json.loads(line) for line in out.splitlines()], err


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as executor:
        yield {"executor": executor, "jobs": 1}


def test_repeats_finds_spots_and_leaves_the_presenter(tmp_path, capsys):
    spot, other, card = clip(1, 5.5), clip(2, 5), [samples.picture(77, *SIZE)] * 60
    black = [np.zeros((*SIZE[::-1], 3), np.uint8)] * 9
    first = [take(9, 1, 5), spot, other, black, card, clip(3, 2.25), spot, black, take(9, 2, 5)]
    second = [card, clip(4, 1.75), other, [samples.picture(78, *SIZE)] * 180]
    names = (
        save(tmp_path / "<b>.mp4" if os.name == "posix" else tmp_path / "a.mp4", *first),
        save(tmp_path / "b.mp4", *second),
    )
    (tmp_path / "torn.mp4").write_bytes(b"\0\0\0 ftypisom")
    page, table, lists = tmp_path / "page.html", tmp_path / "table.csv", tmp_path / "lists"
    outputs = "--report", page, "--csv", table, "--edl", lists
    code, groups, err = run(capsys, "repeats", *names, tmp_path / "torn.mp4", "--jobs", 1, *outputs)
    assert (code, "torn.mp4" in err) == (2, True)
    edges = [
        list(accumulate((len(x) / samples.RATE for x in xs), initial=0)) for xs in (first, second)
    ]
    expected = [[(0, 1), (0, 6)], [(0, 2), (1, 2)], [(0, 4), (1, 0)]]
    assert [[tuple(each.values()) for each in group["occurrences"]] for group in groups] == [
        [
            (str(names[file]), *(pytest.approx(time, abs=0.3) for time in edges[file][at : at + 2]))
            for file, at in group
        ]
        for group in expected
    ]
    assert [row["group"] for row in read_table(table, "video", "start", "end")] == list("112233")
    assert len((lists / f"{names[0].stem}.edl").read_text().splitlines()) == 2
    assert page.read_text().count("data:image/jpeg") > 3
    assert "<b>.mp4" not in page.read_text()


def test_an_edl_joins_a_break_and_leaves_reruns_in(tmp_path):
    def aired(start, end):
        return Repeat((Occurrence("a", start, end), Occurrence("b", 0, end - start)), end - start)

    write_edl(tmp_path / "a.edl", "a", [aired(35.5, 50), aired(5, 35), aired(60, 900)], 180)
    assert (tmp_path / "a.edl").read_bytes() == b"5.000\t50.000\t3\n"


def test_an_option_without_its_value_overwrites_no_recording(tmp_path, capsys):
    for name in "a.ts", "a.rec":
        (tmp_path / name).write_bytes(b"G\0\0")
        for command in "repeats", "shots":
            assert main([command, "--edl", str(tmp_path / name), str(tmp_path / "b.ts")]) == 2
            assert "would write over it" in capsys.readouterr().err


def test_programmes_writes_chapters(tmp_path, capsys):
    def slide(number):
        page = np.full((*SIZE[::-1], 3), 240, np.uint8)
        for line in range(1, 7):
            cv2.putText(page, f"Point {number}.{line} of the talk", (20, 26 * line), 0, 0.6, 0, 2)
        return [page] * 24

    cartoon = [take(20 + shot % 2, shot, 2) for shot in range(4)]
    video = save(tmp_path / "evening.mp4", *cartoon, *map(slide, range(4)))
    outputs = "--chapters", tmp_path / "chapters.txt", "--report", tmp_path / "page.html"
    code, lines, _ = run(capsys, "programmes", video, "--shortest", 5, "--jobs", 1, *outputs)
    assert (code, lines) == (0, [{"start": 0, "end": 8}, {"start": 8, "end": 16}])
    chapters = (tmp_path / "chapters.txt").read_text()
    assert chapters.startswith(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=8000\n")
    assert "2 programmes" in (tmp_path / "page.html").read_text()


def test_recordings_that_hold_nothing(tmp_path, workers):
    black = save(tmp_path / "black.mp4", [np.zeros((90, 160, 3), np.uint8)] * 36)
    assert repeats(black, **workers) == []
    assert [(each.start, each.end) for each in programmes(black, **workers)] == [(0, 3)]
    with pytest.raises(SeenitError, match="not a video"):
        repeats(write_image(tmp_path / "photo.jpg", samples.picture(1)), **workers)
    with pytest.raises(SeenitError, match="folder"):
        programmes(tmp_path)
    with pytest.raises(SeenitError, match="shortest"):
        repeats(black, shortest=float("nan"))


def test_takes_of_one_scene_are_nearer_in_style_than_another_video(tmp_path, capsys):
    first, second = (save(tmp_path / f"{action}.mp4", take(7, action, 4)) for action in (1, 2))
    plot = tmp_path / "style.png"
    _, (related,), _ = run(capsys, "compare", first, second, "--jobs", 1, "--style-plot", plot)
    _, (other,), _ = run(
        capsys, "compare", first, save(tmp_path / "x.mp4", clip(5, 4)), "--jobs", 1
    )
    assert list(related["style"]["features"]) == [
        "colour",
        "texture",
        "shape",
        "position",
        "motion",
    ]
    assert related["style"]["overall"] > other["style"]["overall"] + 0.2
    assert Image.open(plot).width > 500


def test_dupes_tells_copies_from_excerpts(tmp_path, capsys):
    (folder := tmp_path / "media").mkdir()
    film, other, intro = clip(1, 5), clip(2, 4), clip(3, 3)
    save(folder / "film.mp4", film)
    save(folder / "small.mp4", [frame[::2, ::2] for frame in film])
    save(folder / "compilation.mp4", intro, film, other)
    save(folder / "episode.mp4", intro, clip(4, 4))
    photo = samples.picture(5, 640, 480)
    write_image(folder / "photo.jpg", photo)
    write_image(folder / "turned.jpg", np.rot90(photo[::2, ::2]))
    write_image(folder / "collage.jpg", np.hstack([photo, samples.picture(6, 640, 480)]))
    (folder / "notes.txt").write_text("not media")
    before = {path: sha256(path) for path in folder.iterdir()}
    options = "--library", tmp_path / "library", "--report", tmp_path / "page.html", "--jobs", 1
    code, groups, _ = run(capsys, "dupes", folder, *options)

    def names(files):
        return " ".join(os.path.relpath(file, folder) for file in files)

    found = {names(each["files"]): names(x["file"] for x in each["excerpts"]) for each in groups}
    assert code == 0
    assert found == {
        "film.mp4 small.mp4": "",
        "photo.jpg turned.jpg": "",
        "compilation.mp4": "film.mp4",
        "collage.jpg": "photo.jpg",
    }
    spare = sum((folder / name).stat().st_size for name in ("small.mp4", "turned.jpg"))
    assert sum(group["reclaimable"] for group in groups) == spare
    assert groups[0]["reason"] == "it has the most pixels"
    assert "2 groups of copies" in (tmp_path / "page.html").read_text()
    assert {path: sha256(path) for path in folder.iterdir()} == before


def test_a_rescan_reads_only_what_changed(tmp_path, workers):
    for seed in 1, 2:
        write_image(tmp_path / f"{seed}.jpg", samples.picture(seed))
    os.link(tmp_path / "1.jpg", tmp_path / "another name.jpg")
    with Scan(tmp_path / "library", **workers) as scan:
        assert (scan.dupes(tmp_path), scan.read) == ([], 2)
        assert (scan.dupes(tmp_path), scan.read) == ([], 0)
        old = sha256(tmp_path / "2.jpg")[:10]
        shutil.copy(tmp_path / "1.jpg", tmp_path / "2.jpg")
        (group,) = scan.dupes(tmp_path)
        assert (group.files, scan.read) == ((str(tmp_path / "1.jpg"), str(tmp_path / "2.jpg")), 1)
        with pytest.raises(LibraryError):
            scan.thumbnail(old)
        (tmp_path / "2.jpg").unlink()
        assert scan.dupes(tmp_path) == []


def test_links_found_under_other_rules_are_verified_again(tmp_path, workers, monkeypatch):
    write_image(tmp_path / "1.jpg", samples.picture(1))
    with Scan(tmp_path / "library", **workers) as scan:
        scan.dupes(tmp_path)
    for rules, kept in (ledger.RULES, 1), (ledger.RULES + 1, 0):
        monkeypatch.setattr(ledger, "RULES", rules)
        with closing(ledger.Ledger(tmp_path / "library/scan/files.db")) as opened:
            assert (len(opened.files()), len(opened.findings())) == (1, kept)


def test_a_scan_is_no_part_of_the_references(tmp_path, workers):
    photo, other = (write_image(tmp_path / f"{seed}.jpg", samples.picture(seed)) for seed in (1, 2))
    with pytest.warns(UserWarning, match="no such file"):
        assert dupes([photo, tmp_path / "missing.jpg"], tmp_path / "library", **workers) == []
    with Library(tmp_path / "library", **workers) as library:
        with pytest.raises(LibraryError):
            library.check(photo)
        library.add(other)
        assert library.check(photo).verdict == "allow"
