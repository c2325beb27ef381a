"""Tokens, roles, cross-site requests, limits and bad input."""

import re
import shutil
import time
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from server_kit import PATIENCE, Client, problem, serving

from seenit import SeenitError
from seenit.server import limits
from seenit.server.reviews import Finding, outcome
from seenit.server.uploads import Intake, _Form

JSON = {"Content-Type": "application/json"}
FOR_SUBMITTERS = r"/(checks|compare|shots|repeats|duplicates|jobs|session)\b"


@pytest.fixture(scope="module")
def small(tmp_path_factory, media):
    with serving(tmp_path_factory.mktemp("small"), upload_megabytes=2, queue=2) as running:
        running.when_empty = running.submit.upload("checks", media.unrelated, wait=True)
        running.id = running.admin.add(media.unrelated)
        yield running


@pytest.fixture(scope="module")
def operations(small):
    paths = small.admin.read("openapi.json")["paths"]
    return [
        (method, small.url + re.sub("{.*?}", small.id if "references" in path else "1", path))
        for path, methods in paths.items()
        for method in methods
    ]


def until_idle(server):
    deadline = time.monotonic() + PATIENCE
    while server.service.runner.ids():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return not any(server.service.state.uploads.iterdir())


def test_an_empty_library_is_an_error_not_an_allow(small):
    assert problem(small.when_empty) == (409, "library_empty")


@pytest.mark.parametrize(
    ("method", "path", "sent", "remedy"),
    [
        ("post", "checks", {"files": {"file": (None, "clip.mp4")}}, "file=@"),
        ("get", "checks?wiat=1", {}, "wiat: there is no such option"),
        ("get", "checks/", {}, "/docs"),
        ("put", "collections/a", {"data": {'{"flag": 1}': ""}}, "Content-Type"),
        ("put", "collections/a", {"content": "{flag: 1}", "headers": JSON}, "not valid JSON"),
    ],
)
def test_a_common_slip_is_answered_with_its_remedy(small, method, path, sent, remedy):
    assert remedy in small.admin.request(method, path, **sent).json()["error"]["message"]


def test_a_library_has_one_server(small):
    with pytest.raises(SeenitError, match="another server"), serving(small.service.library.path):
        pass


def test_everything_but_the_page_and_health_needs_a_token(small, operations):
    others = ["/metrics", "/api/v1/openapi.json", "/api/v1/nothing"]
    with Client(small.url, "seenit_wrong") as wrong:
        for method, url in [*operations, *(("get", small.url + path) for path in others)]:
            for client in small.nobody, wrong:
                assert problem(client.request(method, url)) == (401, "unauthorized"), url
    assert small.nobody.get(f"{small.url}/healthz").json() == {"status": "ok"}
    page = small.nobody.get(small.url + "/")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assets = re.findall(r'(?:src|href)="(.*?)"', page.text)
    assert assets and all(small.nobody.get(f"{small.url}/{path}").is_success for path in assets)


def test_each_role_is_kept_to_its_own_endpoints(small, operations):
    for method, url in operations:
        if not re.search(FOR_SUBMITTERS, url):
            assert problem(small.submit.request(method, url)) == (403, "forbidden"), url
        if "/tokens" in url or (method != "get" and re.search("/references|/collections", url)):
            assert problem(small.review.request(method, url)) == (403, "forbidden"), url


def test_a_token_is_stored_hashed_and_revoking_it_ends_its_sessions(small):
    new = small.admin.post("tokens", json={"name": "Ada", "role": "review"}).json()
    with Client(small.url, new["token"]) as holder, Client(small.url) as browser:
        answer = browser.post("session", headers=holder.headers)
        assert re.search("HttpOnly.*SameSite=strict", answer.headers["set-cookie"])
        assert browser.read("session")["token"]["name"] == "Ada"
        assert problem(browser.post("session")) == (403, "forbidden")
        stored = str(
            [small.service.state.run(f"SELECT * FROM {t}") for t in ("tokens", "sessions")]
        )
        assert not any(secret in stored for secret in [new["token"], *browser.cookies.values()])
        assert small.admin.delete(f"tokens/{new['id']}").json()["revoked"]
        assert holder.get("session").status_code == browser.get("session").status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 204),
        ({"Origin": "http://seenit.test", "Host": "seenit.test"}, 204),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_cookie_is_no_use_to_another_site(small, headers, status):
    with Client(small.url) as browser:
        browser.post("session", headers=small.admin.headers)
        answer = browser.delete("session", headers=headers)
        assert answer.status_code == status and "access-control-allow-origin" not in answer.headers
        assert browser.get("session").status_code == (401 if status == 204 else 200)


def test_an_oversized_upload_is_refused_before_its_body(small):
    with small.begun_upload(2_000_001) as status:
        assert status == 413
    unannounced = small.submit.post("checks", content=(bytes(500_000) for _ in range(5)))
    assert problem(unannounced) == (413, "too_large")
    assert problem(small.admin.post("tokens", json={"name": "x" * 10**6})) == (413, "too_large")
    assert until_idle(small)


def test_a_full_queue_is_refused_before_the_body_and_hanging_up_frees_it(small, media):
    with small.begun_upload(9) as first, small.begun_upload(9) as second:
        with small.begun_upload(9) as third:
            assert (first, second, third) == (100, 100, 429)
        refused = small.submit.upload("checks", media.junk)
        assert problem(refused) == (429, "queue_full") and int(refused.headers["retry-after"]) > 0
    assert until_idle(small) and small.submit.read("checks")["total"] == 0


def test_a_silent_upload_gives_up_its_place(small, monkeypatch):
    monkeypatch.setattr(limits, "SILENCE_SECONDS", 0.05)
    with small.begun_upload(9):
        assert until_idle(small)


def test_a_full_disk_refuses_uploads(small, media, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert problem(small.submit.upload("checks", media.junk)) == (507, "disk_full")


FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nabc'


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({}, (422, "invalid")),
        ({"json": {"path": "clip.mp4"}}, (415, "not_a_file")),
        ({"files": {"file": (None, "clip.mp4")}}, (422, "invalid")),
        ({"files": {"file": b"x"}, "data": {"path": "clip.mp4"}}, (422, "invalid")),
        ({"files": {"file": b"x"}, "params": {"path": "clip.mp4"}}, (422, "invalid")),
        ({"files": {"file": b"x"}, "params": {"wait": "nan"}}, (422, "invalid")),
        ({"files": [("file", b"x"), ("file", b"y")]}, (422, "invalid")),
        ({"content": PART, "headers": FORM}, (400, "cut_short")),
        ({"content": b"--b\r\n\0\0", "headers": FORM}, (400, "bad_form")),
        ({"content": PART, "headers": {"Content-Type": "multipart/form-data"}}, (400, "bad_form")),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(small, request_, expected):
    assert problem(small.submit.post("checks", **request_)) == expected
    assert until_idle(small)


def test_an_unexpected_error_has_the_same_shape_and_tells_nothing(small, monkeypatch):
    monkeypatch.setattr(small.service.tokens, "all", lambda: {}["a secret"])
    answer = small.admin.get("tokens")
    assert problem(answer) == (500, "internal") and "secret" not in answer.text


def test_metrics_count_by_route_not_by_path(small):
    small.review.get("references/made-up")
    text = small.submit.get(f"{small.url}/metrics").text
    assert re.search(r'requests_total{method="GET",route="\S*/references/{id}",status="404"}', text)
    assert "made-up" not in text and "seenit_references 1.0" in text
    assert 'seenit_jobs_total{ended="done",kind="add"} 1.0' in text


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from([b"\r\n", b"--", b"--boundar", b"\0", b"x"]), max_size=12).map(
        b"".join
    ),
    st.integers(1, 40),
)
def test_a_form_arrives_whole_however_it_is_cut_up(tmp_path_factory, content, size):
    folder = tmp_path_factory.mktemp("form")
    head = '--boundary\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'.format
    body = head("file", '; filename="é.mp4"').encode() + content + b"\r\n"
    body += head("label", "").encode() + "ü\r\n--boundary--\r\n".encode()
    form = _Form(intake := Intake(folder, 1), b"boundary")
    for start in range(0, len(body), size):
        form.write(body[start : start + size])
    form.end()
    assert [file.read_bytes() for file in folder.iterdir()] == [content]
    assert (intake.files[0].name, intake.fields) == ("é.mp4", {"label": "ü"})


@settings(derandomize=True, max_examples=50)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["review", "flag"]), st.sampled_from([None, "confirmed", "dismissed"])
        )
    )
)
def test_only_dismissing_everything_allows(pairs):
    verdict = outcome([Finding(1, "a", *pair) for pair in pairs])
    assert (verdict == "allow") == all(decision == "dismissed" for _, decision in pairs)
    assert verdict == "flag" or all(decision != "confirmed" for _, decision in pairs)
