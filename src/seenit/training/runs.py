"""The folder beside a model that holds its checkpoint, so that a run can be stopped and resumed."""

import hashlib
import json
import pickle
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from seenit.errors import SeenitError, UnreadableError
from seenit.media.walking import sha256
from seenit.training.recipes import Recipe

CHECKPOINT = "checkpoint.pt"
SECONDS_A_CHECKPOINT = 120.0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part).digest())
    return total.hexdigest()


def files_digest(files: Iterable[Path]) -> str:
    """Of the files' content and order, so that a run survives a move to another machine."""
    contents = []
    for file in files:
        with suppress(UnreadableError):
            contents.append(sha256(file).encode())
    return digest(contents)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to what this yields: `path` changes only once that has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def run_folder(out: Path) -> Iterator[Path]:
    """NAME.training for NAME.onnx, held against a second run."""
    folder = out.with_suffix(".training")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise SeenitError(f"another run is training {out}") from None
    with held:
        yield folder


def claim_checkpoint(folder: Path, recipe: Recipe, data: str) -> Path:
    """Where this run's checkpoint goes. `data` is a digest of what it learns from."""
    checkpoint, record = folder / CHECKPOINT, folder / "run.json"
    run = asdict(recipe) | {"data": data}
    if not checkpoint.exists():
        with replacing(record) as draft:
            draft.write_text(json.dumps(run, indent=2), "utf-8")
        return checkpoint
    try:
        earlier = json.loads(record.read_bytes())
    except (OSError, ValueError):
        earlier = {}
    if earlier == run:
        return checkpoint
    if earlier.keys() != run.keys():
        cause = "another method"
    elif changed := [name for name in asdict(recipe) if earlier[name] != run[name]]:
        cause = ", ".join(f"{name} {earlier[name]} (now {run[name]})" for name in changed)
    else:
        cause = "other media"
    raise SeenitError(
        f"{checkpoint} is from a run with {cause}: repeat that run's command to carry on, "
        "or choose another --out, or delete the checkpoint to start again"
    )


def save_checkpoint(path: Path, parts: Mapping[str, Any], **progress: object) -> None:
    """`parts` have a `state_dict`; `progress` holds plain values, such as the step."""
    with replacing(path) as draft:
        torch.save({name: part.state_dict() for name, part in parts.items()} | progress, draft)


def load_checkpoint(path: Path, parts: Mapping[str, Any]) -> dict[str, Any]:
    """Restore `parts`, and return the progress that was saved with them."""
    try:
        saved: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved.pop(name))
    except (EOFError, KeyError, OSError, RuntimeError, pickle.UnpicklingError) as error:
        raise SeenitError(f"{path} is damaged: delete it to start again") from error
    return saved


def steps_left(path: Path, parts: Mapping[str, Any], steps: int) -> range:
    """Restore `parts` if there is a checkpoint."""
    return range(load_checkpoint(path, parts)["step"] if path.exists() else 0, steps)


def checkpointed(path: Path, parts: Mapping[str, Any], steps: range) -> Iterator[int]:
    """The steps, with a checkpoint after the last and every few minutes before it."""
    saved_at = time.monotonic()
    for step in steps:
        yield step
        if step == steps[-1] or time.monotonic() - saved_at >= SECONDS_A_CHECKPOINT:
            save_checkpoint(path, parts, step=step + 1)
            saved_at = time.monotonic()


def descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> float:
    """One step down the gradient. A loss that has blown up stops the run before it is saved."""
    if not loss.isfinite():
        raise SeenitError("the loss is no longer a number: try a lower --learning-rate")
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
    return loss.item()
