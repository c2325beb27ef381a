"""The paper's SIFT search for a still under AT1 to AT10, against pHash and beside our default."""

from pathlib import Path
from random import Random

from rows._media import split
from seenit.arrays import Pixels
from seenit.edits import catalogue
from seenit.edits.attacks import ATTACKS
from seenit.edits.saving import write_image
from seenit.evaluation.bench import Bench
from seenit.evaluation.benchmark import Benchmark, Pair, Query, Registered
from seenit.evaluation.running import Method, run
from seenit.evaluation.scoring import Scoring, Share
from seenit.evaluation.shot_search import search_accuracy, shots_of
from seenit.media.opening import open_media
from seenit.picture.plainness import is_flat
from seenit.pixels import to_grey
from seenit.settings import Policy
from seenit.workers import Workers

REFERENCES, UNRELATED = 20, 2
"""One still of each video goes under every attack. In the paper 8% are of no reference."""
SECONDS = 8, 30


def _stills(paths: list[Path], dice: Random) -> list[tuple[Path, float, Pixels]]:
    stills = []
    for path in dice.sample(paths, len(paths)):
        with open_media(path) as media:
            if len(stills) < REFERENCES + UNRELATED and SECONDS[0] <= media.duration <= SECONDS[1]:
                time = dice.uniform(0, media.duration - 1)
                frames = list(media.frames(time, time, 640))[:1]
                stills += [
                    (path, f.time, f.pixels) for f in frames if not is_flat(to_grey(f.pixels))
                ]
    return stills


def _benchmark(media: Path, folder: Path) -> Benchmark:
    dice = Random(0)
    stills = _stills(split(media, "video")[1], dice)
    backdrops = []
    for path in split(media, "image")[1][:10]:
        with open_media(path) as image:
            backdrops.append(next(image.samples(640, 1)).pixels)
    references, queries, truth = [], [], []
    for number, (path, time, pixels) in enumerate(stills):
        role = "unrelated" if number < UNRELATED else "copy"
        references += [Registered(f"V{number}", path, "video")] * (role == "copy")
        for attack, edits in ATTACKS.items():
            id = f"{number}-{attack}"
            edited = catalogue.apply(edits, pixels, dice.getrandbits(31), backdrops)
            file = write_image(folder / f"{id}.jpg", edited)
            queries.append(Query(id, file, "still", role, "attack", (attack, *edits)))
            truth += [Pair(id, f"V{number}", 0, 0, time, time)] * (role == "copy")
    return Benchmark(folder, tuple(references), tuple(queries), tuple(truth))


def _value(share: Share) -> float:
    return round(share.count / share.of, 3)


def measure(media: Path, work: Path) -> dict[str, object]:
    table = {}
    with Workers() as workers:
        bench = Bench((work / "stills").resolve(), workers)
        benchmark = _benchmark(media, bench.folder)
        benchmark.save()
        shots = shots_of(benchmark, bench)
        (three := bench.folder / "three.json").write_text('{"frames": "three"}')
        for method in Method("sift"), Method("sift", three), Method("phash"), Method("seenit"):
            # pHash has no threshold of its own, and is given the best one for these stills.
            policy = Policy() if method.calibrated else None
            scoring = Scoring(benchmark, run(method, benchmark, bench), policy)
            table[method.label] = {
                attack: {"video": _value(one.video), "shot": _value(one.shot)}
                for attack, one in search_accuracy(scoring, shots).items()
            }
    ours, theirs = (table[name]["all"]["video"] for name in ("sift", "phash"))
    return {"metric": "video accuracy", "method": ours, "baseline": theirs, "accuracy": table}
