"""Which files a run may learn from."""

from collections.abc import Sequence
from pathlib import Path

from seenit.errors import SeenitError
from seenit.media.walking import walk
from seenit.tables import read_table

ANSWERS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


def _files_at(paths: Sequence[Path]) -> list[Path]:
    found = walk(paths).files
    for file in found:
        if file.error and file.named:
            raise SeenitError(f"{file.path}: {file.error}")
    return [file.path for file in found]


def _permitted(manifest: Path) -> list[Path]:
    """A file that any row forbids is forbidden."""
    answers: dict[Path, bool] = {}
    for row in read_table(manifest, "path", "may_train"):
        answer = ANSWERS.get(row["may_train"].lower())
        if answer is None or not row["path"]:
            raise SeenitError(
                f"{manifest}: each row needs a path and a may_train of 1 or 0, "
                f"not {row['path']!r} and {row['may_train']!r}"
            )
        path = (manifest.parent / row["path"]).resolve()
        if path.is_dir():
            raise SeenitError(f"{manifest}: {row['path']} is a folder; give each file a row")
        answers[path] = answers.get(path, True) and answer
    return [path for path, answer in answers.items() if answer]


def training_files(paths: Sequence[Path], manifest: Path | None = None) -> list[Path]:
    """The files at `paths` that the manifest permits; with no paths, all that it permits."""
    if manifest is None:
        files = _files_at(paths)
    elif paths:
        permitted = set(_permitted(manifest))
        files = [file for file in _files_at(paths) if file.resolve() in permitted]
    else:
        files = _files_at(_permitted(manifest))
    if not files:
        raise SeenitError("there are no files to learn from: give files, folders or a --manifest")
    return files
