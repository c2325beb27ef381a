"""Images and animations come out as a viewer shows them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from media_kit import HEIGHT, WIDTH, card, corners, is_upright, number_on, read
from PIL import Image, PngImagePlugin

from seenit.media.opening import open_media

CARD = Image.fromarray(card(77))
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def shown(path, side=640):
    media, (frame,), _ = read(path, side)
    assert (media.kind, media.duration, media.problems, frame.time) == ("image", 0, [], 0)
    return frame.pixels


@pytest.mark.parametrize(
    "suffix", ["jpg", "png", "webp", "avif", "bmp", "tiff", "gif", "jp2", "ppm", "qoi"]
)
def test_formats_are_told_by_content(tmp_path, suffix):
    CARD.save(tmp_path / f"a.{suffix}")
    pixels = shown((tmp_path / f"a.{suffix}").rename(tmp_path / "a.mp4"))
    assert is_upright(pixels)
    assert number_on(pixels) == 77


def test_heic():
    # No HEIC encoder is installed with seenit. pillow-heif wrote this from card(77), turned.
    pixels = shown(Path(__file__).with_name("card.heic"))
    assert is_upright(pixels)
    assert (pixels.shape, number_on(pixels)) == ((HEIGHT, WIDTH, 3), 77)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(STORED[orientation](card(77))).save(path := tmp_path / f"a.{suffix}", exif=exif)
    assert is_upright(shown(path, 64))
    with open_media(path) as media:
        assert (media.width, media.height) == (WIDTH, HEIGHT)


@pytest.mark.parametrize(
    ("mode", "suffix"), [("CMYK", "jpg"), ("CMYK", "tiff"), ("P", "png"), ("RGBA", "png")]
)
def test_colour_modes(tmp_path, mode, suffix):
    (CARD.quantize(16) if mode == "P" else CARD.convert(mode)).save(tmp_path / f"a.{suffix}")
    assert is_upright(shown(tmp_path / f"a.{suffix}", 64))


@pytest.mark.parametrize(
    ("white", "kind", "suffix"),
    [
        (65535, np.uint16, "png"),
        (65535, np.uint16, "tiff"),
        (4095, np.uint16, "tiff"),
        (1, np.float32, "tiff"),
    ],
)
def test_deep_grey_is_not_clipped(tmp_path, white, kind, suffix):
    grey = np.asarray(CARD.convert("L"))
    Image.fromarray((grey / 255 * white).astype(kind)).save(tmp_path / f"a.{suffix}")
    assert np.abs(shown(tmp_path / f"a.{suffix}")[..., 0] - grey.astype(int)).max() <= 1


@pytest.mark.parametrize(("ink", "background"), [(20, 255), (255, 0)])
def test_hidden_pixels_stay_hidden_and_visible_ones_show(tmp_path, ink, background):
    pixels = np.dstack([card(), np.zeros((HEIGHT, WIDTH), np.uint8)])
    pixels[40:56] = ink, ink, ink, 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    seen = shown(tmp_path / "a.png", 64)
    assert (corners(seen) == background).all()
    assert (seen[24] == ink).all()


def test_a_large_jpeg_can_be_asked_for_at_any_size(tmp_path):
    Image.fromarray(card(77, 2000, 1500)).save(tmp_path / "a.jpg", progressive=True)
    with open_media(tmp_path / "a.jpg") as media:
        for side in 100, 1024, 4000:
            (frame,) = media.frames(0, 0, side)
            assert 0.7 * min(side, 2000) <= frame.pixels.shape[1] <= min(side, 2000)
            assert number_on(frame.pixels) == 77


def test_each_page_is_a_track(tmp_path):
    CARD.save(tmp_path / "a.tiff", save_all=True, append_images=[Image.fromarray(card(3, 60, 90))])
    frames = read(tmp_path / "a.tiff")[1]
    assert [(frame.track, number_on(frame.pixels)) for frame in frames] == [(0, 77), (1, 3)]


@pytest.mark.parametrize("suffix", ["gif", "webp", "png", "avif"])
def test_an_animation_is_a_video(tmp_path, suffix):
    first, *rest = (Image.fromarray(card(number)) for number in range(31))
    delays = [100] * 30 + [3000]
    first.save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, duration=delays)
    media, frames, _ = read(path)
    assert (media.kind, media.duration, media.problems) == ("video", 6, [])
    assert all(number_on(frame.pixels) == min(30, round(10 * frame.time)) for frame in frames)
    assert np.diff([*(frame.time for frame in frames), 6]).max() <= 1.25
    with open_media(path) as media:
        for start, end, numbers in (
            (2, 2.2, [20, 21, 22]),
            (0.55, 0.6, [5, 6]),
            (4.5, 4.6, [30]),
            (7, 8, []),
        ):
            assert [number_on(frame.pixels) for frame in media.frames(start, end, 64)] == numbers
        assert media.duration == 6


def test_a_gif_with_no_delay_plays_as_in_a_browser(tmp_path):
    first, *rest = (Image.fromarray(card(number)) for number in range(10))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=0)
    media, frames, _ = read(tmp_path / "a.gif")
    assert (media.duration, len(frames) >= 5) == (1, True)


def test_only_what_a_file_needs_is_imported(tmp_path):
    CARD.save(tmp_path / "a.jpg")
    script = """
import pathlib, sys
import seenit.media.walking
assert "numpy" not in sys.modules
from seenit.media.opening import open_media
list(open_media(pathlib.Path(sys.argv[1])).samples(64, 1))
assert not {"av", "pi_heif", "cv2", "PIL.TgaImagePlugin"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.jpg"], check=True)


def test_a_png_may_carry_megabytes_of_metadata(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Raw profile type xmp", "x" * 3_000_000, zip=True)
    CARD.save(tmp_path / "a.png", pnginfo=text, icc_profile=bytes(2_000_000))
    assert number_on(shown(tmp_path / "a.png")) == 77
