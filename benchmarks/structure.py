"""Measure repeats, programmes and dupes on recordings and folders built from real media."""

import argparse
import json
import os
import resource
import shutil
import tempfile
import time
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageOps
from rows._broadcast import productions, render, schedule, seconds_of, with_spots
from rows._day import DAY, generated_day
from rows._media import split

from seenit.analyses.dupes import dupes
from seenit.analyses.programmes import programmes
from seenit.analyses.recordings import Recording, Recordings, load_timeline
from seenit.analyses.repeats import find_repeats, search_job
from seenit.fingerprint import Fingerprint
from seenit.library import Library
from seenit.structure.blocks import find_blocks, shortest_for
from seenit.structure.repeats import SHORTEST, Rerun, group_airings
from seenit.types import Span

END_TOLERANCE, BOUNDARY_TOLERANCE = 0.5, 5.0
ORDERS, FEWER_PHOTOS = 2, 40
Figures = dict[str, object]


def cpu_seconds() -> float:
    """Of this process, and of the workers that have ended."""
    return sum(os.times()[:4])


def measure_repeats(args: argparse.Namespace) -> Figures:
    truth: dict[str, list[tuple[str, Span]]] = {}
    plans = with_spots(productions(args.media, args.tuning), Random(args.seed))
    # The first preset puts key frames at cuts, and the second on a fixed beat.
    for number, (pieces, preset) in enumerate(zip(plans, ["veryfast", "ultrafast"], strict=True)):
        path = args.work / f"spots-{args.side}-{args.seed}-{number}.mp4"
        truth[str(path)] = [each for each in render(path, pieces, preset) if each[0]]
    with Recordings(jobs=1) as recordings:
        recordings.read(list(truth))
        began = recordings.library.executor.submit(time.process_time).result()
        groups = find_repeats(recordings)
        spent = recordings.library.executor.submit(time.process_time).result() - began
    errors, false_groups, seen = {}, [], set()
    for group in groups:
        names = set()
        for each in group.occurrences:
            found = Span(each.start, each.end)
            name, span = max(truth[each.video], key=lambda airing: airing[1].overlap(found))
            if span.overlap(found) < found.length / 2:
                names.add(None)
                continue
            names.add(name)
            errors[each.video, span] = max(abs(span.start - each.start), abs(span.end - each.end))
        if None in names or len(names) > 1 or names & seen:
            false_groups.append([(each.video, each.start, each.end) for each in group.occurrences])
        seen |= names
    airings = [(video, name, span) for video, each in truth.items() for name, span in each]
    missed = [
        (name, Path(video).name, span.start, span.end, errors.get((video, span)))
        for video, name, span in airings
        if errors.get((video, span), np.inf) > END_TOLERANCE
    ]
    return {
        "minutes": sum(map(seconds_of, plans)) / 60,
        "airings": len(airings),
        "found_with_both_ends": 1 - len(missed) / len(airings),
        "median_end_error": float(np.median(list(errors.values()))),
        "missed": missed,
        "false_groups": false_groups,
        "groups": len(groups),
        "cpu_seconds_after_reading": spent,
    }


def measure_programmes(args: argparse.Namespace) -> Figures:
    """The same programmes in several orders. Every other recording has a channel's logo."""
    lineup = list(schedule(productions(args.media, args.tuning)).values())
    dice, right, wrong, missed = Random(args.seed), 0, [], []
    for number in range(ORDERS):
        dice.shuffle(lineup)
        pieces = [replace(piece, logo=bool(number % 2)) for each in lineup for piece in each]
        render(path := args.work / f"day-{args.side}-{args.seed}-{number}.mp4", pieces, "ultrafast")
        truth = list(accumulate(map(seconds_of, lineup)))[:-1]
        for each in programmes(path, jobs=1)[1:]:
            if near := [time for time in truth if abs(time - each.start) <= BOUNDARY_TOLERANCE]:
                truth.remove(near[0])
                right += 1
            else:
                wrong.append((number, each.start))
        missed += [(number, round(time, 2)) for time in truth]
    f1 = 2 * right / (2 * right + len(wrong) + len(missed))
    return {"f1": f1, "boundaries": right + len(missed), "wrong": wrong, "missed": missed}


def measure_day(args: argparse.Namespace) -> Figures:
    """All that comes between describing 24 hours and verifying what was found in them."""
    with Library(args.work / "day", jobs=1) as library:
        library.create()
        # The worker starts while this process is small, so that its peak memory is its own.
        library.executor.submit(int).result()
        descriptors, airings = generated_day(np.random.default_rng(args.seed))
        fingerprint = Fingerprint("video", DAY, 320, 180, (), descriptors, ())
        names = {"name": "day", "sha256": f"{args.seed:064}", "collection": "day", "label": None}
        reference, _ = library.store.add(fingerprint, **names)
        recordings = [Recording("day", reference.id, library.store.key(reference.id), DAY)]
        began = cpu_seconds()
        echoes = library.executor.submit(search_job, library.path, recordings, SHORTEST).result()
    groups = group_airings(Rerun(e.times[0], e.times[-1], e.offset) for e in echoes)
    searched = cpu_seconds()
    found = find_blocks(load_timeline(library.path, recordings), DAY, shortest_for(DAY))
    starts, ends = np.array(sorted(echo.times[[0, -1]].tolist() for echo in echoes)).T
    middles = np.sort([(span.start + span.end) / 2 for group in groups for span in group])
    return {
        "repeats_cpu_seconds": searched - began,
        "programmes_cpu_seconds": cpu_seconds() - searched,
        "peak_mb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024,
        "airings_of_spots": len(airings),
        "found": float(np.mean([np.abs(middles - each).min() < 2 for each in airings])),
        "echoes": len(echoes),
        "stretches_to_verify": int(np.sum(starts[1:] > np.maximum.accumulate(ends)[:-1])) + 1,
        "programmes": len(found) + 1,
    }


def measure_dupes(args: argparse.Namespace) -> Figures:
    """Two folders of photographs, in which every fifth has a smaller, cropped copy."""
    _, photos = split(args.media, "image")
    Random(args.seed).shuffle(photos)
    figures: dict[str, Figures] = {}
    for count in min(FEWER_PHOTOS, len(photos) // 10), min(10 * FEWER_PHOTOS, len(photos)):
        with tempfile.TemporaryDirectory(dir=args.work) as name:
            (folder := Path(name) / "photos").mkdir()
            for number, photo in enumerate(photos[:count]):
                shutil.copy(photo, folder / f"{number}{photo.suffix}")
                if number % 5 == 0:
                    picture = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
                    smaller = ImageOps.scale(ImageOps.crop(picture, min(picture.size) // 30), 0.7)
                    smaller.save(folder / f"{number}.copy.jpg", quality=60)
            seconds = [cpu_seconds()]
            for _ in "scan", "rescan":
                groups = dupes(folder, Path(name) / "library", jobs=1)
                seconds.append(cpu_seconds())
        names = [[Path(file).name for file in group.files] for group in groups if group.reclaimable]
        pure = [each for each in names if len({name.split(".")[0] for name in each}) == 1]
        figures[str(count)] = {
            "cpu_seconds": seconds[1] - seconds[0],
            "rescan_cpu_seconds": seconds[2] - seconds[1],
            "copies_found": len(pure) / len(range(0, count, 5)),
            "original_first": float(np.mean([".copy" not in each[0] for each in pure])),
            "mixed_groups": [each for each in names if each not in pure],
        }
    return dict(figures)


MEASURES = {
    "day": measure_day,
    "repeats": measure_repeats,
    "programmes": measure_programmes,
    "dupes": measure_dupes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path, metavar="MEDIA_DIR")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(MEASURES)}")
    parser.add_argument("--tuning", action="store_true", help="use the footage that is tuned on")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep what is built, and reuse it")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(MEASURES):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    args.side = "tuning" if args.tuning else "unseen"
    with tempfile.TemporaryDirectory(prefix="seenit-") as temporary:
        args.work = args.work or Path(temporary)
        args.work.mkdir(parents=True, exist_ok=True)
        for part in args.parts or MEASURES:
            print(json.dumps({part: MEASURES[part](args)}), flush=True)


if __name__ == "__main__":
    main()
