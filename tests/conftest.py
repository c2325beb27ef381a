"""Generated media and a small library that many tests share. Tests must not change them."""

import pytest
from hypothesis import settings

from seenit import Library, samples
from seenit.edits.saving import write_image, write_video

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def film():
    """Twenty seconds in five shots, as frames."""
    return list(samples.clip(1, 20))


@pytest.fixture(scope="session")
def archive(tmp_path_factory, film):
    folder = tmp_path_factory.mktemp("archive")
    write_video(folder / "film.mp4", film, samples.RATE)
    write_video(folder / "camera.mp4", samples.take(7, 1, 8, sway=0), samples.RATE)
    write_image(folder / "photo.jpg", samples.picture(5, 640, 480))
    return folder


@pytest.fixture(scope="session")
def stocked(tmp_path_factory, archive):
    with Library(tmp_path_factory.mktemp("stocked") / "library") as library:
        library.add(archive)
        yield library


@pytest.fixture
def save_clip(tmp_path):
    def save(frames, name="upload.mp4", speed=1.0):
        return write_video(tmp_path / name, frames, samples.RATE * speed)

    return save
