"""Run as a program, with a release's code: writes the zip that later versions must still open.

It holds `library`, the `uploads` to check against it, and `facts.json`: what that release said of
the library. The token in there opens nothing but this library.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import onnx.parser

sys.path.extend(str(Path(__file__).parents[1] / name) for name in ("server", "sound"))

from server_kit import serving
from sound_kit import RATE, cut, music

from seenit import Library, samples
from seenit.edits.saving import write_image, write_sound, write_video
from seenit.store import upkeep
from seenit.types import Collection, Span

ENCODER = """
<ir_version: 8, opset_import: ["": 13]>
thumbnail (uint8[n, 32, 32, 3] pixels) => (float[n, 192] vectors, float[n] bias) {
    values = Cast<to = 1>(pixels)
    planes = Transpose<perm = [0, 3, 1, 2]>(values)
    small = AveragePool<kernel_shape = [4, 4], strides = [4, 4]>(planes)
    means = GlobalAveragePool(small)
    centred = Sub(small, means)
    flat = Flatten(centred)
    vectors = LpNormalization<axis = 1>(flat)
    lengths = ReduceL2<axes = [1], keepdims = 0>(vectors)
    half = Constant<value_float = 0.5>()
    bias = Mul(lengths, half)
}
"""


def write_film(path, frames, sound):
    with av.open(path, "w") as container:
        video = container.add_stream("h264", samples.RATE)
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        audio = container.add_stream("aac", RATE, layout="mono")
        for pixels in frames:
            container.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        whole = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
        whole.sample_rate, whole.pts, whole.time_base = RATE, 0, Fraction(1, RATE)
        container.mux([*audio.encode(whole), *audio.encode(), *video.encode()])
    return path


def fill(folder, originals):
    (uploads := folder / "uploads").mkdir()
    frames, tune, photo = list(samples.clip(1, 12, 256, 144)), music(1, 12), samples.picture(2)
    write_video(uploads / "excerpt.mp4", frames[5 * samples.RATE :], samples.RATE, crf=30)
    write_video(uploads / "intro.mp4", frames[: 3 * samples.RATE], samples.RATE, crf=30)
    write_sound(uploads / "tune.wav", cut(tune, 4, 12), RATE)
    write_image(uploads / "photo.jpg", np.ascontiguousarray(photo[4:-4, 6:-6]), 60)
    write_image(uploads / "unrelated.jpg", samples.picture(4), 60)
    onnx.save(onnx.parser.parse_model(ENCODER), originals / "encoder.onnx")

    with Library(folder / "library", encoder=originals / "encoder.onnx", jobs=1) as library:
        film = write_film(originals / "film.mp4", frames, tune)
        usual, upkeep.UNINDEXED = upkeep.UNINDEXED, 10  # The film gets a segment; the photo waits.
        [added] = library.add(film, name="film.mp4", collection="films", label="Café ☕")
        upkeep.UNINDEXED = usual
        library.add(write_image(originals / "photo.jpg", photo), name="photo.jpg")
        library.ignore(added.id, [Span(0, 4)])
        library.set_collection(Collection("films", flag=0.85))
        facts = {
            "references": [asdict(reference) for reference in library],
            "collections": [asdict(collection) for collection in library.collections()],
        }
    with serving(folder / "library") as server:
        server.review.decide(server.submit.check(uploads / "photo.jpg"), "dismissed", note="ours")
        facts["token"] = server.admin.token
        facts["answers"] = {
            path: server.admin.get(path).json()
            for path in ("tokens", "audit", "checks", "reviews?state=dismissed")
        }
    (folder / "facts.json").write_text(json.dumps(facts, indent=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as originals:
        fill(Path(folder), Path(originals))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", folder)
