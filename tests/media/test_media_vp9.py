"""VP9 packets are edited to skip the loop filter, and in no other way."""

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media_kit import grainy, lags, read, write_video

from seenit.media import vp9
from seenit.media.opening import open_media

QUICK = {"deadline": "good", "cpu-used": "5", "g": "100", "crf": "30"}
HIDDEN_FRAMES = {"auto-alt-ref": "1", "lag-in-frames": "16", "deadline": "realtime", "b": "300k"}


def decoded(packets):
    codec = av.CodecContext.create("vp9", "r")
    codec.thread_count = 1
    frames = [frame for packet in packets for frame in codec.decode(av.Packet(packet))]
    return np.array([frame.to_ndarray(format="rgb24") for frame in frames], float)


@pytest.mark.parametrize(
    ("options", "pix_fmt"),
    [
        ({}, "yuv420p"),
        ({"error-resilient": "default"}, "yuv420p"),
        (HIDDEN_FRAMES, "yuv420p"),
        ({}, "yuv444p"),
    ],
)
def test_only_the_filter_is_left_out(tmp_path, options, pix_fmt):
    path = write_video(
        tmp_path / "a.webm",
        "libvpx-vp9",
        QUICK | options,
        numbers=range(30),
        draw=grainy,
        pix_fmt=pix_fmt,
    )
    with av.open(path) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    edited = [vp9.unfiltered(packet) for packet in packets]
    assert edited[0] == packets[0]
    assert 0 < np.abs(decoded(edited) - decoded(packets)).mean() < 3


def test_each_frame_of_a_superframe_is_edited():
    first, second = b"\x84" + b"\x7f" * 29, b"\x86" + b"\xff" * 19
    index = bytes([0xC1, 30, 20, 0xC1])
    expected = vp9.unfiltered(first) + vp9.unfiltered(second) + index
    assert vp9.unfiltered(first + second + index) == expected
    assert expected[:30] != first and expected[30:50] != second


@given(st.binary(min_size=1, max_size=80), st.sampled_from([b"", b"\xc1\x20\xff\xc1"]))
def test_any_bytes_keep_their_length(body, index):
    assert len(vp9.unfiltered(body + index)) == len(body + index)


def test_samples_that_are_shrunk_skip_the_filter_and_look_the_same(tmp_path):
    path = write_video(tmp_path / "a.webm", "libvpx-vp9", QUICK, numbers=range(50), draw=grainy)
    media, samples, _ = read(path, side=64)
    with open_media(path) as again:
        whole = {frame.time: frame.pixels for frame in again.frames(0, 2, 64)}
    errors = [np.abs(frame.pixels - whole[frame.time].astype(int)).mean() for frame in samples]
    assert not media.problems
    assert lags(samples) == pytest.approx(0, abs=1e-3)
    assert 0 < max(errors) < 3
