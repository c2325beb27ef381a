"""Every container and codec gives the right picture at the right time, however it is asked."""

from fractions import Fraction
from functools import partial

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_kit import (
    BEEP_AT,
    CORNERS,
    HEIGHT,
    RATE,
    WIDTH,
    beeps_in,
    card,
    corners,
    grainy,
    is_upright,
    joined,
    lags,
    number_on,
    read,
    write_sound,
    write_video,
)
from PIL import Image

from seenit.media import tracks
from seenit.media.decoding import Decoder
from seenit.media.opening import open_media
from seenit.media.seeking import Seeker

X265 = {"preset": "ultrafast", "x265-params": "keyint=40:log-level=0:pools=none"}
VP9 = {"deadline": "realtime", "cpu-used": "8", "g": "50"}
MPEG = {"bf": "2", "g": "15", "qmax": "4"}
FINE = {"qmax": "4"}


def x264(params):
    return {"x264-params": f"scenecut=0:b-adapt=0:bframes=3:{params}"}


def two_recordings(path, second_start, second_size=(WIDTH, HEIGHT), muxing=None):
    first = write_video(path.with_stem("a"), numbers=range(50), sound="mp2", start=100)
    second = write_video(
        path.with_stem("b"),
        numbers=range(50, 100),
        sound="mp2",
        start=second_start,
        draw=lambda number: card(number, *second_size),
        muxing=muxing,
    )
    return joined(path, first, second)


def video(*args, **kwargs):
    return lambda path: write_video(path, *args, **kwargs)


KINDS = {
    "plain.mp4": video(sound="aac"),
    "fragmented.mp4": video(muxing={"movflags": "frag_keyframe+empty_moov"}),
    "open_gop.mp4": video(options=x264("keyint=40:open-gop=1")),
    "intra_refresh.mp4": video(options=x264("keyint=25:intra-refresh=1")),
    "one_key_frame.mkv": video(options=x264("keyint=infinite")),
    "variable_rate.mp4": video(numbers=[*range(0, 50, 5), *range(50, 100)]),
    "odd_size.mp4": video(draw=partial(card, width=127, height=95), pix_fmt="yuv444p"),
    "ten_bit.mp4": video("libx265", X265, pix_fmt="yuv420p10le"),
    "av1.mp4": video("libsvtav1", {"preset": "12", "g": "50", "svtav1-params": "lp=1"}),
    "live.webm": video("libvpx-vp9", VP9, sound="libopus", muxing={"live": "1"}),
    "prores.mov": video("prores", pix_fmt="yuv422p10le", sound="pcm_s16le"),
    "motion_jpeg.avi": video("mjpeg", FINE, pix_fmt="yuvj420p"),
    "b_frames.avi": video(),
    "mpeg4.avi": video("mpeg4", MPEG),
    "windows.wmv": video("wmv2", FINE),
    "flash.flv": video(sound="aac"),
    "phone.3gp": video("h263", FINE),
    "raw.h264": video(),
    "raw.mjpeg": video("mjpeg", FINE, pix_fmt="yuvj420p"),
    "program.mpg": video("mpeg2video", MPEG, sound="mp2", draw=grainy),
    "late_start.ts": video("mpeg2video", MPEG, start=50_000, sound="mp2"),
    "late_start.mkv": video(start=600, sound="aac"),
    "hevc.ts": video("libx265", X265),
    "reset.ts": partial(two_recordings, second_start=0),
    "leap.ts": partial(two_recordings, second_start=9000),
    "new_size.ts": partial(two_recordings, second_start=100, second_size=(64, 48)),
    "new_ids.ts": partial(two_recordings, second_start=0, muxing={"mpegts_start_pid": "800"}),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return lambda name: folder / name if (folder / name).exists() else KINDS[name](folder / name)


@pytest.mark.parametrize("name", KINDS)
def test_samples_cover_the_file_at_their_true_times(made, name):
    media, frames, _ = read(made(name))
    assert (media.kind, media.problems) == ("video", [])
    assert media.duration == pytest.approx(4, abs=0.2)
    assert all(is_upright(frame.pixels) for frame in frames)
    assert np.abs(lags(frames)).max() < 0.1
    gaps = np.diff([0, *(frame.time for frame in frames), 4])
    assert gaps[1:].min() > 0
    assert gaps.max() <= 1.251


@pytest.mark.parametrize("name", KINDS)
def test_windows_in_any_order_equal_one_reading_and_the_samples(made, name):
    with open_media(made(name)) as media:
        whole = {frame.time: number_on(frame.pixels) for frame in media.frames(0, np.inf, 64)}
    assert list(whole.values()) == sorted(set(whole.values()))
    assert len(whole) >= (60 if name == "variable_rate.mp4" else 99)
    # FFmpeg writes some key frames of a program stream with the time of a neighbour.
    slack = 2 if name == "program.mpg" else 0
    assert all(abs(whole[f.time] - number_on(f.pixels)) <= slack for f in read(made(name))[1])
    with open_media(made(name)) as media:
        for start, end in (2.9, 3.3), (3.3, 3.5), (0, 0.3), (1.5, 2.3), (2.5, 2.5), (0.7, 0.9):
            shown = max((time for time in whole if time <= start + 1e-3), default=0)
            expected = {t: n for t, n in whole.items() if shown <= t <= end + 1e-3}
            assert {f.time: number_on(f.pixels) for f in media.frames(start, end, 64)} == expected
        assert media.duration == pytest.approx(4, abs=0.2)
        assert not list(media.frames(5, 6, 64))


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.filterwarnings("error::av.error.UnusedOptionWarning")
def test_windows_are_the_same_on_the_threads_of_the_samples(made, name):
    def windows(threads):
        with open_media(made(name)) as media:
            list(media.samples(64, 0.5, threads))
            return [
                (frame.time, frame.pixels.tobytes())
                for start, end in [(2.9, 3.3), (3.3, 3.5), (0, 0.3), (1.5, 2.3), (3.8, 4), (1, 1)]
                for frame in media.frames(start, end, 64, wanted=lambda t: round(t * RATE) % 3)
            ]

    assert windows(3) == windows(1) != []


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.sampled_from(["plain.mp4", "open_gop.mp4", "ten_bit.mp4"]),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 30), st.integers(1, 7)), max_size=5),
)
def test_any_sequence_of_windows_gives_just_the_wanted_frames(made, name, windows):
    with open_media(made(name)) as media:
        for first, count, step in windows:
            frames = media.frames(
                first / RATE,
                (first + count) / RATE,
                64,
                wanted=lambda t, s=step: round(t * RATE) % s == 0,
            )
            expected = [n for n in range(first, min(100, first + count + 1)) if n % step == 0]
            assert [number_on(frame.pixels) for frame in frames] == expected


def test_windows_that_follow_one_another_need_no_seek(made, monkeypatch):
    seeks, seek = [], Seeker.runs_from
    monkeypatch.setattr(
        Seeker, "runs_from", lambda self, time: seeks.append(time) or seek(self, time)
    )
    with open_media(made("plain.mp4")) as media:
        for start in np.arange(0.5, 3.5, 0.5):
            assert list(
                media.frames(start, start + 0.5, 64, wanted=lambda t: round(t * RATE) % 4 == 0)
            )
    assert len(seeks) == 1


@pytest.mark.parametrize("name", ["plain.mp4", "open_gop.mp4", "reset.ts", "one_key_frame.mkv"])
@pytest.mark.parametrize("run_seconds", [20, 0.7])
def test_threads_and_cut_runs_change_no_picture(made, name, run_seconds, monkeypatch):
    monkeypatch.setattr(tracks, "RUN_SECONDS", run_seconds)
    (_, alone, _), (media, shared, _) = read(made(name)), read(made(name), threads=3)
    assert not media.problems
    assert np.abs(lags(shared)).max() < 0.1
    assert [frame.time for frame in alone] == [frame.time for frame in shared]
    assert all((a.pixels == b.pixels).all() for a, b in zip(alone, shared, strict=True))
    with open_media(made(name)) as media:
        frames = list(media.frames(3.3, 3.9, 64))
    assert len(frames) >= 15
    assert np.abs(lags(frames)).max() < 0.1


@pytest.mark.parametrize(("key_frames", "most_fed"), [(25, 0.07), (125, 0.83)])
def test_the_tail_of_each_group_of_pictures_is_never_decoded(
    tmp_path, monkeypatch, key_frames, most_fed
):
    path = write_video(tmp_path / "a.mp4", options=x264(f"keyint={key_frames}"), numbers=range(500))
    fed, feed = [], Decoder.feed
    monkeypatch.setattr(Decoder, "feed", lambda *args: fed.append(1) or feed(*args))
    times = [frame.time for frame in read(path)[1]]
    assert len(fed) <= most_fed * 500
    assert all(sum(start <= t <= start + 3 for t in times) >= 2 for start in np.arange(0, 17, 0.04))


@pytest.mark.parametrize(
    "params", ["keyint=25", "keyint=125", "keyint=250:scenecut=40", "keyint=1"]
)
def test_a_short_shot_gets_a_sample(tmp_path, params):
    dice = np.random.default_rng(0)
    shots = [
        np.repeat(dice.integers(0, top, (96, 128, 1), np.uint8), 3, 2) for top in (90, 255, 60)
    ]
    path = write_video(
        tmp_path / "a.mp4",
        options=x264(params),
        numbers=range(175),
        draw=lambda number: shots[(number >= 106) + (number >= 116)],
    )
    assert any(frame.pixels.mean() > 100 for frame in read(path)[1])


def test_a_very_short_clip_gets_several_samples(tmp_path):
    assert len(read(write_video(tmp_path / "a.mp4", numbers=range(25)))[1]) >= 5


def test_a_single_frame_is_a_video(tmp_path):
    media, frames, _ = read(write_video(tmp_path / "a.mp4", numbers=[0]))
    assert (media.kind, [frame.time for frame in frames], media.problems) == ("video", [0], [])


def test_a_slide_is_given_again_while_it_is_on_screen(tmp_path):
    path = write_video(tmp_path / "a.mp4", options={"bf": "0"}, numbers=[0, 150, 151])
    frames = read(path)[1]
    assert [(f.time, number_on(f.pixels)) for f in frames[:6]] == [(time, 0) for time in range(6)]
    with open_media(path) as media:
        assert [(f.time, number_on(f.pixels)) for f in media.frames(3.5, 3.6, 64)] == [(3, 0)]


def test_what_an_edit_list_cuts_off_is_not_shown(tmp_path):
    media, frames, _ = read(write_video(tmp_path / "a.mp4", start=-1))
    assert media.duration == pytest.approx(3, abs=0.05)
    assert lags(frames) == pytest.approx(-1)
    assert frames[0].time == 0


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_display_matrix_is_applied(tmp_path, turns, mirrored):
    path = write_video(
        tmp_path / "a.mp4",
        numbers=[5],
        draw=lambda number: np.rot90(card(number)[:, :: -1 if mirrored else 1], -turns),
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    media, (frame,), _ = read(path)
    assert (media.width, media.height) == (WIDTH, HEIGHT)
    assert is_upright(frame.pixels)
    assert number_on(frame.pixels) == 5


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_pixels_come_out_square(tmp_path, name):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    media, frames, _ = read(write_video(tmp_path / name, numbers=range(5), prepare=widen), side=128)
    assert (media.width, media.height, frames[0].pixels.shape) == (256, 96, (48, 128, 3))


def test_fine_stripes_are_averaged_and_not_aliased(tmp_path):
    stripes = np.repeat(np.uint8(np.indices((480, 640))[1] % 2 * 255)[..., None], 3, 2)
    path = write_video(tmp_path / "a.mkv", "ffv1", numbers=[0], draw=lambda _: stripes)
    assert np.abs(read(path, side=90)[1][0].pixels - 127.0).max() < 25


def test_the_fields_of_interlaced_video_are_blended(tmp_path):
    combed = np.repeat(np.uint8(np.indices((96, 128))[0] % 2 * 200)[..., None], 3, 2)
    options = {"flags": "+ilme+ildct", "qmax": "2"}
    path = write_video(
        tmp_path / "a.ts", "mpeg2video", options, numbers=range(5), draw=lambda _: combed
    )
    assert read(path)[1][0].pixels[1:-1].std() < 5


def test_grey_video_has_three_channels(tmp_path):
    frames = read(write_video(tmp_path / "a.mkv", "ffv1", numbers=[9], pix_fmt="gray"))[1]
    assert (frames[0].pixels.shape, number_on(frames[0].pixels)) == ((HEIGHT, WIDTH, 3), 9)


@pytest.mark.parametrize("matrix", ["YCgCo", "bt2020c", "chroma-derived-nc", "ICtCp"])
@pytest.mark.parametrize("side", [640, 64])
def test_a_colour_matrix_that_swscale_lacks_gives_a_picture(tmp_path, matrix, side):
    path = write_video(tmp_path / "a.h264", options=x264(f"colormatrix={matrix}"))
    assert is_upright(read(path, side)[1][0].pixels)


def pq(nits):
    power = (nits / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(nits):
    scene = (nits / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


@pytest.mark.parametrize(("curve", "code"), [(pq, 16), (hlg, 18)])
def test_hdr_looks_like_its_sdr_original(tmp_path, curve, code):
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    signal = curve(203 * (card() / 255) ** 2.4 @ np.transpose(to_bt2020))

    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = code, 9

    draw = lambda _: np.uint8(np.round(255 * signal))  # noqa: E731
    path = write_video(
        tmp_path / "a.mp4", numbers=[0], draw=draw, pix_fmt="yuv420p10le", prepare=tag
    )
    assert not is_upright(draw(0))
    assert np.abs(corners(read(path)[1][0].pixels) - CORNERS).mean() < 8


def test_every_video_track_is_read_in_turn(tmp_path):
    path = write_video(tmp_path / "a.mkv", tracks=2, sound="aac")
    media, frames, pieces = read(path)
    order = [(frame.track, frame.time) for frame in frames]
    assert order == sorted(order)
    assert {(f.track, number_on(f.pixels) >= 500) for f in frames} == {(0, False), (1, True)}
    assert (len(beeps_in(pieces)), media.problems) == (1, [])
    with open_media(path) as media:
        assert number_on(next(media.frames(1, 2, 64, track=1)).pixels) >= 500


def with_cover(path, source, flagged):
    with av.open(str(path), "w") as out, av.open(str(source)) as original:
        cover = out.add_stream("mjpeg", RATE, width=200, height=200, pix_fmt="yuvj420p")
        if flagged:
            cover.disposition = av.stream.Disposition.attached_pic
        copy = out.add_stream_from_template(original.streams[0])
        out.mux(
            cover.encode(av.VideoFrame.from_image(Image.new("RGB", (200, 200)))) + cover.encode()
        )
        for packet in original.demux():
            if packet.size:
                packet.stream = copy
                out.mux(packet)
    return path


@pytest.mark.parametrize(("name", "flagged"), [("a.mp4", True), ("a.mkv", False)])
def test_cover_art_is_not_a_track(tmp_path, made, name, flagged):
    media, frames, _ = read(with_cover(tmp_path / name, made("fragmented.mp4"), flagged))
    assert media.width == WIDTH
    assert all(frame.track == 0 and is_upright(frame.pixels) for frame in frames)


def test_a_song_with_cover_art_is_sound(tmp_path):
    song = write_sound(tmp_path / "song.m4a", "aac")
    media, frames, pieces = read(with_cover(tmp_path / "a.mp4", song, True))
    assert (media.kind, frames) == ("sound", [])
    assert beeps_in(pieces) == pytest.approx([BEEP_AT], abs=0.03)


@pytest.mark.parametrize(
    "name",
    [
        "plain.mp4",
        "live.webm",
        "prores.mov",
        "flash.flv",
        "program.mpg",
        "late_start.ts",
        "late_start.mkv",
    ],
)
def test_sound_is_on_the_clock_of_the_pictures(made, name):
    _, frames, pieces = read(made(name))
    assert beeps_in(pieces) == pytest.approx([BEEP_AT + lags(frames)[0]], abs=0.03)
    assert all(piece.samples.dtype == np.float32 and piece.samples.ndim == 1 for piece in pieces)


@pytest.mark.parametrize("name", ["reset.ts", "leap.ts", "new_ids.ts"])
def test_sound_jumps_with_the_pictures(made, name):
    _, frames, pieces = read(made(name))
    first, last = lags(frames)[[0, -1]]
    assert beeps_in(pieces) == pytest.approx([BEEP_AT + first, 2 + BEEP_AT + last], abs=0.1)
