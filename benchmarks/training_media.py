"""Gather the openly licensed pictures from Debian that the shipped descriptor learns from.

    python benchmarks/training_media.py MEDIA build/training-media

Needs Debian's apt-get and dpkg-deb, and installs nothing. Each package's copyright file is kept
beside its pictures. The manifest that it writes also lists what MEDIA's own permits.
"""

import argparse
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

from seenit.edits.saving import write_image
from seenit.errors import UnreadableError
from seenit.media.opening import open_media
from seenit.tables import save_table
from seenit.training.sources import training_files

# The most that each gives, so that no one style outweighs the photographs.
PACKAGES = {
    "debian-handbook": 60,
    "endless-sky-data": 400,
    "fillets-ng-data": 100,
    "gimp-help-en": 350,
    "lomiri-wallpapers-16.04": 20,
    "openclipart-png": 300,
    "palapeli-data": 10,
    "povray-doc": 100,
    "pysiogame": 160,
    "python-sklearn-doc": 80,
    "renpy-demo": 30,
    "renpy-thequestion": 30,
    "tuxpaint-data": 60,
    "tuxpaint-stamps-default": 150,
    "wesnoth-1.16-data": 250,
    "wesnoth-1.16-httt": 40,
    "wesnoth-1.16-trow": 60,
}
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}
BYTES = range(15_000, 1_500_000)
SIDE, LEAST_SIDE = 384, 170


def unpack(package: str, folder: Path) -> None:
    subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)


def gather(unpacked: Path, most: int, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for notice in unpacked.glob("usr/share/doc/*/copyright"):
        shutil.copy(notice, out)
    # Translations of a manual repeat its pictures under one name.
    files = {
        file.name: file
        for file in sorted(unpacked.rglob("*"))
        if file.suffix.lower() in SUFFIXES and file.lstat().st_size in BYTES
    }
    kept = 0
    for file in Random(0).sample(list(files.values()), len(files)):
        with suppress(UnreadableError), open_media(file) as media:
            pixels = next(iter(media.samples(SIDE, 1))).pixels
            if min(pixels.shape[:2]) >= LEAST_SIDE:
                write_image(out / f"{file.name}.jpg", pixels)
                kept += 1
        if kept == most:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    for package, most in PACKAGES.items():
        with tempfile.TemporaryDirectory() as folder:
            unpack(package, Path(folder))
            gather(Path(folder), most, args.out / package)
    files = training_files([], args.media / "manifest.csv")
    files += sorted(args.out.resolve().glob("*/*.jpg"))
    save_table(args.out / "manifest.csv", ["path", "may_train"], ([file, 1] for file in files))


if __name__ == "__main__":
    main()
