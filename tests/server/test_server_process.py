"""`seenit serve` and `seenit token` as a user runs them."""

import json
import subprocess
import sys
from contextlib import closing, contextmanager

from process_kit import child
from server_kit import PATIENCE, Client

from seenit.cli.main import main
from seenit.server.records import Records
from seenit.server.serving import listen
from seenit.server.state import State


@contextmanager
def started(folder):
    options = "--library", folder / "library", "--port", "0", "--jobs", "1", "--json"
    with (folder / "log").open("ab") as log:
        command = [sys.executable, "-m", "seenit", "serve", *options]
        with child(command, stdout=subprocess.PIPE, stderr=log) as process:
            yield process, json.loads(process.stdout.readline())


def test_accepted_jobs_survive_a_kill_and_a_stop(tmp_path, media):
    with started(tmp_path) as (process, first), Client(first["url"], first["token"]) as client:
        assert first["sign_in"].startswith("http://127.0.0.1:")
        client.add(media.film)
        files = [media.excerpt, media.unrelated, media.excerpt]
        ids = [client.upload("checks", file).json()["id"] for file in files]
        process.kill()
        process.wait(PATIENCE)
    with closing(State(tmp_path / "library")) as state:
        assert Records(state).unfinished()

    with started(tmp_path) as (process, again), Client(again["url"], first["token"]) as client:
        assert again["token"] is None
        client.read("session")
        process.terminate()
        process.wait(PATIENCE)

    with started(tmp_path) as (_, last), Client(last["url"], first["token"]) as client:
        jobs = [client.read(f"checks/{id}", wait=True) for id in ids]
    assert [job["verdict"] for job in jobs] == ["flag", "allow", "flag"]

    log = (tmp_path / "log").read_text()
    events = {json.loads(line)["event"] for line in log.splitlines() if line.startswith("{")}
    assert {"request", "job"} <= events
    assert first["token"] not in log


def test_a_port_in_use_is_a_clear_error_that_spends_no_token(tmp_path, capsys):
    with listen("127.0.0.1", 0) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "--library", str(tmp_path / "new"), "--port", port]) == 2
    assert "can't listen" in capsys.readouterr().err and not (tmp_path / "new").exists()


def test_tokens_from_the_command_line(tmp_path, capsys):
    def token(*words):
        code = main(["token", *words, "--library", str(tmp_path), "--json"])
        return code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    assert token("list") == (2, [])
    _, [new] = token("create", "pipeline")
    assert new["role"] == "submit" and new["token"].startswith("seenit_")
    assert token("revoke", "unknown")[0] == token("create", "a\nb")[0] == 2
    assert token("revoke", new["id"])[0] == 0
    _, [listed] = token("list")
    assert listed["revoked"] and "token" not in listed
