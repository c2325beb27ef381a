"""The examples in the pages on the server, its API and the library run as written."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from process_kit import run
from server_kit import serving

from seenit import Library

DOCS = Path(__file__).parents[2] / "docs"
ADDRESS = "http://127.0.0.1:8000"
PREAMBLE = f"""
set -euo pipefail
seenit() {{ {shlex.quote(sys.executable)} -m seenit "$@"; }}
curl() {{ command curl --disable --silent --show-error --fail-with-body "$@"; echo; }}
"""
needs_a_shell = pytest.mark.skipif(
    os.name != "posix" or not all(map(shutil.which, ["bash", "curl", "jq"])),
    reason="needs bash, curl and jq",
)


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8").split("## Changing the app")[0]
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


@pytest.fixture
def follow(tmp_path, media):
    """Runs a program in a folder that has the files that the pages name."""
    shutil.copy(media.film, tmp_path / "trailer.mp4")
    shutil.copy(media.excerpt, tmp_path / "clip.mp4")

    def follow(*command, **variables):
        variables |= {"SEENIT_LIBRARY": str(tmp_path / "library"), "no_proxy": "127.0.0.1"}
        ended = run(command, cwd=tmp_path, env=os.environ | variables)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    return follow


@needs_a_shell
def test_the_api_from_curl(follow, tmp_path):
    with serving(tmp_path / "library") as server:
        script = examples("http.md", "sh").replace(ADDRESS, server.url)
        follow("bash", "-c", PREAMBLE + script, SEENIT_TOKEN=server.admin.token)
        check = server.admin.read("checks")["items"][-1]
        [reference] = server.admin.read("references")["items"]
    assert (check["verdict"], check["outcome"]) == ("flag", "allow")
    assert json.loads(examples("http.md", "json").split("\n{")[0]).keys() == check.keys()
    assert reference["ignored"] and "licensed" in (tmp_path / "audit.csv").read_text()


def test_an_upload_flow_in_python(follow, server):
    program = examples("server.md", "python").replace(ADDRESS, server.url)
    printed = follow(sys.executable, "-c", program, SEENIT_TOKEN=server.submit.token)
    assert printed.split() == ["flag"]
    assert server.submit.read("checks")["items"][0]["files"][0]["name"] == "post-1234"


@needs_a_shell
def test_tokens_backups_and_upkeep(follow, tmp_path):
    with Library(tmp_path / "library", jobs=1) as library:
        library.add(tmp_path / "trailer.mp4")
    script = examples("server.md", "sh") + examples("library.md", "sh")
    # `check` exits with 1 for a copy.
    printed = follow("bash", "-c", PREAMBLE + re.sub(r"(?m)^seenit check", r"! \g<0>", script))
    assert "FLAG" in printed and (tmp_path / "backups/monday/server/server.db").exists()
