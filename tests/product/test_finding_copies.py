"""The main job, through the Python API, on generated footage."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import seenit
from seenit import Library, Span, samples
from seenit.edits import catalogue
from seenit.edits.kit import pasted, resized, scaled
from seenit.edits.saving import write_image
from seenit.edits.shape import cropped
from seenit.samples import RATE

OTHERS = [samples.picture(seed) for seed in range(900, 904)]


def between(frames, start, end):
    return frames[round(start * RATE) : round(end * RATE)]


def edited(frames, *names):
    return [catalogue.apply(names, f, 3, OTHERS, n / RATE) for n, f in enumerate(frames)]


def ends(segment):
    return segment.query_start, segment.query_end, segment.ref_start, segment.ref_end


def only_match(result, name, verdict="flag"):
    assert [(Path(m.reference).name, m.verdict) for m in result.matches] == [(name, verdict)]
    assert (result.status, result.verdict) == ("ok", verdict)
    return result.matches[0]


@pytest.mark.parametrize(
    "edit", ["mirror", "recolour", "letterbox", "vertical_crop", "stack", "quarter_turn", "invert"]
)
def test_an_edited_excerpt_is_flagged_and_placed(stocked, film, save_clip, edit):
    result = stocked.check(save_clip(edited(between(film, 5, 11), edit)))
    (segment,) = only_match(result, "film.mp4").segments
    assert ends(segment) == pytest.approx((0, 6, 5, 11), abs=0.5)
    assert segment.mirrored == (edit == "mirror")


@pytest.mark.parametrize("speed", [0.3, 0.5, 1.25, 2, 3])
def test_speed_is_measured(stocked, film, save_clip, speed):
    result = stocked.check(save_clip(between(film, 2, 10), speed=speed))
    (segment,) = only_match(result, "film.mp4").segments
    assert segment.speed == pytest.approx(speed, rel=0.04)
    assert ends(segment) == pytest.approx((0, 8 / speed, 2, 10), abs=0.5)


def zoomed(frame, zoom, x=0.5, y=0.5):
    return resized(cropped(frame, 1 / zoom, 1 / zoom, x, y), *frame.shape[1::-1])


def turned(frame, degrees):
    return cv2.warpAffine(frame, cv2.getRotationMatrix2D((240, 135), degrees, 1), (480, 270))


@pytest.mark.parametrize(
    "reframed",
    [
        lambda frame, time: zoomed(frame, 1 + 0.08 * time),
        lambda frame, time: zoomed(frame, 1.35 if time // 1.5 % 2 else 1),
        lambda frame, time: turned(frame, 8 * np.sin(1.5 * time)),
    ],
    ids=["slow zoom", "punch-ins", "rocking"],
)
def test_a_copy_is_followed_as_its_framing_changes(stocked, film, save_clip, reframed):
    frames = [reframed(frame, n / RATE) for n, frame in enumerate(between(film, 5, 11))]
    (segment,) = only_match(stocked.check(save_clip(frames)), "film.mp4").segments
    assert ends(segment) == pytest.approx((0, 6, 5, 11), abs=0.5)


@pytest.mark.parametrize("zoom", [0, 0.06])
def test_another_film_of_a_still_scene_is_not_flagged(save_clip, zoom):
    scene, times = samples.picture(11, 960, 540), np.arange(6 * RATE) / RATE

    def filmed(name, paces, zoom):
        views = (zoomed(scene, 1.3 + zoom * t, *0.5 + 0.3 * np.sin(paces * t)) for t in times)
        return save_clip([scaled(view, 0.5) for view in views], name)

    first = filmed("first.mp4", np.array([1.1, 0.5]), 0)
    second = filmed("second.mp4", np.array([0.4, -0.9]), zoom)
    assert seenit.compare(second, first).verdict != "flag"


def test_another_screenshot_of_one_program_is_not_flagged(tmp_path):
    def screenshot(name, last_lines):
        window = np.full((480, 480, 3), 240, np.uint8)
        lines = ["File  Edit  View", "Wi-Fi network", "Dark mode: off", "Volume 80%", *last_lines]
        for row, line in enumerate(lines):
            cv2.putText(window, line, (30, 60 + 75 * row), 0, 1.3, (20, 20, 20), 3, cv2.LINE_AA)
        return write_image(tmp_path / name, window)

    first = screenshot("first.png", ["Battery is low", "Sign out now"])
    copy = screenshot("copy.jpg", ["Battery is low", "Sign out now"])
    other = screenshot("other.png", ["Update ready", "Restart later"])
    with Library.temporary(first) as library:
        assert [library.check(each).verdict for each in (copy, other)] == ["flag", "review"]


def test_reordered_pieces_among_other_footage(stocked, film, save_clip):
    filler = list(samples.clip(2, 2))
    upload = filler + between(film, 13, 18) + filler + between(film, 1, 3.5)
    segments = only_match(stocked.check(save_clip(upload)), "film.mp4").segments
    expected = [(2, 7, 13, 18), (9, 11.5, 1, 3.5)]
    assert np.array(sorted(map(ends, segments))) == pytest.approx(np.array(expected), abs=0.5)


def test_an_inset_is_outlined(stocked, film, save_clip):
    pairs = zip(samples.clip(3, 6), between(film, 4, 10), strict=True)
    upload = [pasted(outer, scaled(inner, 1 / 3), 300, 160) for outer, inner in pairs]
    match = only_match(stocked.check(save_clip(upload)), "film.mp4")
    assert match.segments[0].region == pytest.approx((0.625, 0.593, 0.958, 0.926), abs=0.02)
    assert "as an inset" in match.reasons[0]


def test_unrelated_footage_is_allowed(stocked, save_clip):
    result = stocked.check(save_clip(samples.clip(4, 6)))
    assert (result.verdict, result.matches) == ("allow", ())


def test_motion_tells_a_fixed_cameras_moments_apart(stocked, save_clip):
    same, other = (list(samples.take(7, action, 8, sway=0))[24:84] for action in (1, 2))
    (segment,) = only_match(stocked.check(save_clip(same)), "camera.mp4").segments
    assert ends(segment) == pytest.approx((0, 5, 2, 7), abs=0.5)
    assert stocked.check(save_clip(other)).verdict == "allow"


def test_a_still_finds_its_moment(stocked, film, tmp_path):
    still = write_image(tmp_path / "still.jpg", edited([film[10 * RATE]], "screenshot")[0])
    (segment,) = stocked.check(still).matches[0].segments
    assert ends(segment) == pytest.approx((0, 0, 10, 10), abs=0.6)
    assert segment.ref_start == segment.ref_end
    assert (segment.ref_shot.start, segment.ref_shot.end) == pytest.approx((8, 12), abs=0.6)


def test_an_image_is_found_as_an_image_and_in_a_video(stocked, save_clip, tmp_path):
    photo = samples.picture(5, 640, 480)
    copy = write_image(tmp_path / "copy.png", edited([photo], "mirror", "light_crop", "caption")[0])
    assert only_match(stocked.check(copy), "photo.jpg").segments[0].mirrored
    filler = list(samples.clip(2, 2, 320, 240))
    result = stocked.check(save_clip(filler + [scaled(photo, 0.5)] * 3 * RATE + filler))
    assert ends(only_match(result, "photo.jpg").segments[0]) == pytest.approx((2, 5, 0, 0), abs=0.3)


def test_static_footage_goes_to_review_unless_the_file_is_the_same(save_clip):
    frames = [samples.picture(8)] * 4 * RATE
    reference = save_clip(frames, "static.mp4")
    with Library.temporary(reference) as library:
        match = only_match(library.check(save_clip(frames[RATE:])), "static.mp4", "review")
        assert "too static" in match.reasons[1]
        assert only_match(library.check(reference), "static.mp4").score == 1


def test_black_bars_and_title_cards_are_no_evidence(save_clip):
    black = np.zeros((270, 480, 3), np.uint8)
    colours = [[r, g, b] for g in (190, 0) for r in (190, 0) for b in (190, 0)]
    bars = cv2.resize(np.array([colours], np.uint8), (480, 270), interpolation=cv2.INTER_NEAREST)
    card = cv2.putText(black.copy(), "THE END", (150, 145), 0, 1.3, (255, 255, 255), 3)
    leader = [frame for frame in (bars, black, card) for _ in range(2 * RATE)]
    first, second = (save_clip(leader + list(samples.clip(n, 3)), f"{n}.mp4") for n in (11, 12))
    assert seenit.compare(first, second).verdict == "allow"


def test_an_intro_that_episodes_share_accuses_none_of_them(save_clip, tmp_path):
    intro = list(samples.clip(20, 4))
    episodes = [intro + list(samples.clip(21 + number, 8)) for number in range(4)]
    with Library(tmp_path / "library") as library:
        library.add([save_clip(episodes[number], f"{number}.mp4") for number in range(3)])
        assert library.check(save_clip(episodes[3])).verdict == "allow"
        only_match(library.check(save_clip(edited(episodes[1], "mirror"))), "1.mp4")


def test_encodings_of_one_work_are_all_flagged(film, save_clip, tmp_path):
    with Library(tmp_path / "library") as library:
        for number, edit in enumerate(["compress", "brightness", "greyscale"]):
            library.add(save_clip(edited(between(film, 0, 12), edit), f"{number}.mp4"))
        result = library.check(save_clip(between(film, 5, 9)))
    assert [match.verdict for match in result.matches] == ["flag"] * 3


def test_an_ignored_stretch_is_not_matched(archive, film, save_clip):
    with Library.temporary(archive / "film.mp4") as library:
        library.ignore(next(iter(library)).id, [Span(0, 8)])
        assert library.check(save_clip(between(film, 1, 7))).verdict == "allow"
        (segment,) = only_match(library.check(save_clip(between(film, 4, 13))), "film.mp4").segments
    assert ends(segment) == pytest.approx((4, 9, 8, 13), abs=0.6)


def test_without_previews_a_copy_goes_to_review(archive, film, save_clip, tmp_path):
    with Library(tmp_path / "library") as library:
        library.add(archive / "film.mp4", previews=False)
        result = library.check(save_clip(edited(between(film, 5, 11), "mirror")))
    segment = only_match(result, "film.mp4", "review").segments[0]
    assert ends(segment) == pytest.approx((0, 6, 5, 11), abs=1)


@pytest.mark.parametrize("order", [slice(96, 48, -1), slice(0, 240, 4)], ids=["reversed", "4x"])
def test_frames_out_of_step_are_still_found(stocked, film, save_clip, order):
    (match,) = stocked.check(save_clip(film[order])).matches
    assert Path(match.reference).name == "film.mp4"


def test_another_photograph_from_the_same_spot_is_not_flagged(tmp_path):
    scene = samples.picture(9, 800, 480)
    left, right, part = (
        write_image(tmp_path / f"{start}.png", scene[:, start:end])
        for start, end in [(0, 640), (120, 760), (100, 600)]
    )
    with Library.temporary(left) as library:
        assert (library.check(right).verdict, library.check(part).verdict) == ("review", "flag")


def test_a_video_of_one_frame_is_matched_as_a_still(stocked, film, save_clip):
    result = stocked.check(save_clip(film[72:73]))
    assert result.matches[0].segments[0].ref_start == pytest.approx(6, abs=0.6)
