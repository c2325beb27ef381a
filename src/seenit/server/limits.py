"""What a server accepts, and how long it keeps it. docs/server.md states the same figures."""

from dataclasses import dataclass
from datetime import timedelta

from seenit.errors import SeenitError

MEGABYTE = 10**6
JSON_BYTES = MEGABYTE
FILES_A_JOB = 200
SPARE_DISK = 200 * MEGABYTE
"""Left free, so that the results of jobs already accepted can still be written."""
SILENCE_SECONDS = 60
"""An upload that sends nothing for this long gives up its place in the queue."""
LONGEST_WAIT = 600.0
ANALYSIS_RETENTION = timedelta(days=1)
RESULT_RETENTION = timedelta(days=30)
SESSION_LIFE = timedelta(days=30)
LONGEST_RETENTION_DAYS = 36_500


@dataclass(frozen=True)
class Limits:
    upload_megabytes: float = 2000
    """Of one request."""
    queue: int = 100
    """Jobs that are arriving, waiting or running."""
    retention_days: float = 30
    """Of an upload that wasn't allowed."""

    def __post_init__(self) -> None:
        if not 0 < self.upload_megabytes < 10**9 or self.queue < 1:
            raise SeenitError("the largest upload and the queue's length must be above 0")
        if not 0 <= self.retention_days <= LONGEST_RETENTION_DAYS:
            raise SeenitError(f"the retention must be from 0 to {LONGEST_RETENTION_DAYS} days")

    @property
    def upload_bytes(self) -> int:
        return round(self.upload_megabytes * MEGABYTE)

    @property
    def retention(self) -> timedelta:
        return timedelta(days=self.retention_days)
