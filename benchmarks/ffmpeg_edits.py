"""Measure seenit on edits that none of its own code makes: FFmpeg's filters.

    python benchmarks/ffmpeg_edits.py build/accuracy/test build/accuracy/ffmpeg

The first folder is a set that accuracy.py has built, whose video references are edited. Most
edits change as the clip plays, which those of seenit's own library don't. Needs `ffmpeg`.
"""

import argparse
import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random

from seenit.cli.output import progress, say, show_table
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import Benchmark, Pair, Query, Registered
from seenit.evaluation.report import evaluate
from seenit.evaluation.running import Method
from seenit.media.opening import open_media
from seenit.workers import Workers

SECONDS = 6
"""Of the reference, in each copy."""
ZOOM = "zoompan=z='{}':x='(iw-iw/zoom)/2':y='(ih-ih/zoom)/2':d=1:s=480x270:fps=25"
FILTERS = {
    "slow_zoom": ZOOM.format("1+0.08*time"),
    "punch_ins": ZOOM.format("1+0.35*mod(floor(time/1.5),2)"),
    "panning_crop": "crop=iw*0.45:ih:(iw-ow)*(0.5+0.45*sin(t*0.7)):0",
    "shake": "crop=iw*0.86:ih*0.86:(iw-ow)*(0.5+0.5*sin(t*9)):(ih-oh)*(0.5+0.5*sin(t*7))",
    "rocking": "rotate=0.14*sin(t*1.5)",
    "flipping": "hflip=enable='mod(floor(t/2),2)'",
    "hue_cycle": "hue=H=t*2:s=2,noise=alls=25:allf=t",
    "trails": "tmix=frames=5",
    "grid_and_bend": "lenscorrection=k1=0.2:k2=0.05,drawgrid=w=40:h=40:c=white@0.6",
    "tiny": "scale=128:-2",
    "speed_3": "setpts=PTS/3",
    "speed_0.35": "setpts=PTS/0.35",
    "speed_1.07": "setpts=PTS/1.07",
    "reversed": "reverse",
}


def copies(
    references: list[Registered], out: Path, each: int, dice: Random
) -> Iterator[tuple[Query, Pair]]:
    lengths = {}
    for reference in references:
        with open_media(reference.path) as media:
            lengths[reference] = media.duration
    long_enough = [one for one in references if lengths[one] > SECONDS + 0.5]
    for name, chain in FILTERS.items():
        speed = float(name.removeprefix("speed_")) if name.startswith("speed_") else 1.0
        for number, reference in enumerate(dice.sample(long_enough, each)):
            start = dice.uniform(0, lengths[reference] - SECONDS - 0.3)
            path = out / f"{name}{number}.mp4"
            source = ["-ss", str(start), "-t", str(SECONDS), "-i", reference.path, "-an"]
            edit = ["-vf", f"fps=25,scale=480:-2,{chain},scale=trunc(iw/2)*2:trunc(ih/2)*2,fps=25"]
            coding = ["-preset", "superfast", "-crf", "28", "-pix_fmt", "yuv420p"]
            if not path.exists():
                subprocess.run(["ffmpeg", "-v", "error", *source, *edit, *coding, path], check=True)
            yield (
                Query(path.stem, path, "clip", "copy", name, (name,), source=str(reference.path)),
                Pair(path.stem, reference.id, 0, SECONDS / speed, start, start + SECONDS, speed),
            )


def build(built: Path, out: Path, each: int) -> Benchmark:
    out.mkdir(parents=True, exist_ok=True)
    videos = [one for one in Benchmark.load(built).references if one.kind == "video"]
    queries, truth = zip(*copies(videos, out, each, Random(0)), strict=True)
    benchmark = Benchmark(out, tuple(videos), queries, truth)
    benchmark.save()
    return benchmark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--each", type=int, default=4, help="clips for each edit")
    args = parser.parse_args()
    benchmark = build(args.built, args.out.resolve(), args.each)
    with Workers() as workers:
        bench = Bench(benchmark.folder, workers, progress=progress, say=say)
        (figures,) = evaluate(benchmark, [Method("seenit")], bench)
    rows = figures.by_tier | {"all": figures.copies}
    show_table(
        ["edit", "found", "flagged", "placed"],
        [[name, *map(str, (one.found, one.flagged, one.placed))] for name, one in rows.items()],
    )


if __name__ == "__main__":
    main()
