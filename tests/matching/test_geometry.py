import cv2
import numpy as np
import pytest

from seenit import samples
from seenit.edits.kit import pasted, scaled
from seenit.matching.geometry import Patch, place, reference_patch
from seenit.picture.panels import find_panels
from seenit.picture.plainness import content, is_flat
from seenit.pixels import overlap, to_grey
from seenit.types import WHOLE

PICTURE, OTHER = samples.picture(31), samples.picture(32)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("negative", [False, True])
def test_keypoints_place_mirror_images_and_negatives(mirrored, negative):
    copy = scaled(PICTURE, 0.6)[:, :: -1 if mirrored else 1]
    query = to_grey(pasted(OTHER, 255 - copy if negative else copy, 96, 54))
    canvas, fit = place(reference_patch(to_grey(PICTURE)), Patch(query, WHOLE, 480), thorough=False)
    assert fit > 0.85
    assert canvas.mirrored == mirrored
    assert canvas.region == pytest.approx((0.2, 0.2, 0.8, 0.8), abs=0.01)


def test_a_blocky_crop_is_placed_by_search():
    blocks = cv2.resize(PICTURE[:, 100:340], (24, 27), interpolation=cv2.INTER_AREA)
    query = to_grey(cv2.resize(blocks, (240, 270), interpolation=cv2.INTER_NEAREST))
    canvas, _ = place(reference_patch(to_grey(PICTURE)), Patch(query, WHOLE, 320), thorough=True)
    assert canvas.share == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_an_inset_is_among_the_first_panels(seed):
    frame = pasted(
        samples.picture(seed + 40), scaled(samples.picture(seed + 50), 0.3), 48 * seed, 135
    )
    inset = seed / 10, 0.5, seed / 10 + 0.3, 0.8
    assert max(overlap(panel, inset) for panel in find_panels(frame, 3)) > 0.7


def test_bars_are_trimmed_and_gradients_are_flat():
    boxed = np.pad(to_grey(PICTURE), ((135, 135), (0, 0)), constant_values=16)
    assert content(boxed) == pytest.approx((0, 0.25, 1, 0.75))
    assert is_flat(np.tile(np.arange(256, dtype=np.uint8), (144, 1)))
    assert not is_flat(boxed)
