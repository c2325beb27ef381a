import cv2
import numpy as np
import pytest
from shots_kit import command, save, take

from seenit import SeenitError, samples
from seenit.analyses.shots import find
from seenit.boundaries import placenet, sift
from seenit.boundaries.detection import SHIPPED_NETWORK
from seenit.boundaries.lbp import UNIFORM, lbp_svd
from seenit.edits.saving import write_image
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import Benchmark, Pair, Query, Registered
from seenit.evaluation.methods.sift import Settings
from seenit.evaluation.running import Answer, Method, run
from seenit.evaluation.scoring import Scoring
from seenit.evaluation.shot_search import search_accuracy, shots_of
from seenit.media.opening import open_media
from seenit.settings import Policy
from seenit.workers import Workers


def test_lbp_svd_has_58_values_that_follow_texture_and_not_light():
    picture = samples.picture(1, 130, 130) // 2
    values = lbp_svd(picture)
    assert len(UNIFORM) == len(values) == 58 and values.sum() == pytest.approx(1)
    assert lbp_svd(picture + 60) == pytest.approx(values)
    assert np.abs(lbp_svd(samples.picture(2)) - values).sum() > 0.02


@pytest.mark.parametrize("ratio", [1.2, 1.6, 3.0])
def test_ubcmatch_is_lowes_test_on_squared_distances(ratio):
    picture = samples.picture(3)
    query, frame = sift.describe(picture[20:, 30:], 128), sift.describe(picture, 128)
    pairs = cv2.BFMatcher().knnMatch(query, frame, 2)
    expected = {a.trainIdx for a, b in pairs if a.distance < b.distance / ratio**0.5}
    assert sift.count_matches(query, [frame, frame[:1]], ratio).tolist() == [len(expected), 0]


def test_placenet_says_that_it_uses_imagenet_and_finds_the_cuts(edited, capsys):
    code, (line,), said = command(capsys, "shots", edited, "--method", "placenet")
    assert code == 0 and "ImageNet" in said
    assert [shot["start"] for shot in line["shots"]] == pytest.approx([0, 1.24, 2.96], abs=0.25)


def test_labels_propose_and_sift_disposes(edited):
    labels = iter(range(1000))
    with open_media(edited) as media:
        keys = placenet.KeyFrames.of(media)
        assert np.diff(keys.times) == pytest.approx(0.25, abs=0.04)
        assert not np.any(placenet.confirm(media, keys, lambda picture: 0))
        every = placenet.KeyFrames(keys.times, np.sign(keys.times), keys.all_times)
        labelled, verified = placenet.confirm(media, every, lambda picture: next(labels))
    assert labelled[1:].all()
    assert keys.times[verified] == pytest.approx([1.28, 3.0])


def test_a_model_of_the_other_method_is_refused(edited):
    with pytest.raises(SeenitError, match="not a place classifier"):
        find(edited, 1, "placenet", SHIPPED_NETWORK)
    with pytest.raises(SeenitError, match="not a shot network"):
        find(edited, 1, "network", placenet.IMAGENET)


@pytest.mark.parametrize("text", ["", "[]", '{"frames": "all"}', '{"ratio": "2"}', '{"sid": 1}'])
def test_bad_search_settings_are_refused(tmp_path, text):
    (file := tmp_path / "settings.json").write_text(text)
    with pytest.raises(SeenitError, match="must be a JSON object"):
        Settings.read(file)


def test_image_search_finds_the_video_and_the_shot(tmp_path, edited, three_takes):
    assert Settings().score(7) < Policy.review <= Settings().score(8)
    other = save(tmp_path / "other.mp4", take(11, 20))
    stills = {"copy": three_takes[52][8:-8, 12:-12], "unrelated": samples.picture(99, 192, 108)}
    queries = tuple(
        Query(role, write_image(tmp_path / f"{role}.jpg", still), "still", role, "", ("AT4",))
        for role, still in stills.items()
    )
    references = Registered("other", other, "video"), Registered("edited", edited, "video")
    benchmark = Benchmark(
        tmp_path, references, queries, (Pair("copy", "edited", 0, 0, 2.08, 2.08),)
    )
    (three := tmp_path / "three.json").write_text('{"frames": "three", "ratio": 3}')
    (step := tmp_path / "step.json").write_text('{"ratio": 3}')
    with Workers(1) as workers:
        bench = Bench(tmp_path / "bench", workers)
        shots = shots_of(benchmark, bench)
        for file in step, three:
            answers = run(Method("sift", file), benchmark, bench)
            accuracy = search_accuracy(Scoring(benchmark, answers, Policy()), shots)
            assert (accuracy["AT4"].video.count, accuracy["all"].shot.count) == (2, 2)
    answers["copy"] = Answer("copy", (Pair("copy", "edited", 0, 0, 3.5, 3.5),))
    wrong_shot = search_accuracy(Scoring(benchmark, answers, Policy()), shots)["all"]
    assert (wrong_shot.video.count, wrong_shot.shot.count) == (2, 1)
