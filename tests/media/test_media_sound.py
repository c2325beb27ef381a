"""Sound files are heard whole, in every track and channel."""

import av
import pytest
from media_kit import BEEP_AT, RATE, beeps_in, read, sound_packets, write_sound


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp3", "libmp3lame"),
        ("a.wav", "pcm_s24le"),
        ("a.flac", "flac"),
        ("a.opus", "libopus"),
        ("a.aac", "aac"),
    ],
)
def test_sound_files_come_in_long_pieces_with_no_gaps(tmp_path, name, codec):
    media, frames, pieces = read(write_sound(tmp_path / name, codec, 12, beeps=[11]))
    assert (media.kind, frames, media.problems) == ("sound", [], [])
    assert media.duration == pytest.approx(12, abs=0.1)
    assert beeps_in(pieces) == pytest.approx([11], abs=0.03)
    assert len(pieces) <= 3
    assert sum(len(piece.samples) for piece in pieces) == pytest.approx(12 * 8000, rel=0.01)


def test_every_sound_track_is_heard(tmp_path):
    pieces = read(write_sound(tmp_path / "a.mka", "flac", beeps=[1, 3]))[2]
    assert beeps_in(pieces, 0) + beeps_in(pieces, 1) == pytest.approx([1, 3], abs=0.01)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.wav", "pcm_u8"), ("a.wav", "pcm_s64le"), ("a.m4a", "aac")],
)
def test_sound_with_one_channel_inverted_does_not_cancel_out(tmp_path, name, codec):
    with av.open(tmp_path / name, "w") as container:
        container.mux(sound_packets(container, codec, 0, 12 * RATE, right=-1))
    media, _, pieces = read(tmp_path / name)
    assert not media.problems
    assert beeps_in(pieces) == pytest.approx([BEEP_AT], abs=0.05)
    assert sum(len(piece.samples) for piece in pieces) / 8000 == pytest.approx(12, abs=0.05)
