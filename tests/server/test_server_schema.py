"""Schemathesis: generated requests, valid or not, get the answers that the schema promises."""

import os
import sys

from process_kit import run

CONFIG = """
headers = {{ Authorization = "Bearer {token}" }}
request-timeout = 120
generation = {{ max-examples = 6, deterministic = true }}
phases.stateful.enabled = false
# A schema can't say that a stretch ends after it starts, or that a file mustn't be empty.
checks.positive_data_acceptance.enabled = false
checks.negative_data_rejection.expected-statuses = ["4XX"]

# Generated ids find nothing, so real ones stand in wherever nothing is deleted.
[[operations]]
include-path-regex = "/references/"
exclude-method = "DELETE"
parameters = {{ "path.id" = "{reference}" }}

[[operations]]
include-path-regex = "/(jobs|checks)/"
exclude-method = "DELETE"
parameters = {{ "path.id" = "{check}" }}

# It would otherwise learn the ids of those, and of its own token, and delete them.
[[operations]]
include-path-regex = "/(tokens|references|jobs)/"
include-method = "DELETE"
parameters = {{ "path.id" = "{spare}" }}
"""


def test_the_api_keeps_to_its_schema(server, pair, tmp_path):
    check = server.admin.check(pair.copy)["id"]
    spare = server.submit.read("session")["token"]["id"]
    config = CONFIG.format(
        token=server.admin.token, reference=server.film, check=check, spare=spare
    )
    (tmp_path / "schemathesis.toml").write_text(config)
    ended = run(
        [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/openapi.json"],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "127.0.0.1", "PYTHONUTF8": "1"},
    )
    assert ended.returncode == 0 and "generated" in ended.stdout, ended.stdout + ended.stderr
    assert "Authentication failed" not in ended.stdout, ended.stdout
