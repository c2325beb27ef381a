"""Tiny random networks and generated media. Nothing is downloaded."""

import json

import pytest

from seenit import samples
from seenit.cli.main import main
from seenit.edits.saving import write_image, write_video

torch = pytest.importorskip("torch", reason="needs the train extra")
torch.set_num_threads(1)


def _saved(folder, name, **settings):
    import timm

    torch.manual_seed(0)
    model = timm.create_model(name, **settings)
    timm.models._hub.save_for_hf(model, folder, model_args=settings, safe_serialization=True)
    return folder


@pytest.fixture(scope="session")
def tiny_resnet(tmp_path_factory):
    return _saved(tmp_path_factory.mktemp("resnet"), "test_resnet", zero_init_last=False)


@pytest.fixture(scope="session")
def tiny_vit(tmp_path_factory):
    return _saved(tmp_path_factory.mktemp("vit"), "test_vit", depth=1)


@pytest.fixture(scope="session")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    for seed in range(12):
        write_image(folder / f"{seed:02}.jpg", samples.picture(seed, 128, 96))
    return folder


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for seed in range(1, 6):
        frames = list(samples.clip(seed, 8, 160, 96))[::3]
        write_video(folder / f"{seed}.mp4", frames, samples.RATE / 3, preset="ultrafast")
    return folder


@pytest.fixture
def seenit(capsys):
    """Run a command with --json: its exit code, its last line, and what it said."""

    def run(*words):
        code = main([*map(str, words), "--json"])
        out, err = capsys.readouterr()
        return code, [*map(json.loads, out.splitlines())][-1] if out else None, err

    return run
