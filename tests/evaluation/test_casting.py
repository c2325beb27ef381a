"""Which files a benchmark can trust to be different, and the parts that they get."""

from pathlib import Path
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from seenit import samples
from seenit.edits.saving import write_image, write_sound, write_video
from seenit.edits.sound import SoundKit, babble
from seenit.evaluation.benchmark import Benchmark
from seenit.evaluation.building.casting import cast
from seenit.evaluation.building.labels import Label, labels_of, scenes_of
from seenit.evaluation.building.planning import Planner
from seenit.evaluation.building.survey import Source, survey
from seenit.evaluation.building.twins import distinct

SMALL = 160, 90


def surveyed(folder):
    return [survey(path, folder / "cache") for path in sorted(folder.glob("*.*"))]


def video(path, frames):
    write_video(path, frames, samples.RATE)


def test_duplicates_are_left_out_and_other_takes_are_kept(tmp_path):
    film = list(samples.clip(1, 8, *SMALL))
    video(tmp_path / "film.mp4", film)
    video(tmp_path / "trimmed and mirrored.mp4", [frame[:, ::-1].copy() for frame in film[15:80]])
    write_image(tmp_path / "poster.jpg", film[31])
    for action in (0, 1):
        video(tmp_path / f"take{action}.mp4", samples.take(5, action, 4, *SMALL, sway=0))
    write_image(tmp_path / "photo.png", samples.picture(9))
    write_image(tmp_path / "turned.jpg", np.rot90(samples.picture(9)) // 2, 40)
    write_image(tmp_path / "wall.png", np.full((90, 160, 3), 200, np.uint8))
    voices = [babble(96000, SoundKit(8000, np.random.default_rng(n), ())) / 9 for n in (0, 1)]
    write_sound(tmp_path / "talk.wav", voices[0], 8000)
    write_sound(tmp_path / "talk, cut and quiet.wav", voices[0][5100:] / 3, 8000)
    write_sound(tmp_path / "other.wav", voices[1], 8000)
    kept = {source.path.stem for source in distinct(surveyed(tmp_path))}
    assert kept == {"film", "take0", "take1", "photo", "talk", "other"}


def test_a_shared_intro_is_never_drawn_from(tmp_path):
    intro = list(samples.take(7, 0, 2, *SMALL))
    for seed in (1, 2):
        video(tmp_path / f"{seed}.mp4", [*intro, *samples.clip(seed, 8, *SMALL)])
    kept = distinct(surveyed(tmp_path))
    assert [(one.can_judge(1, 6), one.can_judge(4, 9)) for one in kept] == [(False, True)] * 2


def test_a_fixed_camera_is_split_and_a_loop_is_not(tmp_path):
    video(tmp_path / "camera.mp4", samples.take(3, 0, 12, *SMALL, sway=0))
    video(tmp_path / "loop.mp4", list(samples.take(4, 0, 2.25, *SMALL)) * 6)
    camera, loop = (cast([source], {}, 10, Random(0)) for source in surveyed(tmp_path))
    assert camera.lookalikes[0].start >= camera.references[0].end + 2
    assert not loop.lookalikes and not loop.references[0].is_rewritten


def still_life(name, duration=0.0, kind="image"):
    times = np.arange(0, max(duration, 0.1), 0.5)
    thumbs = np.random.default_rng(list(name.encode())).integers(0, 256, (len(times), 32, 32))
    shared = np.zeros(len(times), bool)
    return Source(Path(name), kind, duration, times, thumbs.astype(np.uint8), np.empty(0), shared)


def test_small_subfolders_are_scenes_and_one_is_held_back_whole():
    sources = [still_life(f"{folder}/{n}.jpg") for folder in "abcde" for n in range(4)]
    scenes = scenes_of(sources, dict.fromkeys((one.path for one in sources), Label()))
    parts = cast(sources, scenes, 100, Random(0))
    registered, unrelated, lookalikes = (
        {one.source.path.parent for one in part}
        for part in (parts.references, parts.unrelated, parts.lookalikes)
    )
    assert unrelated and not unrelated & registered and lookalikes == registered
    assert set(scenes_of(sources[:8], dict.fromkeys(scenes, Label())).values()) == {""}


def test_labels_come_from_the_manifest_and_skip_benchmarks(tmp_path):
    for name in "out", "earlier":
        (tmp_path / name).mkdir()
    Benchmark(tmp_path / "earlier", (), (), ()).save()
    for name in "a.jpg", "b.jpg", "out/query.jpg", "earlier/query.jpg":
        (tmp_path / name).touch()
    (tmp_path / "manifest.csv").write_text("path,group,scene\na.jpg,g,s\n")
    labels = {path.name: label for path, label in labels_of(tmp_path, tmp_path / "out").items()}
    assert labels == {"a.jpg": Label("g", "s"), "b.jpg": Label(), "manifest.csv": Label()}


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.floats(0.5, 40), min_size=1, max_size=24), st.integers(0, 99))
def test_truth_stays_within_its_reference_and_negatives_have_none(durations, seed):
    sources = [still_life(f"{n}.mp4", length, "video") for n, length in enumerate(durations)]
    nothing = cast([], {}, 1, Random(0))
    casts = {"video": cast(sources, {}, 100, Random(seed)), "image": nothing}
    benchmark = Planner(Path("out"), casts, seed).plan(["clip", "still"], 0.4)
    references = {one.reference: one for one in casts["video"].references}
    for pair in benchmark.truth:
        one = references[pair.reference]
        assert one.leader <= pair.ref_start <= pair.ref_end <= one.leader + one.length + 0.15
        segment = pair.segment
        assert abs(segment.ref_span.length - segment.query_span.length * pair.speed) < 1e-6
    copies = {query.id for query in benchmark.queries if query.role == "copy"}
    assert {pair.query for pair in benchmark.truth} == copies
