"""Split videos into shots, in worker processes."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from seenit.batch import Batch, PathLike
from seenit.boundaries.results import METHODS, Method, Shot, Shots
from seenit.errors import NotMediaError, SeenitError, UnreadableError
from seenit.workers import OnProgress, Workers

if TYPE_CHECKING:
    from collections.abc import Callable

    from seenit.media.base import Media

    Detector = Callable[[Media, int], tuple[tuple[Shot, ...], float]]


@lru_cache(maxsize=2)
def _detector(method: Method, model: Path | None) -> "Detector":
    if method == "placenet":
        from seenit.boundaries import placenet

        return partial(placenet.detect, placenet.Classifier(model or placenet.IMAGENET))
    from seenit.boundaries import detection

    return partial(detection.detect, detection.Network(model or detection.SHIPPED_NETWORK))


def find(path: Path, threads: int, method: Method = "network", model: Path | None = None) -> Shots:
    """The job that a worker does on one file."""
    from seenit.media.opening import open_media

    with open_media(path) as media:
        if media.kind != "video":
            what = "an image" if media.kind == "image" else "sound only"
            raise NotMediaError(f"it is {what}, and only a video has shots")
        found, rate = _detector(method, model)(media, threads)
        error = "; ".join(media.problems) or None
        return Shots(str(path), "partial" if error else "ok", error, media.duration, rate, found)


def find_all(
    batch: Batch,
    executor: Executor,
    cores: int,
    method: Method = "network",
    model: PathLike | None = None,
) -> Iterator[Shots]:
    """A result for each video, in order. One that can't be read is a result, not an error."""
    if method not in METHODS:
        raise SeenitError(f"there is no method {method!r}: choose from {', '.join(METHODS)}")
    file = Path(model).absolute() if model else None
    if file and not file.is_file():
        raise SeenitError(f"{model}: no such file")
    return (
        Shots(str(path), "unreadable", str(outcome), 0.0, 0.0, ())
        if isinstance(outcome, UnreadableError)
        else replace(outcome, video=str(path))
        for path, outcome in batch.run(executor, cores, find, method, file)
    )


def shots(
    path: PathLike,
    *,
    method: Method = "network",
    model: PathLike | None = None,
    jobs: int | None = None,
    on_progress: OnProgress | None = None,
) -> Shots:
    """The shots of one video. `status` is "partial" if some of it couldn't be read.

    `model` is an ONNX file in place of the method's own. Raises `UnreadableError` for a file
    that can't be read at all.
    """
    if Path(path).is_dir():
        raise SeenitError(f"{path} is a folder: give one video")
    workers = Workers(jobs)
    try:
        (result,) = find_all(Batch(path, on_progress), workers, workers.count, method, model)
    finally:
        workers.shutdown(cancel_futures=True)
    if result.status == "unreadable":
        raise UnreadableError(result.error)
    return result
