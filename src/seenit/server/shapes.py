"""The JSON of requests and answers, where the library's own types don't already say it."""

from base64 import b64encode
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from seenit.analyses.style import Comparison
from seenit.boundaries.results import Shots
from seenit.fingerprint import Preview
from seenit.server.records import Upload
from seenit.server.reviews import Finding
from seenit.structure.results import Duplicates, Problem, Repeat
from seenit.types import Added, Result, Verdict

T = TypeVar("T")
LONGEST_SECONDS = 10**7

Name = Annotated[str, Field(min_length=1, max_length=200)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_SECONDS)]


class Strict(BaseModel):
    """A misspelt field is an error, not a default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Body(Strict):
    model_config = ConfigDict(strict=True)


class Paging(Strict):
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int


class JobBase(BaseModel):
    id: str
    state: Literal["queued", "running", "done", "failed"]
    progress: float = Field(description="From 0 to 1.")
    files: list[Upload]
    submitted_by: str
    created: str
    finished: str | None
    kept_until: str | None = Field(description="When the files are deleted, if they are kept.")
    error: str | None = Field(description="Why the job failed.")


class CheckJob(JobBase):
    kind: Literal["check"]
    result: Result | None
    verdict: Verdict | None = Field(description="The machine's. No decision changes it.")
    outcome: Verdict | None = Field(description="The verdict once people's decisions count.")
    findings: list[Finding]


class AddJob(JobBase):
    kind: Literal["add"]
    result: Added | None


class CompareJob(JobBase):
    kind: Literal["compare"]
    result: Comparison | None


class ShotsJob(JobBase):
    kind: Literal["shots"]
    result: Shots | None


class Groups(BaseModel, Generic[T]):
    groups: list[T]
    problems: list[Problem] = Field(description="The files that weren't read in full.")


class RepeatsJob(JobBase):
    kind: Literal["repeats"]
    result: Groups[Repeat] | None


class DuplicatesJob(JobBase):
    kind: Literal["duplicates"]
    result: Groups[Duplicates] | None


Job = Annotated[
    CheckJob | AddJob | CompareJob | ShotsJob | RepeatsJob | DuplicatesJob,
    Field(discriminator="kind"),
]


class Frame(BaseModel):
    time: float
    jpeg: str = Field(description="Base64.")

    @classmethod
    def of(cls, preview: Preview) -> Self:
        return cls(time=preview.time, jpeg=b64encode(preview.jpeg).decode())


class Window(Strict):
    start: Seconds = 0
    seconds: float = Field(4, gt=0, le=10)


class Matrix(BaseModel):
    query_times: list[float]
    ref_times: list[float]
    values: list[list[float]] = Field(description="From 0 to 1, a row for each query time.")
