import shutil
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from seenit import Library, Policy, SeenitError, Span, samples
from seenit.edits.saving import write_video
from seenit.models.region import RegionModel
from seenit.rerank import check_model, rerank
from seenit.settings import SHIPPED_ENCODER
from seenit.training import runs
from seenit.training.recipes import Watch
from seenit.training.region.export import export_region
from seenit.training.region.footage import Footage, fit_describer
from seenit.training.region.generated import Cut, Generated, overlap
from seenit.training.region.network import RegionNetwork
from seenit.training.region.recipe import Recipe
from seenit.training.region.sequences import padded
from seenit.training.region.taught import read_pairs, taught_triplets
from seenit.training.region.train import train, triplet_losses
from seenit.training.region.triplets import Triplet
from seenit.training.runs import descend


@pytest.fixture(scope="module")
def recipe(tiny_resnet):
    sizes = {"size": 96, "dimensions": 16, "frames": 24, "copies": 2, "batch": 3, "epochs": 3}
    return Recipe(trunk=str(tiny_resnet), **sizes)


@pytest.fixture(scope="module")
def describer(recipe, videos, tmp_path_factory):
    return fit_describer(sorted(videos.iterdir()), recipe, tmp_path_factory.mktemp("whitening"))


@pytest.fixture(scope="module")
def footage(recipe, describer, videos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    twin = shutil.copy(videos / "1.mp4", folder / "twin.mp4")
    return Footage([*sorted(videos.iterdir()), twin], describer, recipe, 2, folder / "cache")


@pytest.fixture(scope="module")
def triplets(footage, recipe):
    return Generated(footage, range(len(footage)), recipe.frames)


@pytest.fixture(scope="module")
def exported(recipe, describer, triplets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    network, _ = train(triplets, None, recipe, folder / "checkpoint.pt")
    export_region(describer, network, recipe, folder / "region.onnx")
    return network, folder / "region.onnx"


def test_overlap_is_the_share_of_the_anchor_that_the_other_shows():
    anchor = [Cut(0, 0, 10, 18, 4), Cut(1, 0, 0, 1, 6)]
    assert overlap(anchor, [Cut(0, 2, 14, 40, 13), Cut(2, 0, 0, 9, 9)]) == 2 / 10
    assert overlap(anchor, [Cut(1, 1, 0, 1, 2)]) == 6 / 10
    assert overlap(anchor, [Cut(0, 0, 0, 10, 10)]) == 0


def test_positives_overlap_and_negatives_are_never_copies(triplets, recipe):
    dice, twins = Random(0), {0, 5}
    for anchor in triplets.anchors * 40:
        cuts, positive, negative = triplets.cuts(anchor, dice)
        assert overlap(cuts, positive) > 0 == overlap(cuts, negative)
        assert not all(twins & {cut.source for cut in side} for side in (cuts, negative))
        assert all(sum(c.length for c in v) <= recipe.frames for v in (cuts, positive, negative))


def test_features_are_cached_and_bad_files_are_named(recipe, describer, videos, tmp_path):
    (broken := tmp_path / "broken.mp4").write_bytes((videos / "1.mp4").read_bytes()[:60])
    notes, watch = [], Watch()
    watch.note = notes.append
    first = Footage([broken, videos / "2.mp4"], describer, recipe, 1, tmp_path / "cache", watch)
    again = Footage([videos / "2.mp4"], None, recipe, 1, tmp_path / "cache")
    assert first[0].shape == (2, 8, 9, 16)
    assert np.array_equal(first[0], again[0])
    assert "broken.mp4" in notes[0]


def test_a_stopped_run_ends_as_an_unbroken_one(exported, triplets, recipe, tmp_path, monkeypatch):
    class Stopping(Watch):
        def advance(self, stage, done, loss=None):
            if done > 0.5:
                raise KeyboardInterrupt

    monkeypatch.setattr(runs, "SECONDS_A_CHECKPOINT", 0)
    with pytest.raises(KeyboardInterrupt):
        train(triplets, None, recipe, tmp_path / "checkpoint.pt", Stopping())
    assert torch.load(tmp_path / "checkpoint.pt")["step"] == 3
    network, curves = train(triplets, None, recipe, tmp_path / "checkpoint.pt")
    torch.testing.assert_close(network.state_dict(), exported[0].state_dict(), atol=0, rtol=0)
    assert len(curves.losses["triplet"]) == 6


def test_training_lowers_the_loss(triplets, recipe):
    torch.manual_seed(0)
    network = RegionNetwork(recipe)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    batch = [triplets.draw(anchor, Random(anchor)) for anchor in triplets.anchors]
    totals = [
        descend(optimiser, sum(triplet_losses(network, batch, recipe, Random(0)).values()))
        for _ in range(15)
    ]
    assert totals[-1] < 0.7 * totals[0]


def test_one_step_at_the_papers_full_width():
    """SGD in Adam's place keeps this within 2.5 GB."""
    recipe, dice = Recipe(), np.random.default_rng(0)
    network = RegionNetwork(recipe)
    triplet = Triplet(*dice.normal(size=(3, 5, 9, 512)) / 512**0.5, (1.0, 0.0))
    total = sum(triplet_losses(network, [triplet], recipe, Random(0)).values())
    assert descend(torch.optim.SGD(network.parameters(), recipe.learning_rate), total) > 0
    assert network.transformer.across.merge.weight.shape == (4608, 4608)
    assert network.transformer.across.merge.weight.any()


def test_a_teachers_scores_become_labels(footage, videos, tmp_path):
    table = tmp_path / "pairs.csv"
    rows = [f"{videos}/2.mp4,{videos}/{name}.mp4,{score}" for name, score in ((3, 0.9), (4, 0.2))]
    table.write_text("\n".join(["query,reference,score", *rows]))
    taught, _ = taught_triplets(footage, read_pairs(table))
    labels = {taught.draw(taught.anchors[0], Random(seed)).labels for seed in range(30)}
    assert labels == {(0.9, 0.2), (0.9, 0.0)}
    table.write_text(f"query,reference,score\n{rows[0]}x")
    with pytest.raises(SeenitError, match="from 0 to 1"):
        read_pairs(table)


@pytest.mark.parametrize(("n", "m"), [(1, 2), (5, 24), (8, 7), (23, 13)])
def test_the_export_equals_torch(exported, describer, n, m):
    network, model = exported[0], RegionModel(exported[1])
    pixels = np.stack([samples.picture(seed, 96, 96) for seed in range(max(n, m))])
    features = model.describe(pixels)
    with torch.no_grad():
        np.testing.assert_allclose(features, describer(torch.from_numpy(pixels)), atol=2e-3)
        pair = features[:n], features[-m:]
        expected = network(*(padded([side], 24) for side in pair)).similarity.item()
    assert model.similarity(*pair) == pytest.approx(expected, abs=1e-4)


def test_an_excerpt_is_found_anywhere_in_a_long_video(exported):
    model, regions = RegionModel(exported[1]), np.random.default_rng(0).normal(size=(1030, 9, 16))
    long = (regions / np.linalg.norm(regions, axis=2, keepdims=True)).astype(np.float32)
    assert model.similarity(long[700:760], long[:1000]) > 0.8
    assert model.similarity(long[1000:], long[:1000]) < 0.3


def test_the_command_trains_draws_and_refuses_another_recipe(
    seenit, recipe, videos, images, tmp_path, monkeypatch
):
    # Exporting is slow, and has its own test.
    exports = []
    monkeypatch.setattr("seenit.training.region.make.export_region", lambda *a: exports.append(a))
    words = "train", "region", videos, images, "--out", tmp_path / "r.onnx", "--trunk", recipe.trunk
    words += "--size", 48, "--dimensions", 16, "--frames", 12, "--copies", 1, "--epochs", 1
    code, facts, said = seenit(*words)
    assert (code, facts["files"], len(exports)) == (0, 17, 1)
    assert "loss" in said
    assert (tmp_path / "r.training" / "curves.png").read_bytes().startswith(b"\x89PNG")
    code, _, said = seenit(*words, "--no-cann")
    assert code == 2
    assert "cann True (now False)" in said


@pytest.fixture(scope="module")
def library(videos, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("library"), jobs=1) as library:
        library.add([videos / f"{number}.mp4" for number in (1, 2, 3)])
        yield library


def test_rerank_surfaces_a_related_video_and_keeps_our_verdict(library, exported, tmp_path):
    other_take = samples.take(2000, 5, 4, 160, 96)
    result = library.check(write_video(tmp_path / "take.mp4", other_take, samples.RATE))
    unlisted = replace(result, verdict="allow", matches=())
    ranked = rerank(library, unlisted, exported[1], related=2)
    assert ranked.verdict == "allow"
    assert [match.score for match in ranked.matches] == [0, 0]
    assert ranked.matches[0].reference.endswith("2.mp4")
    assert ranked.matches[0].region_similarity > ranked.matches[1].region_similarity


def test_rerank_puts_the_papers_verdict_beside_ours(library, exported, videos):
    result = library.check(videos / "3.mp4", Policy())
    first, *rest = rerank(library, result, exported[1]).matches
    assert (first.id, first.score) == (result.matches[0].id, result.matches[0].score)
    assert first.region_verdict == "copy"
    assert [match.region_verdict for match in rest] == ["distinct", "distinct"]
    library.ignore(first.id, [Span(0, 8)])
    assert rerank(library, result, exported[1]).matches[0].region_similarity is None
    library.ignore(first.id, [])


def test_rerank_refuses_an_encoder(library):
    with pytest.raises(SeenitError, match="not a region model"):
        check_model(library, SHIPPED_ENCODER)


def test_a_region_model_is_used_without_torch(exported):
    script = (
        "import sys, pathlib, seenit.rerank, seenit.evaluation.methods.region as method;"
        "method.threshold_of(pathlib.Path(sys.argv[1]), 'cpu'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, exported[1]]).returncode == 0
