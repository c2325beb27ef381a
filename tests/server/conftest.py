import itertools
from types import SimpleNamespace

import pytest
from server_kit import original_and_copy, serving, write_wmv

from seenit import samples
from seenit.edits.saving import write_image, write_video

SEEDS = itertools.count(100)


@pytest.fixture(scope="package")
def media(tmp_path_factory):
    """`excerpt` and `wmv` are seconds 2 to 7 of `film`."""
    folder = tmp_path_factory.mktemp("media")
    frames = list(samples.clip(1, 8, 320, 180))
    middle = frames[2 * samples.RATE : 7 * samples.RATE]
    (folder / "notes.mp4").write_text("not a video at all")
    return SimpleNamespace(
        film=write_video(folder / "film.mp4", frames, samples.RATE),
        excerpt=write_video(folder / "excerpt.mp4", middle, samples.RATE),
        wmv=write_wmv(folder / "capture.wmv", middle),
        unrelated=write_image(folder / "unrelated.jpg", samples.picture(7)),
        junk=folder / "notes.mp4",
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory, media):
    """Its library holds `media.film`, whose id is `server.film`."""
    with serving(tmp_path_factory.mktemp("library")) as running:
        running.film = running.admin.add(media.film, label="The film", collection="films")
        yield running


@pytest.fixture
def pair(server, tmp_path):
    """A new reference, and an edited copy of it that hasn't been checked yet."""
    original, copy = original_and_copy(tmp_path, next(SEEDS))
    return SimpleNamespace(id=server.admin.add(original), original=original, copy=copy)
