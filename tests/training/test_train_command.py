import pytest
import torch

from seenit import SeenitError, samples
from seenit.models.encoder import Encoder
from seenit.training.runs import descend, load_checkpoint, run_folder
from seenit.training.sources import training_files


def test_the_descriptor_trains_and_its_checkpoint_is_guarded(seenit, images, videos, tmp_path):
    out = tmp_path / "descriptor.onnx"
    words = (
        "train",
        "descriptor",
        "--out",
        out,
        "--trunk",
        "mobilenetv3_small_050",
        "--no-pretrained",
    )
    words += "--size", 48, "--batch", 6, "--quantise"
    code, facts, said = seenit(*words, "--steps", 3, images)
    assert (code, facts["pictures"]) == (0, 12)
    assert "100%  loss" in said
    assert Encoder(out)([samples.picture(0)])[0].shape == (1, 256)
    assert seenit("model", "info", out)[1]["recipe"]["steps"] == 3
    before = out.read_bytes()
    assert "steps 3 (now 4)" in seenit(*words, "--steps", 4, images)[2]
    assert "other media" in seenit(*words, "--steps", 3, images, videos)[2]
    assert out.read_bytes() == before


def test_a_manifest_decides_what_may_be_trained_on(tmp_path):
    (tmp_path / "sub").mkdir()
    a, b, _, _ = files = [tmp_path / name for name in ("a.jpg", "sub/b.jpg", "c.jpg", "d.jpg")]
    for file in files:
        file.touch()
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("path,may_train\na.jpg,1\nsub/b.jpg,yes\nc.jpg,1\nsub/../c.jpg,0\n")
    assert training_files([], manifest) == training_files([tmp_path], manifest) == [a, b]
    assert training_files([tmp_path / "sub"], manifest) == [b]
    manifest.write_text("path,may_train\na.jpg,perhaps\n")
    with pytest.raises(SeenitError, match="perhaps"):
        training_files([], manifest)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["descriptor"], "no files to learn from"),
        (["descriptor", "absent.jpg"], "no such file"),
        (["descriptor", "--steps", 0], "steps must be at least 1"),
        (["vit", "--learning-rate", "nan"], "learning_rate must be"),
        (["vit", "--augmentations", 6], "multiple of 4"),
        (["region", "--no-transformer"], "--no-global-loss"),
        (["region", "a.mp4", "--pairs", "pairs.csv"], "its own files"),
    ],
)
def test_bad_input_gets_a_message(seenit, tmp_path, words, message):
    code, _, said = seenit("train", *words, "--out", tmp_path / "model.onnx")
    assert code == 2
    assert message in said


@pytest.mark.parametrize("words", [("train", "vit"), ("model", "import", "resnet50")])
def test_without_the_extra_it_says_how_to_install_it(seenit, monkeypatch, words):
    monkeypatch.setattr("seenit.cli.training.find_spec", lambda name: None)
    assert 'pip install ".[train]"' in seenit(*words, "--out", "model.onnx")[2]


def test_two_runs_cannot_share_an_output(tmp_path):
    out = tmp_path / "model.onnx"
    with run_folder(out), pytest.raises(SeenitError, match="another run"), run_folder(out):
        pass


def test_a_damaged_checkpoint_gets_a_message(tmp_path):
    (tmp_path / "checkpoint.pt").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(SeenitError, match="damaged"):
        load_checkpoint(tmp_path / "checkpoint.pt", {})


def test_a_loss_that_blows_up_changes_no_weight():
    weight = torch.ones(1, requires_grad=True)
    with pytest.raises(SeenitError, match="learning-rate"):
        descend(torch.optim.SGD([weight]), weight.sum() / 0)
    assert weight.item() == 1
