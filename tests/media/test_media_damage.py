"""What can't be read in full says so, and what is past a limit is refused."""

import contextlib
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media_kit import grainy, joined, lags, read, write_sound, write_video
from PIL import Image

from seenit.errors import NotMediaError, UnreadableError
from seenit.media import limits, sampling
from seenit.media.opening import open_media


def video(*args, **kwargs):
    return lambda path: write_video(path, *args, draw=grainy, **kwargs)


def animation(path):
    first, *rest = (Image.fromarray(grainy(number)) for number in range(10))
    first.save(path, save_all=True, append_images=rest, duration=100)


def still(path):
    Image.fromarray(grainy(0)).save(path)


WRITERS = {
    "a.mp4": video(muxing={"movflags": "faststart"}, sound="aac"),
    "fragmented.mp4": video(muxing={"movflags": "frag_keyframe+empty_moov"}),
    "a.mkv": video(sound="aac"),
    "live.mkv": video(options={"x264-params": "keyint=25"}, muxing={"live": "1"}),
    "a.ts": video(sound="mp2"),
    "a.flv": video(),
    "a.avi": video("mpeg4"),
    "a.wmv": video("wmv2"),
    "a.wav": lambda path: write_sound(path, "pcm_s16le"),
    "a.mp3": lambda path: write_sound(path, "libmp3lame"),
    "a.opus": lambda path: write_sound(path, "libopus"),
    "moving.gif": animation,
    "moving.png": animation,
    "a.jpg": still,
    "a.png": still,
}


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intact")
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


def saved(path, data):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("kept", [0.6, 0.96])
def test_a_truncated_file_is_read_as_far_as_it_goes(intact, tmp_path, name, kept):
    assert read(intact / name)[0].problems == []
    data = (intact / name).read_bytes()
    media, frames, pieces = read(saved(tmp_path / name, data[: int(len(data) * kept) | 1]))
    assert "cut short" in media.problems[0]
    assert frames or pieces


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv", "a.avi", "a.wmv", "a.mp3"])
def test_a_download_that_is_still_zeros_at_its_end_is_not_whole(intact, tmp_path, name):
    data = (intact / name).read_bytes()
    unfinished = data[: len(data) * 4 // 5].ljust(len(data), b"\0")
    assert read(saved(tmp_path / name, unfinished))[0].problems


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.wav", "a.mp3"])
def test_zeros_after_a_whole_file_are_no_damage(intact, tmp_path, name):
    assert not read(saved(tmp_path / name, (intact / name).read_bytes() + bytes(5000)))[0].problems


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "live.mkv", "a.ts"])
def test_damage_is_counted_and_what_follows_it_is_read(intact, tmp_path, name):
    data = bytearray((intact / name).read_bytes())
    fifth = len(data) // 5
    data[fifth : 2 * fifth] = bytes(fifth)
    media, frames, _ = read(saved(tmp_path / name, data))
    assert any("damaged packet" in problem for problem in media.problems)
    assert frames[-1].time > 3
    assert abs(lags(frames)[-1]) < 0.1


def test_a_recording_may_begin_between_key_frames(intact, tmp_path):
    data = (intact / "a.ts").read_bytes()
    media, frames, _ = read(saved(tmp_path / "a.ts", data[len(data) // 4 // 188 * 188 :]))
    assert (media.problems, len(frames) > 1) == ([], True)


def test_a_track_that_begins_late_is_reported(tmp_path):
    silent = write_video(tmp_path / "a.ts", "mpeg2video", {"qmax": "2"}, draw=grainy)
    loud = write_video(tmp_path / "b.ts", "mpeg2video", sound="mp2", start=4)
    media, _, pieces = read(joined(tmp_path / "c.ts", *[silent] * 8, loud, *[silent] * 8))
    assert not pieces
    assert "1 of its tracks can't be read" in media.problems[0]


def test_a_track_in_an_unknown_codec_is_reported(intact, tmp_path):
    data = (intact / "a.mkv").read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_NOBODY/KNOWS!")
    media, _, pieces = read(saved(tmp_path / "a.mkv", data))
    assert pieces
    assert "codec is unknown" in media.problems[0]


def test_a_file_with_nothing_decodable_is_unreadable(intact, tmp_path):
    data = (intact / "a.mp4").read_bytes()
    header = data[: data.index(b"mdat") + 4]
    with pytest.raises(UnreadableError, match="none of it"):
        read(saved(tmp_path / "a.mp4", header.ljust(len(data), b"\xff")))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(list(WRITERS)),
    st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), min_size=1, max_size=6),
)
def test_any_damage_gives_frames_or_a_clear_error(intact, name, changes):
    data = bytearray((intact / name).read_bytes())
    for place, change in changes:
        # Most changes land in the headers, where they do the most harm.
        start = int(place**4 * len(data))
        data[start : start + len(change)] = change
    with (
        contextlib.suppress(UnreadableError),
        open_media(saved(intact / f"bad-{name}", data)) as media,
    ):
        for frame in [*media.samples(64, 1, on_sound=lambda _: None), *media.frames(2, 2.2, 64)]:
            assert frame.time >= 0
            assert frame.pixels.shape[2] == 3
            assert max(frame.pixels.shape) <= 64


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("expired.mp4", b"<!DOCTYPE html><html>This link has expired</html>", "text"),
        ("zeros.mov", bytes(5000), "not a video"),
        ("no_index", b"\0\0\0\x14ftypisom\0\0\0\0isom\0\0\x10\0mdat" + bytes(900), "damaged"),
        ("header_only", b"\xff\xd8\xff\xe0\0\x10JFIF\0", "damaged"),
        ("new_format", b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"),
    ],
)
def test_what_looks_like_media_is_never_skipped(tmp_path, name, content, cause):
    with pytest.raises(UnreadableError, match=cause) as raised:
        read(saved(tmp_path / name, content))
    assert not isinstance(raised.value, NotMediaError)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".DS_Store", b"\0\0\0\x01Bud1" + bytes(6000)),
        ("._clip.mp4", b"\0\x05\x16\x07\0\x02\0\0Mac OS X" + bytes(4000)),
        ("Thumbs.db", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(4000)),
        ("clip.srt", b"1\n00:00:01,000 --> 00:00:02,000\nHello\n"),
        ("wide.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n".encode("utf-16")),
        ("clip.xmp", b"<x:xmpmeta/>"),
        ("app.ts", b"export const a = 1;\n"),
        ("BMW.txt", b"BMW sells cars, and this is not a bitmap\n"),
        (".keep", b""),
        ("noise.bin", np.random.default_rng(0).bytes(100_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sidecars_are_not_media(tmp_path, name, content):
    with pytest.raises(NotMediaError):
        open_media(saved(tmp_path / name, content))


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize("padding", [b"", b"\0"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile a.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_nothing_else(intact, monkeypatch, name, padding, text):
    from seenit.media.container import Container

    monkeypatch.chdir(intact)
    path = saved(intact / name, text.encode() + padding)
    with pytest.raises(UnreadableError, match="playlist"):
        open_media(path)
    with pytest.raises(UnreadableError):
        Container(path)


@pytest.mark.parametrize(
    "name",
    ["UPPER.MP4", "really_mp4.jpg", "no_extension", "-dash.mp4", "é 测试.mp4", "100%_%03d.mp4"],
)
def test_names_mean_nothing(intact, tmp_path, name):
    media, frames, _ = read(saved(tmp_path / name, (intact / "a.mp4").read_bytes()))
    assert (media.kind, media.problems, len(frames) > 3) == ("video", [], True)


@pytest.mark.parametrize("side", [18_000, 60_000])
def test_a_huge_image_is_refused_by_its_header(intact, tmp_path, side):
    data = bytearray((intact / "a.png").read_bytes())
    data[16:24] = struct.pack(">2I", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UnreadableError, match="limit of 300 megapixels"):
        open_media(saved(tmp_path / "a.png", data))


def test_a_huge_video_frame_is_refused_by_its_header(tmp_path):
    path = saved(tmp_path / "a.y4m", b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n" + bytes(99))
    with pytest.raises(UnreadableError, match="limit of 80 megapixels"):
        read(path)


@pytest.mark.parametrize("muxing", [{}, {"live": "1"}])
def test_a_video_that_lasts_for_days_is_refused(tmp_path, muxing):
    path = write_video(
        tmp_path / "a.mkv", "mjpeg", numbers=[0, 25 * 3600 * 50], pix_fmt="yuvj420p", muxing=muxing
    )
    with pytest.raises(UnreadableError, match="48 hours"):
        read(path)


def test_too_many_tracks_are_refused(tmp_path):
    path = write_video(tmp_path / "a.mkv", "ffv1", numbers=[0], tracks=65)
    with pytest.raises(UnreadableError, match="65 video tracks"):
        open_media(path)


def test_decoding_that_takes_too_long_is_given_up(intact, monkeypatch):
    monkeypatch.setattr(limits, "DECODE_SECONDS", -1000)
    with pytest.raises(UnreadableError, match="as long as playing"):
        read(intact / "a.mp4")


def test_progress_is_reported_up_to_the_end(intact, monkeypatch):
    shares = []
    monkeypatch.setattr(sampling, "report", shares.append)
    read(intact / "a.mkv")
    assert shares == sorted(shares)
    assert shares[-1] == 1
