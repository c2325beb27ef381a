import json

import numpy as np
import pytest
from shots_kit import command

from seenit import SeenitError, samples
from seenit.analyses.shots import find
from seenit.boundaries.candidates import steps
from seenit.boundaries.placenet import Classifier
from seenit.edits.saving import write_image
from seenit.models.runtime import open_session
from seenit.training.places.categories import category, merged
from seenit.training.places.dataset import load_dataset
from seenit.training.places.recipe import Recipe
from seenit.training.recipes import QUIET
from seenit.training.shots.editing import CUT, WITHIN, make_reel
from seenit.training.shots.footage import load_footage


@pytest.fixture
def torch():
    module = pytest.importorskip("torch", reason="needs the train extra")
    module.set_num_threads(1)
    return module


def tinted(seed, channel):
    picture = samples.picture(seed, 48, 48) // 4
    picture[..., channel] += 150
    return picture


def fill(folder, channel, count):
    folder.mkdir(parents=True)
    for seed in range(count):
        write_image(folder / f"{seed}.jpg", tinted(seed, channel))


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("/f/forest/broadleaf", "forest"),
        ("forest-broadleaf", "forest"),
        ("f/forest_path", "forest"),
        ("/c/church/indoor", "church/indoor"),
        ("office_building", "office_building"),
        ("Creek", "river"),
    ],
)
def test_related_categories_merge(name, place):
    assert merged(category(name), {"creek": "river"}) == place


def test_the_split_is_the_papers(tmp_path):
    for folder, count in ("photos/a", 700), ("photos/b", 3), ("drawn/a", 70):
        (tmp_path / folder).mkdir(parents=True)
        for number in range(count):
            (tmp_path / folder / f"{number}.jpg").touch()
    dataset = load_dataset(tmp_path / "photos", [tmp_path / "drawn"], {}, Recipe(), QUIET)
    parts = dataset.training, dataset.validation, dataset.test
    assert [len(part) for part in parts] == [540 + 1, 60 + 1, 100 + 1]
    assert len({file for part in parts for file, _ in part}) == 703
    with pytest.raises(SeenitError, match="at least two places"):
        load_dataset(tmp_path / "drawn", [], {}, Recipe(), QUIET)


def test_train_places(torch, tmp_path, capsys):
    import timm

    torch.manual_seed(0)
    tiny = timm.create_model("test_resnet")
    timm.models._hub.save_for_hf(tiny, tmp_path / "tiny", safe_serialization=True)
    for name, channel in ("f/forest/broadleaf", 1), ("f/forest_path", 1), ("o/ocean", 2):
        fill(tmp_path / "places" / "data_256" / name, channel, 8)
    fill(tmp_path / "cartoons" / "ocean", 2, 4)
    (tmp_path / "cartoons" / "ocean" / "empty.jpg").touch()
    words = "train", "places", tmp_path / "places", "--extra", tmp_path / "cartoons"
    recipe = "--backbone", tmp_path / "tiny", "--size=32", "--epochs=12", "--batch=8"
    out = tmp_path / "places.onnx"
    code, (facts,), said = command(capsys, *words, *recipe, "--learning-rate=3e-3", "--out", out)
    assert (code, facts["places"], facts["test_top1"], facts["validation_top5"]) == (0, 2, 1, 1)
    assert "empty.jpg" in said
    classifier = Classifier(out)
    assert [classifier(tinted(50, channel)) for channel in (1, 2)] == [0, 1]


def test_places365_weights_are_imported(torch, tmp_path):
    import torchvision

    from seenit.training.places.importing import import_classifier

    torch.manual_seed(0)
    network = torchvision.models.resnet18(num_classes=3).eval()
    weights = {f"module.{k}": v for k, v in network.state_dict().items() if "batches" not in k}
    file, names, out = tmp_path / "r.pth.tar", tmp_path / "names.txt", tmp_path / "r.onnx"
    torch.save(
        {"arch": "resnet18", "state_dict": weights}, file, _use_new_zipfile_serialization=False
    )
    names.write_text("/f/forest/broadleaf 0\n/o/ocean 1\n/f/forest_road 2\n")
    import_classifier(str(file), out, 32, names)

    session, pixels = open_session(out), samples.picture(1, 32, 32)
    assert json.loads(session.get_modelmeta().custom_metadata_map["places"]) == ["forest", "ocean"]
    standard = (pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    a, b, c = network(torch.tensor(standard).float().permute(2, 0, 1)[None]).softmax(1)[0].tolist()
    assert session.run(None, {"pixels": pixels[None]})[0][0] == pytest.approx([a + c, b], abs=0.01)
    with pytest.raises(SeenitError, match="not a PyTorch file"):
        import_classifier(str(names), out)


def test_generated_reels_are_labelled_where_they_change(edited):
    footage = load_footage([edited])
    assert [len(take) for take in footage.takes] == [31, 42, 35]
    reels = [make_reel(footage, 200, np.random.default_rng(seed)) for seed in range(6)]
    changes = np.concatenate([steps(frames) for frames, _ in reels])
    classes = np.concatenate([classes[1:] for _, classes in reels])
    assert set(range(5)) <= set(classes)
    assert np.median(changes[classes == CUT]) > 4 * np.median(changes[classes == WITHIN])
    assert np.array_equal(make_reel(footage, 200, np.random.default_rng(0))[0], reels[0][0])


def test_train_shots(torch, tmp_path, edited, capsys):
    out, recipe = tmp_path / "shots.onnx", ["--reels=8", "--steps=120", "--width=12", "--batch=4"]
    code, (facts,), _ = command(capsys, "train", "shots", edited, *recipe, "--out", out)
    assert (code, facts["takes"]) == (0, 3)
    assert [shot.start_frame for shot in find(edited, 1, "network", out).shots] == [0, 31, 74]
