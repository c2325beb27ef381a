from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from seenit import samples
from seenit.edits import catalogue
from seenit.models.encoder import Encoder
from seenit.training import runs
from seenit.training.backbones import embed, load_backbone
from seenit.training.recipes import Watch
from seenit.training.vit.instances import EditedPictures, fine_tune, imprint
from seenit.training.vit.make import post_processing
from seenit.training.vit.recipe import Recipe
from seenit.training.vit.sampling import balanced, cluster, elbow

PICTURES = [samples.picture(seed, 96, 64) for seed in range(5)]
SMALL = Recipe(size=32, augmentations=8, epochs=2, batch=16)


def test_the_elbow_is_where_the_curve_bends():
    assert elbow([100, 60, 20, 18, 16, 15, 14]) == 3


def test_six_blobs_give_six_clusters():
    truth = np.repeat(np.arange(6), 40)
    points = 10 * np.eye(6)[truth] + np.random.default_rng(0).normal(size=(240, 6))
    labels = cluster(points, 0, seed=0)
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == 6


@settings(derandomize=True, max_examples=40, database=None)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.integers(1, 70))
def test_a_cluster_gives_less_than_its_share_only_when_it_runs_out(labels, count):
    rows = balanced(np.array(labels), count, seed=0)
    taken, sizes = Counter(labels[row] for row in rows), Counter(labels)
    assert len(set(rows)) == min(count, len(labels))
    assert all(taken[k] == sizes[k] or taken[k] >= max(taken.values()) - 1 for k in sizes)


def test_each_picture_gets_each_tier_equally_and_new_edits_each_epoch(monkeypatch):
    edited, tiers = EditedPictures(PICTURES, SMALL), []
    assert not np.array_equal(edited[0, 7][0], edited[1, 7][0])
    monkeypatch.setattr(catalogue, "draw", lambda tier, dice: tiers.append(tier) or [])
    labels = [edited[draw][1] for batch in edited.batches(0) for draw in batch if draw[0] == 0]
    counts = Counter(zip(labels, tiers, strict=True))
    assert (len(counts), set(counts.values())) == (5 * 4, {2})


def test_an_imprinted_head_knows_its_pictures():
    embeddings, head = torch.randn(7, 32) + 5, torch.nn.Linear(32, 7)
    imprint(head, embeddings)
    assert head(embeddings).argmax(1).tolist() == list(range(7))


def test_post_processing_whitens():
    torch.manual_seed(0)
    embeddings = torch.randn(300, 12) @ torch.randn(12, 12) + 4
    white = post_processing(embeddings, replace(SMALL, dimensions=6))(embeddings)
    torch.testing.assert_close(white.T.cov(), torch.eye(6), atol=1e-3, rtol=0)
    torch.testing.assert_close(white.mean(0), torch.zeros(6), atol=1e-4, rtol=0)


def test_a_stopped_run_ends_as_an_unbroken_one(tiny_vit, tmp_path, monkeypatch):
    class Stopping(Watch):
        def advance(self, stage, done, loss=None):
            if done > 0.7:
                raise KeyboardInterrupt

    monkeypatch.setattr(runs, "SECONDS_A_CHECKPOINT", 0)
    untrained, unbroken, stopped, resumed = (load_backbone(str(tiny_vit), 32) for _ in range(4))
    fine_tune(unbroken, PICTURES, SMALL, tmp_path / "a.pt")
    with pytest.raises(KeyboardInterrupt):
        fine_tune(stopped, PICTURES, SMALL, tmp_path / "b.pt", Stopping())
    fine_tune(resumed, PICTURES, SMALL, tmp_path / "b.pt")
    before, expected, found = (embed(one, PICTURES, 32) for one in (untrained, unbroken, resumed))
    assert found.equal(expected)
    assert not found.allclose(before)


def test_the_command_makes_an_encoder(seenit, tiny_vit, tiny_resnet, images, tmp_path):
    code, facts, _ = seenit(
        *("train", "vit", images, "--out", tmp_path / "vit.onnx", "--backbone", tiny_vit),
        *("--cluster-backbone", tiny_resnet, "--size", 32, "--pictures", 8, "--dimensions", 6),
        *("--augmentations", 4, "--epochs", 1, "--imprint"),
    )
    assert (code, facts["pictures"], sum(facts["clusters"])) == (0, 8, 8)
    vectors, bias = Encoder(tmp_path / "vit.onnx")(PICTURES)
    assert vectors.shape == (5, 6)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert bias.all()
