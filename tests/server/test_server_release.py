"""The state that version 0.1.0's server wrote keeps working."""

import json
import shutil
from pathlib import Path

from server_kit import Client, serving


def holds(now, then):
    """Fields may have been added, and the upload's retention may have ended."""
    if isinstance(then, dict):
        return all(holds(now[key], then[key]) for key in then if key != "kept_until")
    if isinstance(then, list):
        return all(any(holds(item, old) for item in now) for old in then)
    return now == then


def test_its_tokens_checks_decisions_and_audit_log_are_there(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/format1.zip", tmp_path)
    facts = json.loads((tmp_path / "facts.json").read_text())
    with serving(tmp_path / "library") as server, Client(server.url, facts["token"]) as client:
        for path, then in facts["answers"].items():
            now = client.get(path).raise_for_status().json()
            if path == "audit":  # This server's own tokens have been entered since.
                now, then = now["items"], then["items"]
            assert then and holds(now, then), path
        again = client.check(tmp_path / "uploads/photo.jpg")
    assert again["verdict"] != "allow" and again["outcome"] == "allow"
