"""The paper's three stages against its first alone, LBP-SVD, on videos with known transitions."""

from collections import defaultdict
from pathlib import Path

from rows._media import split
from rows._reels import reels, scores
from seenit.analyses.shots import find
from seenit.boundaries.placenet import STEP, Classifier, KeyFrames, confirm
from seenit.media.opening import open_media

REELS = 6
THRESHOLDS = {"T1": 0, "T2": 0.5, "T3": 1}
"""The paper's: the mean difference and so many deviations."""


def measure(media: Path, work: Path) -> dict[str, object]:
    truth, classifier = reels(split(media, "video")[1], work / "reels", REELS), Classifier()
    found: dict[str, dict[Path, list[float]]] = defaultdict(dict)
    for video in truth:
        with open_media(video) as opened:
            keys = KeyFrames.of(opened)
            labelled, verified = confirm(opened, keys, classifier)
        stages = {"lbp_svd": keys.above(), "with_labels": labelled, "with_sift": verified}
        stages |= {f"lbp_svd_{name}": keys.above(1, more) for name, more in THRESHOLDS.items()}
        for name, chosen in stages.items():
            found[name][video] = [boundary.time for boundary in keys.boundaries(chosen)]
        found["default"][video] = [shot.start for shot in find(video, 1).shots[1:]]
    table = {name: scores(truth, times, STEP) for name, times in found.items()}
    alone = max(row["F1"] for name, row in table.items() if name.startswith("lbp_svd"))
    return {"metric": "F1", "method": table["with_sift"]["F1"], "baseline": alone, "stages": table}
