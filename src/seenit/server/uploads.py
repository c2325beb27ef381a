"""Stream a request's files straight into a job's folder.

Starlette's form parser would write each to the system's temporary folder first, which may be
memory, and leave a copy to be made.
"""

import hashlib
import os
import shutil
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool

from seenit.reports.words import counted
from seenit.server.limits import SPARE_DISK
from seenit.server.problems import Problem, disk_full, invalid
from seenit.server.records import Upload, upload_path
from seenit.store.files import make_folder, publish

LONGEST_NAME = 255
FIELD_BYTES = 16_384
"""Of all a form's text together, and of one part's headers."""
BYTES_A_WRITE = 1 << 20
ARRIVING = ".arriving"


def _name(given: str, earlier: list[Upload]) -> str:
    """Results tell a job's files apart by name."""
    name = given[-LONGEST_NAME:].replace("\0", "") or "upload"
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    taken = {file.name for file in earlier}
    return next(one for one in names if one not in taken)


class Intake:
    """Writes the files of one request, one after the other."""

    def __init__(self, folder: Path, most_files: int) -> None:
        self.files: list[Upload] = []
        self.begun = False
        self.fields: dict[str, str] = {}
        self._folder, self._most_files = folder, most_files
        self._file: BinaryIO | None = None

    def begin(self, name: str) -> None:
        if len(self.files) == self._most_files:
            raise invalid(f"this takes at most {counted(self._most_files, 'file')} a request")
        make_folder(self._folder)
        self._file = (self._folder / ARRIVING).open("wb")
        self._name, self._digest = _name(name, self.files), hashlib.sha256()
        self.begun = True

    def write(self, data: bytes) -> None:
        assert self._file
        self._digest.update(data)
        self._file.write(data)

    def end(self) -> None:
        assert self._file
        self._file.flush()
        os.fsync(self._file.fileno())
        size = self._file.tell()
        self.close()
        publish(self._folder / ARRIVING, upload_path(self._folder, len(self.files)))
        self.files.append(Upload(self._name, size, self._digest.hexdigest()))

    def rename(self, name: str) -> None:
        self.files[0] = replace(self.files[0], name=_name(name, []))

    def close(self) -> None:
        if self._file:
            file, self._file = self._file, None
            file.close()

    def require_room(self, size: int) -> None:
        if shutil.disk_usage(self._folder.parent).free < size + SPARE_DISK:
            raise disk_full()


class _Form:
    """Feeds a multipart body to an `Intake`."""

    def __init__(self, intake: Intake, boundary: bytes) -> None:
        self._intake, self._ended, self._text_bytes = intake, False, 0
        self._header = self._value = self._disposition = b""
        self._field: tuple[str, bytearray] | None = None
        self._parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._on_header_field,
                "on_header_value": self._on_header_value,
                "on_header_end": self._on_header_end,
                "on_headers_finished": self._on_headers_finished,
                "on_part_data": self._on_part_data,
                "on_part_end": self._on_part_end,
                "on_end": lambda: setattr(self, "_ended", True),
            },
        )

    def write(self, data: bytes) -> None:
        self._parser.write(data)

    def end(self) -> None:
        if not self._ended:
            raise Problem(400, "cut_short", "the form ends before its closing boundary")

    def _on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header = (self._header + data[start:end])[:FIELD_BYTES]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value = (self._value + data[start:end])[:FIELD_BYTES]

    def _on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = self._value
        self._header = self._value = b""

    def _on_headers_finished(self) -> None:
        _, options = parse_options_header(self._disposition)
        part, self._disposition = options.get(b"name", b"").decode(errors="replace"), b""
        if b"filename" in options:
            self._intake.begin(options[b"filename"].decode(errors="replace"))
        else:
            self._field = part, bytearray()
            self._count_text(len(part) + 1)

    def _count_text(self, size: int) -> None:
        self._text_bytes += size
        if self._text_bytes > FIELD_BYTES:
            raise invalid("the form's text is too long; a file's part needs a `filename`")

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._field:
            self._count_text(end - start)
            self._field[1].extend(data[start:end])
        else:
            self._intake.write(data[start:end])

    def _on_part_end(self) -> None:
        if self._field:
            (name, text), self._field = self._field, None
            self._intake.fields[name] = text.decode(errors="replace")
        else:
            self._intake.end()


async def receive(request: Request, folder: Path, most_files: int) -> Intake:
    """A multipart form's files and fields, or the whole body as one file."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() == b"application/json":
        message = "send the file itself, as the body or in a form: paths and URLs are never read"
        raise Problem(415, "not_a_file", message)
    intake, pending = Intake(folder, most_files), bytearray()
    is_form = kind.lower() == b"multipart/form-data"
    if is_form and not options.get(b"boundary"):
        raise Problem(400, "bad_form", "the form's Content-Type names no boundary")

    def write(last: bool) -> None:
        intake.require_room(len(pending))
        if not is_form and not intake.begun:
            intake.begin("")
        sink.write(bytes(pending))
        pending.clear()
        if last:
            sink.end()

    try:
        sink = _Form(intake, options[b"boundary"]) if is_form else intake
        declared = int(request.headers.get("content-length", 0))
        if declared <= request.state.body_limit:
            intake.require_room(declared)
        async for chunk in request.stream():
            pending += chunk
            if len(pending) >= BYTES_A_WRITE:
                await run_in_threadpool(write, False)
        if not is_form and not intake.begun and not pending:
            raise invalid("the request holds no file")
        await run_in_threadpool(write, True)
    except FormParserError as error:
        raise Problem(400, "bad_form", "the body is not a valid multipart form") from error
    finally:
        intake.close()
    return intake
