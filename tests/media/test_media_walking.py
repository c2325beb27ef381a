import hashlib
import os
import sys
from pathlib import Path

import pytest

from seenit.errors import UnreadableError
from seenit.media.opening import open_media
from seenit.media.walking import sha256, walk

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"abc")


def listed(folder, *paths):
    found = walk(paths or [folder])
    return [(f.path.relative_to(folder).as_posix(), f.error) for f in found.files], found.skipped


def test_files_come_in_order_and_once(tmp_path):
    make(tmp_path, "b.mp4", "a/z.mp4", "a/.hidden/c.mp4")
    files = walk([tmp_path, tmp_path / "b.mp4", tmp_path / "a"]).files
    assert [(f.path.name, f.size, f.named) for f in files] == [
        ("c.mp4", 3, False),
        ("z.mp4", 3, False),
        ("b.mp4", 3, True),
    ]


def test_a_missing_path_is_answered_for(tmp_path):
    assert listed(tmp_path, tmp_path / "gone") == ([("gone", "no such file")], 0)


@posix
def test_links_are_followed_but_not_round_in_circles(tmp_path):
    make(tmp_path, "in/real/a.mp4", "outside/b.mp4")
    folder = tmp_path / "in"
    for name, target in {
        "alias": "real",
        "real/up": "..",
        "other": "../outside",
        "self": "self",
        "lost": "nowhere",
        "lost.mp4": "nowhere",
    }.items():
        (folder / name).symlink_to(target)
    expected = [("lost.mp4", "no such file"), ("real/a.mp4", None), ("other/b.mp4", None)]
    assert listed(folder) == (expected, 2)


@posix
def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.mp4")
    assert listed(tmp_path) == ([], 1)
    assert "pipe" in walk([pipe]).files[0].error
    for use in open_media, sha256:
        with pytest.raises(UnreadableError, match="pipe"):
            use(pipe)


def test_an_unreadable_folder_is_reported_and_the_rest_is_walked(tmp_path, monkeypatch):
    make(tmp_path, "locked/a.mp4", "open/b.mp4")
    iterdir = Path.iterdir

    # Permissions don't stop root, which the tests may run as.
    def guarded(path):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", guarded)
    assert listed(tmp_path) == ([("locked", "permission denied"), ("open/b.mp4", None)], 0)


def test_sha256(tmp_path):
    (tmp_path / "a").write_bytes(data := bytes(range(256)) * 9000)
    assert sha256(tmp_path / "a") == hashlib.sha256(data).hexdigest()
