"""Sound and picture together, on files that have both."""

import av
import cv2
import numpy as np
import pytest

from seenit import Library, samples
from seenit.edits.saving import write_sound
from seenit.media.base import SOUND_RATE

SECONDS = 10


def song():
    dice, times = np.random.default_rng(0), np.arange(SOUND_RATE // 5) / SOUND_RATE
    pitches = 2 ** dice.uniform(7.5, 11.3, (SECONDS * 5, 3, 1))
    notes = np.sin(2 * np.pi * pitches * times).sum(1) * np.exp(-12 * times)
    return (0.2 * notes.ravel()).astype(np.float32)


@pytest.fixture
def with_song(save_clip, tmp_path):
    sound = write_sound(tmp_path / "song.wav", song(), SOUND_RATE)

    def save(frames, name):
        with (
            av.open(save_clip(frames)) as seen,
            av.open(sound) as heard,
            av.open(tmp_path / name, "w") as out,
        ):
            streams = [out.add_stream_from_template(x.streams[0]) for x in (seen, heard)]
            for source, stream in zip((seen, heard), streams, strict=True):
                for packet in (packet for packet in source.demux() if packet.size):
                    packet.stream = stream
                    out.mux(packet)
        return tmp_path / name

    return save


def card(text):
    picture = cv2.putText(np.zeros((270, 480, 3), np.uint8), text, (90, 145), 0, 1.3, (255,) * 3, 3)
    return [picture] * SECONDS * samples.RATE


def verdicts(library, path):
    return [(m.verdict, m.segments[0].evidence) for m in library.check(path).matches]


def test_sound_proves_a_static_picture(with_song):
    frames = [samples.picture(8)] * SECONDS * samples.RATE
    with Library.temporary(with_song(frames, "talk.mov")) as library:
        mirrored = with_song([frame[:, ::-1].copy() for frame in frames], "copy.mov")
        assert verdicts(library, mirrored) == [("flag", ("picture", "sound"))]


@pytest.mark.parametrize(
    "footage",
    [
        lambda n: card(f"Episode {n}" if n else "Holiday"),
        lambda n: samples.take(7, n, SECONDS, sway=0),
    ],
    ids=["title cards", "fixed camera"],
)
def test_one_song_over_other_pictures_goes_to_review(with_song, footage):
    with Library.temporary(with_song(footage(0), "first.mov")) as library:
        assert library.check(with_song(footage(1), "second.mov")).verdict == "review"


def test_the_song_itself_is_flagged_under_any_picture(with_song, tmp_path):
    with Library.temporary(tmp_path / "song.wav") as library:
        upload = with_song(samples.clip(3, SECONDS), "dance.mov")
        assert verdicts(library, upload) == [("flag", ("sound",))]
