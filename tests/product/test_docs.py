"""The demo and the manual's examples run as written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from seenit.cli.main import build_parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def python(*args, folder):
    return subprocess.check_output([sys.executable, *args], cwd=folder, text=True)


def test_the_demo_and_then_the_python_example(tmp_path):
    verdicts = dict(
        re.findall(r"uploads.(\S+) +([A-Z]+)", python(ROOT / "examples/demo.py", folder=tmp_path))
    )
    assert verdicts.pop("unrelated.mp4") == "ALLOW"
    assert len(verdicts) == 5
    assert set(verdicts.values()) <= {"FLAG", "REVIEW"}
    example = blocks(ROOT / "docs/python.md", "python")[0]
    printed = python("-c", example, folder=tmp_path / "build/demo").split()
    assert printed[0] == printed[-1] == "flag"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_resolve(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("seenit ") and "--help" not in line:
            words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
            assert build_parser().parse_args(words[1:]).run
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
