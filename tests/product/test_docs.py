"""The demo and the manual's examples run as written, and its references are complete."""

import dataclasses
import inspect
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

import seenit
from seenit import samples
from seenit.boundaries.results import Shot, Shots
from seenit.cli import options
from seenit.cli.main import build_parser, main
from seenit.edits.saving import write_image, write_video
from seenit.evaluation.building import planning
from seenit.structure import results
from seenit.workers import Workers

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVER_PAGES = "http.md", "server.md"
EXAMPLE_ID = "9f2c41d07a"
ONLY_PARSED = re.compile(r"^seenit (train|serve|model import)|\.onnx|--dataset|--scheduler")
"""These take long, never end, or need a model, a data set or a cluster."""
INPUTS = "paths", "against", "query", "reference", "video", "folder"


def examples(page):
    """Each block of Python, and each line for a shell, in order."""
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            yield "python", block
        elif language == "sh":
            yield from (("sh", line) for line in block.replace("\\\n", " ").splitlines())
        else:
            yield from (("sh", line[2:]) for line in block.splitlines() if line.startswith("$ "))


def words(line):
    return shlex.split(re.split(r" [|>&]", line)[0], comments=True)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that the demo leaves, and what it printed."""
    folder, command = tmp_path_factory.mktemp("demo"), [sys.executable, ROOT / "examples/demo.py"]
    printed = subprocess.check_output(command, cwd=folder, text=True, timeout=600)
    return folder / "build/demo", printed


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as executor:
        yield executor


def provide(path):
    """Media under a name that an example made up."""
    if path.exists():
        return
    file = path if path.suffix else path / "clip.mp4"
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix in (".jpg", ".png"):
        write_image(file, samples.picture(len(str(file))))
    else:
        write_video(file, samples.clip(len(str(file)), 3, 160, 90), samples.RATE)


def test_the_demo(demo):
    verdicts = dict(re.findall(r"uploads.(\S+) +([A-Z]+)", demo[1]))
    assert verdicts.pop("unrelated.mp4") == "ALLOW"
    assert len(verdicts) == 5
    assert set(verdicts.values()) <= {"FLAG", "REVIEW"}


def runnable(page):
    return [
        (language, text)
        for language, text in (() if page.name in SERVER_PAGES else examples(page))
        if not ONLY_PARSED.search(text) and (language == "python" or text.startswith("seenit "))
    ]


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, demo, workers, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(home := shutil.copytree(demo[0], tmp_path / "home"))
    for name, value in ("HOME", home), ("USERPROFILE", home), ("SEENIT_LIBRARY", home / "library"):
        monkeypatch.setenv(name, str(value))
    # For speed, commands share one warm worker, and a benchmark has two queries.
    monkeypatch.setattr(options, "settings", lambda args: {"executor": workers, "jobs": 1})
    monkeypatch.setattr(planning, "COUNTS", {"clip": {"easy": 1}, "image": {"mild": 1}})
    Path("catalogue.csv").write_text("path,label\narchive/poster.jpg,Studio A\n")
    with seenit.Library() as library:
        (trailer,) = (each.id for each in library if each.kind == "video")
    for language, text in runnable(page):
        if language == "python":
            exec(text, {"seenit": seenit})
            continue
        argv = words(text.replace(EXAMPLE_ID, trailer))[1:]
        given = (getattr(build_parser().parse_args(argv), name, None) for name in INPUTS)
        for path in chain(*(each if isinstance(each, list) else [each] for each in given if each)):
            provide(path)
        allowed = (0, 1) if argv[0] in ("check", "compare") else (0,)
        assert main(argv) in allowed, f"{text}\n{capsys.readouterr().err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_parse_and_links_resolve(page):
    for language, text in examples(page):
        if language == "python":
            compile(text, page.name, "exec")
        elif text.startswith("seenit ") and "--help" not in text:
            assert build_parser().parse_args(words(text)[1:]).run
        elif text.startswith("make "):
            assert f"\n{words(text)[1]}:" in (ROOT / "Makefile").read_text()
        elif re.match(r"python \S+\.py", text):
            script = (ROOT / words(text)[1]).read_text(encoding="utf-8")
            assert all(f'"{word}"' in script for word in words(text) if word[:2] == "--"), text
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_reference_of_commands_is_current():
    script = runpy.run_path(str(ROOT / "docs/write_cli.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["reference"](), "run `python docs/write_cli.py`"


def test_the_python_reference_names_every_call_argument_and_field():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    public = {name: getattr(seenit, name) for name in seenit.__all__}
    public |= {name: getattr(seenit.Library, name) for name in vars(seenit.Library)}
    public |= {"Shot": Shot, "Shots": Shots, **vars(results)}
    for name, thing in public.items():
        if name.startswith("_") or name in ("Problem", "dataclass", "Kind") or not callable(thing):
            continue
        if dataclasses.is_dataclass(thing):
            parts = [field.name for field in dataclasses.fields(thing)]
        else:
            parts = [] if name.endswith("Error") else inspect.signature(thing).parameters
        lines = [line for line in page.splitlines() if re.search(rf"[`.]{name}[`(]", line)]
        wanted = set(parts) - {"self"}
        assert any(wanted <= set(re.findall(r"\w+", line)) for line in lines), name
