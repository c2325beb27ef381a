import csv
import dataclasses
import shutil

import opentimelineio
import pytest
from PIL import Image
from shots_kit import command, save

from seenit import SeenitError, UnreadableError, samples
from seenit.analyses.shots import shots
from seenit.boundaries.results import Boundary, Shots, between
from seenit.cli.main import main
from seenit.edits.saving import write_image
from seenit.reports.shots import edl, otio, scene_list, timestamp

BOUNDARIES = [Boundary(1.2, "cut", 1.2, 1.2), Boundary(3661.0, "dissolve", 3660.6, 3661.4)]
RESULT = Shots("my film.mp4", "ok", None, 3670, 25, between(BOUNDARIES, 3670, 3669.96, 25))


def test_the_scene_list_is_pyscenedetects():
    assert scene_list(RESULT).splitlines()[:4] == [
        "Timecode List:,00:00:01.200,01:01:01.000",
        "Scene Number,Start Frame,Start Timecode,Start Time (seconds),End Frame,End Timecode,"
        "End Time (seconds),Length (frames),Length (timecode),Length (seconds)",
        "1,1,00:00:00.000,0.000,30,00:00:01.200,1.200,30,00:00:01.200,1.200",
        "2,31,00:00:01.200,1.200,91525,01:01:01.000,3661.000,91495,01:00:59.800,3659.800",
    ]
    assert timestamp(59.9996) == "00:01:00.000"


def test_the_edit_decision_list():
    lines = edl(RESULT).split("\r\n")
    assert lines[:2] == ["TITLE: my film", "FCM: NON-DROP FRAME"]
    assert lines[-4:-1] == [
        "003  AX       V     C        01:01:01:00 01:01:10:00 01:01:01:00 01:01:10:00",
        "* FROM CLIP NAME: my film.mp4",
        "* COMMENT: DISSOLVE TRANSITION 01:01:00:15 01:01:01:10",
    ]
    named = dataclasses.replace(RESULT, video="a\n004  AX.mp4")
    assert len(edl(named).splitlines()) == len(edl(RESULT).splitlines())


def test_opentimelineio_reads_the_timeline_back():
    timeline = opentimelineio.adapters.read_from_string(otio(RESULT), "otio_json")
    clips = list(timeline.find_clips())
    assert timeline.duration().to_seconds() == 3670
    assert [clip.source_range.start_time.to_seconds() for clip in clips] == [0, 1.2, 3661]
    assert clips[0].media_reference.target_url.endswith("/my%20film.mp4")
    (marker,) = clips[2].markers
    assert (marker.name, marker.marked_range.duration.to_frames()) == ("dissolve", 20)


def test_the_function_and_the_command_agree(edited, capsys):
    code, (line,), _ = command(capsys, "shots", edited)
    result = shots(edited)
    assert (code, line["video"], result.video) == (0, str(edited), str(edited))
    assert line["shots"] == [dataclasses.asdict(shot) for shot in result.shots]
    assert [shot["transition"] for shot in line["shots"]] == [None, "cut", "cut"]


def test_a_folder_with_bad_files_gets_a_table_and_exports(tmp_path, edited, three_takes, capsys):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(edited, folder / "a.mp4")
    whole = save(tmp_path / "whole.mkv", three_takes).read_bytes()
    (folder / "a.mkv").write_bytes(whole[: len(whole) * 3 // 5])
    (folder / "broken.mp4").write_bytes(b"")
    write_image(folder / "poster.jpg", samples.picture(1))
    out = tmp_path / "out"
    assert main(["shots", str(folder), "--csv", str(out), "--sheet", str(out), "--jobs=1"]) == 2
    table, said = capsys.readouterr()
    assert "a.mp4: 3 shots" in table and "31-73" in table
    assert "cut short" in said and "1 partial, 1 ok, 1 unreadable, 1 skipped" in said
    assert len(list(csv.reader((out / "a-shots-2.csv").read_text().splitlines()))) == 2 + 3
    assert len(list(out.iterdir())) == 4
    with Image.open(out / "a-shots-2.jpg") as sheet:
        assert sheet.width > 3 * 240 and max(sheet.crop((300, 30, 400, 100)).getextrema()[0]) > 80


def test_mistakes_are_refused_before_anything_is_written(tmp_path, edited, capsys):
    before = edited.read_bytes()
    for words, message in [
        (["--edl", edited], "would write over"),
        (["--sheet", tmp_path / "sheet.txt"], ".jpg or .png"),
        ([tmp_path / "other.mp4", "--otio", tmp_path / "one.otio"], "takes a folder"),
        (["--model", tmp_path / "none.onnx"], "no such file"),
    ]:
        code, lines, said = command(capsys, "shots", edited, *words)
        assert (code, lines) == (2, []) and message in said
    assert edited.read_bytes() == before and not list(tmp_path.iterdir())


def test_the_function_raises_for_what_has_no_shots(tmp_path):
    with pytest.raises(UnreadableError, match="an image"):
        shots(write_image(tmp_path / "a.jpg", samples.picture(1)))
    with pytest.raises(SeenitError, match="folder"):
        shots(tmp_path)
    with pytest.raises(SeenitError, match="no method"):
        shots(tmp_path / "a.jpg", method="other")
