import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from seenit import samples
from seenit.edits.saving import write_image, write_video
from seenit.store import upkeep
from seenit.store.store import Store


@pytest.fixture
def encoder_file(tmp_path):
    """The store keeps its encoder without looking inside."""
    (path := tmp_path / "encoder.onnx").write_bytes(b"weights")
    return path


@pytest.fixture
def store(tmp_path, encoder_file):
    with closing(Store.create(tmp_path / "library", encoder_file)) as store:
        yield store


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(upkeep, "UNINDEXED", 100)
    monkeypatch.setattr(upkeep, "FULL", 4000)


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """Three references, and uploads of which two are copies."""
    folder = tmp_path_factory.mktemp("media")
    for name in "archive", "uploads":
        (folder / name).mkdir()
    frames = list(samples.clip(1, 6, 320, 180))
    write_video(folder / "archive/film.mp4", frames, samples.RATE)
    write_video(folder / "uploads/excerpt.mp4", frames[12:], samples.RATE, crf=30)
    for seed in 2, 3:
        write_image(folder / f"archive/photo{seed}.jpg", samples.picture(seed))
    write_image(folder / "uploads/mirrored.jpg", samples.picture(2)[:, ::-1], 60)
    write_image(folder / "uploads/unrelated.jpg", samples.picture(4))
    return folder


@pytest.fixture
def watched(tmp_path):
    """An environment whose Python processes may reach only some hosts, and the log of breaches."""

    def environment(*hosts):
        (site := tmp_path / "site").mkdir()
        shutil.copy(Path(__file__).with_name("store_offline.py"), site / "sitecustomize.py")
        log = tmp_path / "network.log"
        settings = {"PYTHONPATH": str(site), "NETWORK_LOG": str(log), "OMP_NUM_THREADS": "1"}
        return os.environ | settings | {"ALLOWED_HOSTS": " ".join(hosts)}, log

    return environment
