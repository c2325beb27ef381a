"""Defaults, and the thresholds that turn scores into verdicts."""

import os
from dataclasses import dataclass
from pathlib import Path

from seenit.errors import SeenitError
from seenit.types import Collection, Verdict

DEFAULT_COLLECTION = "default"
SERVER_STATE = Path("server", "server.db")
"""Within a library's folder."""
SHIPPED_ENCODER = Path(__file__).parent / "models" / "descriptor.onnx"


def default_library() -> Path:
    if chosen := os.environ.get("SEENIT_LIBRARY"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("seenit", appauthor=False) / "library"


@dataclass(frozen=True)
class Policy:
    flag: float = 0.90
    """Only evidence that was verified against lookalikes scores this high."""
    review: float = 0.70
    """The same scene, but too static, plain or short to prove that it is the same footage."""
    min_score: float | None = None
    """The weakest match to list. Matches that reach `review` are always listed."""

    def __post_init__(self) -> None:
        if not 0 < self.review <= self.flag <= 1:
            raise SeenitError(
                f"thresholds must satisfy 0 < review <= flag <= 1, "
                f"but review is {self.review} and flag is {self.flag}"
            )
        if not 0 <= (self.min_score or 0) <= 1:
            raise SeenitError(f"the least score must be from 0 to 1, not {self.min_score}")

    def within(self, collection: Collection) -> "Policy":
        flag = collection.flag or max(self.flag, collection.review or 0)
        return Policy(flag, collection.review or min(self.review, flag), self.min_score)

    def verdict(self, score: float) -> Verdict:
        return "flag" if score >= self.flag else "review" if score >= self.review else "allow"

    def lists(self, score: float) -> bool:
        return score >= self.review or (self.min_score is not None and score >= self.min_score)
