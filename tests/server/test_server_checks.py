"""Checks, their evidence, the review queue and retention, through HTTP."""

import base64
import csv
import hashlib
import io
import json
import wave

import numpy as np
import pytest
from PIL import Image
from server_kit import TONE_HERTZ, original_and_copy, problem, serving

from seenit import LibraryError
from seenit.server.state import now
from seenit.server.text import plain
from seenit.store.backup import backup


@pytest.fixture(scope="module")
def flagged(server, media):
    return server.admin.check(media.wmv)


def open_ids(server):
    return [review["id"] for review in server.review.read("reviews", limit=500)["items"]]


def test_a_check_gives_what_python_gives(server, media, flagged):
    direct = plain(server.service.library.check(media.wmv))
    assert flagged["result"] == direct | {"query": "capture.wmv"}
    assert (flagged["verdict"], flagged["outcome"]) == ("flag", "flag")
    assert flagged["result"]["matches"][0]["id"] == server.film
    assert flagged["files"][0]["sha256"] == hashlib.sha256(media.wmv.read_bytes()).hexdigest()


def test_a_raw_body_is_a_job_to_follow_and_an_allowed_upload_is_deleted(server, media):
    body = media.unrelated.read_bytes()
    accepted = server.submit.post("checks?name=../../x.jpg", content=body)
    assert accepted.status_code in (200, 202)
    job = server.submit.read(server.url + accepted.headers["location"], wait=True)
    assert (job["state"], job["progress"], job["outcome"]) == ("done", 1, "allow")
    assert job["result"]["query"] == "../../x.jpg"
    assert job["kept_until"] is None and not server.has_files(job)
    assert problem(server.admin.get(f"jobs/{job['id']}/files/0/original")) == (410, "deleted")


def test_an_unreadable_upload_waits_for_a_person(server, media):
    job = server.submit.check(media.junk)
    assert (job["result"]["status"], job["outcome"]) == ("unreadable", "review")
    assert job["findings"][0]["reference"] is None and job["findings"][0]["review"] in open_ids(
        server
    )
    assert problem(server.review.get(f"jobs/{job['id']}/files/0")) == (422, "unreadable")


def test_a_submit_token_learns_its_own_verdicts_and_no_more(server, pair, flagged):
    job = server.submit.check(pair.copy)
    assert job["verdict"] == "flag" and pair.original.name not in json.dumps(job)
    other = server.client("submit")
    assert other.read("checks") == other.read("jobs") == {"items": [], "total": 0}
    for path in f"checks/{job['id']}", f"jobs/{job['id']}/files/0/original":
        assert problem(other.get(path)) == (404, "not_found")
    for refused in (
        server.submit.get(f"jobs/{job['id']}/similarity", params={"reference": pair.id}),
        server.submit.upload("checks", pair.copy, min_score=0),
        server.submit.delete(f"jobs/{job['id']}"),
    ):
        assert problem(refused) == (403, "forbidden")


def test_evidence_needs_no_browser_format_and_no_reference_file(server, flagged):
    file = f"jobs/{flagged['id']}/files/0"
    shape = server.review.read(file)
    assert (shape["kind"], shape["width"], round(shape["duration"])) == ("video", 320, 5)

    def picture(path, time):
        frames = server.review.read(f"{path}/frames", start=time, seconds=1)
        assert all(abs(frame["time"] - time - 0.5) < 1.5 for frame in frames)
        nearest = min(frames, key=lambda frame: abs(frame["time"] - time))
        image = Image.open(io.BytesIO(base64.b64decode(nearest["jpeg"])))
        return np.asarray(image.convert("L").resize((16, 9)), float).ravel()

    upload, reference = picture(file, 3), f"references/{server.film}"
    assert np.corrcoef(upload, picture(reference, 5))[0, 1] > 0.9
    assert np.corrcoef(upload, picture(reference, 1))[0, 1] < 0.7
    still = server.review.get(f"{file}/picture", params={"side": 64})
    assert Image.open(io.BytesIO(still.content)).size == (64, 36)

    with wave.open(io.BytesIO(server.review.get(f"{file}/sound").content)) as wav:
        sound = np.frombuffer(wav.readframes(wav.getframerate()), np.int16)
    assert abs(abs(np.fft.rfft(sound)).argmax() - TONE_HERTZ) <= 2

    matrix = server.review.read(f"jobs/{flagged['id']}/similarity", reference=server.film)
    best = np.array(matrix["ref_times"])[np.argmax(matrix["values"], axis=1)]
    assert np.median(best - matrix["query_times"]) == pytest.approx(2, abs=0.6)


def test_an_original_is_only_ever_a_download(server, tmp_path):
    page = tmp_path / 'a"b.html'
    page.write_text("<script>alert(1)</script>")
    path = f"jobs/{server.submit.check(page)['id']}/files/0/original"
    part = server.review.get(path, headers={"Range": "bytes=1-6"})
    assert (part.status_code, part.text) == (206, "script")
    assert part.headers["content-type"] == "application/octet-stream"
    assert part.headers["content-disposition"].startswith("attachment")
    assert part.headers["cache-control"] == "no-store"


def test_compare_ignores_the_library(server, media, tmp_path):
    original, copy = original_and_copy(tmp_path, 1)
    job = server.submit.run("compare", copy, original)
    assert [match["reference"] for match in job["result"]["matches"]] == [original.name]
    assert server.submit.read(f"jobs/{job['id']}/similarity")["values"][0][0] > 0.5
    failed = server.submit.upload("compare", copy, media.junk, wait=True).json()
    assert failed["state"] == "failed" and failed["error"].startswith("notes.mp4: ")
    assert server.submit.delete(f"jobs/{job['id']}").status_code == 204
    assert not server.has_files(job)


def test_the_queue_is_most_likely_first(server, media, pair, flagged):
    server.submit.check(media.junk)
    server.submit.check(pair.copy)
    scores = [review["score"] for review in server.review.read("reviews")["items"]]
    assert scores == sorted(scores, reverse=True) and scores[0] > 0.9 and scores[-1] == 0


def test_a_pair_names_its_upload_and_its_reference(server, pair):
    form = {"data": {"name": "post 7"}, "files": {"file": pair.copy.read_bytes()}}
    job = server.submit.post("checks?wait=true", **form).json()
    review = server.review.decide(job, "confirmed").json()
    assert (review["name"], review["matched"]["reference"]) == ("post 7", pair.original.name)
    server.admin.delete(f"references/{pair.id}").raise_for_status()
    assert server.review.read(f"reviews/{review['id']}") == review | {"matched": None}


def test_a_restored_backup_says_that_its_uploads_are_gone(server, pair, tmp_path):
    job = server.submit.check(pair.copy)
    backup(server.service.library.store, tmp_path / "backup")
    with serving(tmp_path / "backup") as restored:
        restored.sweep()
        original = restored.review.get(f"jobs/{job['id']}/files/0/original")
        adding = restored.review.decide(job, "confirmed", add_reference=True)
        assert problem(original) == problem(adding) == (410, "deleted")
        assert restored.review.decide(job, "confirmed").json()["decision"] == "confirmed"


def test_a_dismissed_pair_stays_dismissed_until_undone(server, pair):
    first = server.submit.check(pair.copy)
    review = server.review.decide(first, "dismissed", note="licensed").json()
    assert problem(server.admin.decide(first, "confirmed")) == (409, "already_decided")

    again = server.submit.check(pair.copy)
    assert (again["verdict"], again["outcome"]) == ("flag", "allow")
    assert "licensed" not in json.dumps(again)
    assert review["id"] not in open_ids(server) and not server.has_files(again)

    reopened = server.review.delete(f"reviews/{review['id']}/decision").json()
    assert (reopened["check"], reopened["times_uploaded"]) == (first["id"], 2)
    assert review["id"] in open_ids(server)
    assert server.submit.read(f"checks/{again['id']}")["outcome"] == "flag"
    assert problem(server.review.delete(f"reviews/{review['id']}/decision")) == (409, "not_decided")


def test_a_check_that_fails_is_not_allowed_and_keeps_what_was_confirmed(server, pair, monkeypatch):
    server.review.decide(server.submit.check(pair.copy), "confirmed").raise_for_status()

    def broken(*_):
        raise LibraryError(f"the library {server.service.library.path} is damaged")

    monkeypatch.setattr(server.service.library, "check", broken)
    known, new = (
        server.submit.upload("checks", file, wait=True).json()
        for file in (pair.copy, pair.original)
    )
    assert (new["state"], new["error"]) == ("failed", "the library is damaged")
    assert (new["verdict"], new["outcome"], known["outcome"]) == (None, "review", "flag")


def test_adding_as_a_reference_can_be_undone(server, pair):
    job = server.submit.check(pair.copy)
    review = server.review.decide(job, "confirmed", add_reference=True, collection="seen").json()
    added = server.review.read(f"jobs/{review['addition']}", wait=True)["result"]["id"]
    assert server.review.read(f"references/{added}")["collection"] == "seen"

    server.review.delete(f"reviews/{review['id']}/decision").raise_for_status()
    server.sweep()
    assert problem(server.review.get(f"references/{added}")) == (404, "not_found")
    assert server.has_files(job)
    actions = [entry["action"] for entry in server.review.read("audit", limit=4)["items"]]
    assert actions == ["remove_reference", "undo", "add_reference", "confirm"]


def test_undo_spares_a_reference_that_was_there_before(server, pair):
    job = server.submit.check(pair.original)
    review = server.review.decide(job, "confirmed", add_reference=True).json()
    server.review.delete(f"reviews/{review['id']}/decision").raise_for_status()
    assert server.review.read(f"references/{pair.id}")["id"] == pair.id


def test_the_audit_log_exports_with_formulas_defused(server, pair):
    job = server.submit.check(pair.copy)
    server.review.decide(job, "confirmed", note="=1+1").raise_for_status()
    rows = list(csv.DictReader(io.StringIO(server.review.get("audit/export").text)))
    lines = server.review.get("audit/export?format=jsonl").text.splitlines()
    assert len(rows) == len(lines) == server.review.read("audit")["total"]
    wanted = {"actor": "a review", "action": "confirm", "machine_verdict": "flag", "note": "'=1+1"}
    assert wanted.items() <= rows[-1].items() and json.loads(lines[-1])["note"] == "=1+1"


@pytest.mark.parametrize("way", ["api", "python"])
def test_removing_a_reference_leaves_no_picture_of_it(server, pair, flagged, way):
    jobs = [server.submit.check(file) for file in (pair.copy, pair.original)]
    thumbnail = server.review.get(f"references/{pair.id}/thumbnail").content
    if way == "api":
        server.admin.delete(f"references/{pair.id}").raise_for_status()
    else:
        server.service.library.remove(pair.id)
        server.sweep()
    traces = [
        data[-400:] for data in (thumbnail, pair.copy.read_bytes(), pair.original.read_bytes())
    ]
    for file in filter(
        lambda path: path.is_file(), server.service.state.folder.glob("uploads/**/*")
    ):
        assert not any(trace in file.read_bytes() for trace in traces)
    assert not any(map(server.has_files, jobs)) and server.has_files(flagged)
    assert not {job["findings"][0]["review"] for job in jobs} & set(open_ids(server))
    assert server.submit.read(f"checks/{jobs[0]['id']}")["outcome"] == "flag"


def test_the_sweep_deletes_what_has_expired_and_nothing_else(server, media, pair, flagged):
    expired, allowed = server.submit.check(pair.copy), server.submit.check(media.unrelated)
    state, long_ago = server.service.state, "2000-01-01"
    assert now() < expired["kept_until"]
    state.run("UPDATE jobs SET kept_until = ? WHERE id = ?", long_ago, expired["id"])
    for job in expired, allowed:
        state.run("UPDATE jobs SET finished = ? WHERE id = ?", long_ago, job["id"])
    (state.uploads / "left-by-a-crash").mkdir()
    server.sweep()
    assert not server.has_files(expired) and not server.has_files({"id": "left-by-a-crash"})
    assert server.has_files(flagged)
    assert server.submit.read(f"checks/{expired['id']}")["kept_until"] is None
    assert problem(server.submit.get(f"checks/{allowed['id']}")) == (404, "not_found")
    refused = server.review.decide(expired, "confirmed", add_reference=True)
    assert problem(refused) == (410, "deleted")


def test_references_are_searched_and_paged(server, pair, tmp_path):
    odd, _ = original_and_copy(tmp_path, 2)
    server.service.library.add(odd, name="caf\udce9 100%.jpg")
    found = server.review.read("references", search="100%")
    assert [one["reference"] for one in found["items"]] == ["caf? 100%.jpg"]
    assert server.review.read("references", collection="films")["total"] == 1

    oldest = server.review.read("references", order="oldest")["items"]
    pages = [server.review.read("references", limit=2, offset=n) for n in range(0, 40, 2)]
    assert [one for page in pages for one in page["items"]] == oldest[::-1]


def test_a_form_field_sets_the_collection_whose_settings_then_apply(server, tmp_path):
    original, copy = original_and_copy(tmp_path, 3)
    form = {"data": {"collection": "a/b"}, "files": {"file": original.read_bytes()}}
    assert server.admin.post("references", **form).json()["result"]["status"] == "added"
    assert server.admin.post("references", **form).json()["result"]["status"] == "exists"
    assert server.submit.check(copy)["verdict"] == "flag"
    server.admin.put("collections/a/b", json={"evidence": ["sound"]}).raise_for_status()
    assert server.submit.check(copy)["verdict"] == "allow"
    upside_down = server.admin.put("collections/a/b", json={"flag": 0.5, "review": 0.8})
    assert problem(upside_down) == (422, "invalid")


def test_ignored_stretches_are_not_matched(server, media):
    path = f"references/{server.film}/ignored"
    assert problem(server.admin.put(path, json=[{"start": 3, "end": 1}])) == (422, "invalid")
    server.admin.put(path, json=[{"start": 0, "end": 8}]).raise_for_status()
    assert server.submit.check(media.excerpt)["verdict"] == "allow"
    assert server.admin.put(path, json=[]).json()["ignored"] == []


def test_duplicates_are_grouped_under_the_callers_names(server, media, tmp_path):
    original, copy = original_and_copy(tmp_path, 5)
    job = server.submit.run("duplicates", copy, original, original, media.unrelated, media.junk)
    (group,) = job["result"]["groups"]
    assert set(group["files"]) == {original.name, f"{original.name} (2)", copy.name}
    assert [one["file"] for one in job["result"]["problems"]] == [media.junk.name]
    assert str(server.service.library.path) not in json.dumps(job)


def test_repeats_are_found_across_recordings(server, media):
    job = server.submit.run("repeats", media.film, media.excerpt, shortest=3)
    (group,) = job["result"]["groups"]
    starts = {airing["video"]: airing["start"] for airing in group["occurrences"]}
    assert starts == pytest.approx({"film.mp4": 2, "excerpt.mp4": 0}, abs=0.6)
    failed = server.submit.upload("repeats", media.junk, wait=True).json()
    assert failed["state"] == "failed" and failed["error"].startswith("notes.mp4: ")


def test_shots_are_a_job_and_a_part_of_the_evidence(server, media, flagged):
    found = server.submit.run("shots", media.film)["result"]
    assert (found["video"], [shot["start"] for shot in found["shots"]]) == ("film.mp4", [0, 4])
    shots = server.review.read(f"jobs/{flagged['id']}/files/0/shots")["shots"]
    assert [shot["start"] for shot in shots] == pytest.approx([0, 2], abs=0.15)
