import json
import os
import sys
from contextlib import suppress

import pytest
from process_kit import run

from seenit import Library


def seenit(environment, *arguments):
    command = [sys.executable, "-m", "seenit", *map(str, arguments), "--json", "--jobs", "1"]
    return [json.loads(line) for line in run(command, env=environment).stdout.splitlines()]


def test_add_and_check_open_no_connection(media, tmp_path, watched):
    environment, log = watched()
    environment["SEENIT_LIBRARY"] = str(tmp_path / "library")
    added = seenit(environment, "add", media / "archive")
    checked = seenit(environment, "check", media / "uploads")
    assert [line["status"] for line in added] == ["added"] * 3
    assert [bool(line["matches"]) for line in checked] == [True, True, False]
    assert log.read_text().splitlines() == ["watching"] * 4  # Two commands and their workers.


def test_the_watch_notices_a_connection(watched):
    environment, log = watched()
    code = "import socket; socket.create_server(('127.0.0.1', 0))"
    run([sys.executable, "-c", code], env=environment)
    assert "socket.bind '127.0.0.1'" in log.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_compiled_libraries_hold_no_socket(media, tmp_path):
    """Python's audit hooks can't see what FFmpeg or ONNX Runtime do by themselves."""
    with Library(tmp_path / "library", jobs=1) as library:
        library.add(media / "archive/film.mp4")
        assert library.check(media / "uploads/excerpt.mp4").matches
        handles = f"/proc/{library.executor.submit(os.getpid).result()}/fd"
        opened = []
        for handle in os.scandir(handles):
            with suppress(FileNotFoundError):
                opened += [os.readlink(handle)] if int(handle.name) > 2 else []  # noqa: PTH115
    assert opened and not [target for target in opened if target.startswith("socket:")]
