"""`seenit eval` from a folder to a report."""

import json
import shutil
from random import Random

import numpy as np
import pytest

from seenit import samples
from seenit.cli.main import main
from seenit.edits.saving import write_image, write_sound, write_video
from seenit.edits.sound import SoundKit, babble
from seenit.evaluation.benchmark import Benchmark
from seenit.evaluation.building.casting import Cast, Footage, cast
from seenit.evaluation.building.planning import Planner
from seenit.evaluation.building.rendering import render
from seenit.evaluation.building.survey import survey
from seenit.evaluation.methods import phash
from seenit.media.opening import open_media

BUILD = "--size", "0.03", "--jobs", "1"


def evaluate(*args):
    return main(["eval", *map(str, args)])


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("media")
    for seed in range(3):
        write_video(folder / f"{seed}.mp4", samples.clip(seed + 1, 6, 192, 108), samples.RATE)
        talk = babble(96000, SoundKit(8000, np.random.default_rng(seed), ()))
        write_sound(folder / f"{seed}.wav", talk / 9, 8000)
    for seed in range(6):
        write_image(folder / f"a&b {seed}.jpg", samples.picture(seed, 240, 160))
    (folder / "broken.mp4").write_bytes(b"\0\0\0\x18ftypisom" + bytes(99))
    (folder / "notes.txt").write_text("not media")
    return folder


@pytest.fixture(scope="module")
def built(media, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    assert evaluate(media, "--out", out, *BUILD, "--build-only") == 0
    return out


def test_every_kind_of_query_is_built_with_negatives(built):
    queries = Benchmark.load(built).queries
    assert all(query.path.exists() for query in queries)
    kinds = {"clip", "still", "image", "sound"}
    assert {query.kind for query in queries if query.role == "copy"} == kinds | {"image_in_video"}
    assert {query.kind for query in queries if query.role == "unrelated"} == kinds


def test_a_stopped_build_goes_on_to_the_same_files(media, built):
    lost, stale, whole = sorted((built / "queries").glob("image0*"))[:3]
    before = lost.read_bytes(), stale.read_bytes(), whole.stat().st_mtime_ns
    lost.unlink()
    shutil.copy(whole, stale)
    (built / "cache" / "recipes" / stale.stem).write_text("another recipe")
    state = json.loads((built / "build.json").read_text())
    (built / "build.json").write_text(json.dumps(state | {"kinds": []}))
    assert evaluate(media, "--out", built, *BUILD, "--build-only") == 0
    assert (lost.read_bytes(), stale.read_bytes(), whole.stat().st_mtime_ns) == before


def test_methods_are_scored_and_reported(built, capsys):
    methods = "--method", "seenit", "--method", "descriptor", "--method", "mean"
    assert evaluate(built, *methods, "--kinds", "image,still", "--jobs", "1", "--json") == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert lines == json.loads((built / "report.json").read_text())["figures"]
    by_name = {(line["method"], line["kind"]): line for line in lines}
    assert len(by_name) == 6 and not any(line["unreadable"] for line in lines)
    assert by_name["seenit", "still"]["copies"]["placed"]["count"] > 0
    stills = by_name["seenit", "still"]["search"]["all"]
    assert 0 < stills["shot"]["count"] <= stills["video"]["count"]
    assert not by_name["seenit", "image"]["search"]
    assert by_name["descriptor", "image"]["map"] > 0.6
    assert "<svg" in (built / "report.html").read_text(encoding="utf-8")


def test_answers_are_kept_between_runs(built, monkeypatch, capsys):
    command = built, "--method", "phash", "--kinds", "image,still", "--jobs", "1"
    assert evaluate(*command) == 0
    first = capsys.readouterr().out
    assert "shot accuracy" in first
    monkeypatch.delattr(phash, "search")
    monkeypatch.delattr("seenit.evaluation.report.shots_of")
    assert evaluate(*command) == 0
    assert capsys.readouterr().out == first


def test_another_tools_predictions_on_a_data_set(media, tmp_path, capsys):
    (data := tmp_path / "data").mkdir()
    for name in "Q1", "Q2", "R1":
        shutil.copy(media / "a&b 0.jpg", data / f"{name}.jpg")
    (tmp_path / "truth.csv").write_text("Q1,R1\nQ2,\n")
    (tmp_path / "a&b.csv").write_text("query_id,reference_id,score\nQ1,R1,0.5\nQ2,R1,0.5\n")
    dataset = "--dataset", "disc21", "--truth", tmp_path / "truth.csv"
    method = "--method", f"predictions:{tmp_path / 'a&b.csv'}"
    assert evaluate(data, *dataset, *method, "--out", tmp_path / "out", "--json") == 0
    assert json.loads(capsys.readouterr().out)["uap"] == 0.5
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "a&amp;b" in page and "a&b" not in page and "data:image/jpeg" in page


def test_mistakes_are_refused_and_overwrite_nothing(media, built, tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    (tmp_path / "empty").mkdir()
    (tmp_path / "manifest.csv").write_text("path,group\ngone.mp4,spring\n")
    for args, words in [
        ((media, "--out", tmp_path), "other files in it"),
        ((media, "--out", built, "--seed", 5), "another seed"),
        ((built, "--seed", 5), "for building"),
        ((built, "--method", "guess"), "no method"),
        ((built, "--kinds", "films"), "--kinds takes"),
        ((media, "--out", tmp_path / "a", "--size", "nan"), "size must be"),
        ((tmp_path / "empty", "--out", tmp_path / "b"), "nothing to make"),
        ((tmp_path, "--out", tmp_path / "c"), "gone.mp4, which is no file"),
        ((tmp_path / "report.html",), "not a folder"),
    ]:
        assert evaluate(*args) == 2
        assert words in capsys.readouterr().err
    assert (tmp_path / "report.html").read_text() == "mine"


def clock_face(seconds):
    """A picture whose left half tells its time by its brightness."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32] = 40 + seconds * 15
    return picture


def test_rendered_frames_are_where_the_truth_says(tmp_path, monkeypatch):
    path = write_video(tmp_path / "clock.mp4", map(clock_face, np.arange(0, 10, 0.1)), 10, crf=5)
    filler = write_video(tmp_path / "filler.mp4", samples.clip(1, 5, 64, 48), samples.RATE)
    edits = iter([["reorder"], ["speed_2"], ["speed_0.5"], ["inside_footage"], ["low_frame_rate"]])
    monkeypatch.setattr("seenit.evaluation.building.planning.COUNTS", {"clip": {"hard": 5}})
    monkeypatch.setattr("seenit.edits.video.draw_clip", lambda *_: next(edits))
    videos = cast([survey(path, tmp_path)], {}, 1, Random(0))
    videos.unrelated = [Footage(survey(filler, tmp_path), 0, 5)]
    planner = Planner(tmp_path, {"video": videos, "image": Cast()}, 0)
    benchmark = planner.plan(["clip"], 1)
    for name in "queries", "unfinished":
        (tmp_path / name).mkdir()
    for recipe in planner.recipes:
        render(recipe)
    assert len(benchmark.truth) == 6
    for pair in benchmark.truth:
        ends = (pair.query_start + 0.02, pair.ref_start), (pair.query_end - 0.02, pair.ref_end)
        with open_media(tmp_path / "queries" / f"{pair.query}.mp4") as media:
            for moment, expected in ends:
                (frame,) = media.frames(moment, moment, 64)
                assert (frame.pixels[:, :24].mean() - 40) / 15 == pytest.approx(expected, abs=0.4)
