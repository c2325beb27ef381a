"""Register generated sample media, then check edited copies of it and an unrelated clip."""

import contextlib
import shutil
import sys
from pathlib import Path

from seenit import samples
from seenit.cli.main import main
from seenit.edits import catalogue
from seenit.edits.saving import write_image, write_video
from seenit.samples import RATE

FOLDER = Path("build/demo")


def make_media(archive, uploads):
    trailer, poster = list(samples.clip(1, 24, 640, 360)), samples.picture(2, 800, 600)
    others = [samples.picture(seed) for seed in range(3, 7)]
    write_video(archive / "trailer.mp4", trailer, RATE)
    write_image(archive / "poster.jpg", poster)

    def excerpt(start, end, *edits):
        frames = trailer[start * RATE : end * RATE]
        return [catalogue.apply(edits, frame, 1, others) for frame in frames]

    lead_in = list(samples.clip(8, 4, 640, 360))
    write_video(uploads / "mirrored.mp4", lead_in + excerpt(9, 21, "mirror", "recolour"), RATE)
    write_video(uploads / "reaction.mp4", excerpt(2, 10, "reaction"), RATE)
    write_video(uploads / "fast-crop.mp4", excerpt(6, 16, "vertical_crop"), RATE * 1.25)
    write_video(uploads / "unrelated.mp4", samples.clip(9, 8, 640, 360), RATE)
    write_image(uploads / "screenshot.png", excerpt(14, 15, "screenshot")[0])
    write_image(uploads / "meme.jpg", catalogue.apply(["light_crop", "caption"], poster, 1, others))


def run(*args):
    print("\n$ seenit", *args, flush=True)
    return main([*args, "--library", "library"])


shutil.rmtree(FOLDER, ignore_errors=True)
for name in "archive", "uploads":
    (FOLDER / name).mkdir(parents=True)
with contextlib.chdir(FOLDER):
    make_media(Path("archive"), Path("uploads"))
    codes = run("add", "archive"), run("check", "uploads", "--report", "report.html")
print(f"\nThe evidence is in {FOLDER / 'report.html'}")
# `check` exits with 1 when it finds copies, as it should here.
sys.exit(codes != (0, 1))
