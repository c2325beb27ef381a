"""The app's main flows in a real Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from server_kit import original_and_copy, serving

from seenit.server.audit import COMMAND_LINE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")
PATIENCE_MS = 60_000
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, timeout=PATIENCE_MS) as browser,
    ):
        yield browser


@pytest.fixture
def page(browser):
    """A test also fails on a script's error, a dialog or a request that leaves the server."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        is_own = re.compile(r"data:|http://127\.0\.0\.1:").match
        page.on("request", lambda request: is_own(request.url) or faults.append(request))
        yield page
    assert not faults


def sign_in(page, server, client, place=""):
    page.goto(f"{server.url}/#token={client.token}")
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    page.goto(f"{server.url}/#/{place}")


def button(page, name):
    return page.get_by_role("button", name=name)


def position(page, side):
    return float(page.get_by_label(f"{side} position").input_value())


def test_from_an_empty_library_to_a_verdict(page, tmp_path):
    original, copy = original_and_copy(tmp_path, 4)
    with serving(tmp_path / "library") as server:
        page.goto(server.url)
        page.get_by_label("Token").fill("wrong")
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text("isn't valid")

        sign_in(page, server, server.admin)
        assert "seenit_" not in page.url + page.evaluate(
            "document.cookie + JSON.stringify(localStorage)"
        )
        expect(page.get_by_text("The library is empty")).to_be_visible()
        page.get_by_role("link", name="Add references").click()
        page.get_by_label("Label", exact=True).fill(MARKUP)
        page.get_by_label("Drop files").set_input_files(original)
        expect(page.get_by_role("list", name="References")).to_contain_text(MARKUP)

        page.get_by_role("link", name="Check").click()
        page.get_by_label("Drop a video").set_input_files(copy)
        expect(page.get_by_label("Verdict")).to_contain_text(re.compile(r"Flag score [01]\.\d\d"))
        expect(page.get_by_label("The matched region")).to_be_visible()
        picture = page.locator(".stage img").first
        expect(picture).to_have_css("filter", re.compile("blur"))
        page.keyboard.press("r")
        expect(picture).to_have_css("filter", "none")

        tokens = server.service.tokens
        tokens.revoke(tokens.holder(server.admin.token), COMMAND_LINE)
        page.get_by_role("link", name="Audit").click()
        expect(page.get_by_text("Sign in to seenit")).to_be_visible()


def test_both_sides_play_in_step_in_a_format_that_browsers_lack(page, server, media):
    sign_in(page, server, server.review, f"jobs/{server.submit.check(media.wmv)['id']}")
    expect(page.locator(".stage img")).to_have_count(2)
    heat = page.get_by_role("img", name="heat map")
    box = heat.bounding_box()

    def click(upload, reference):
        heat.click(position={"x": box["width"] * upload / 5, "y": box["height"] * reference / 8})

    click(4, 1)
    assert [position(page, "Upload"), position(page, "Reference")] == pytest.approx([4, 1], abs=0.2)
    expect(page.get_by_label("The matched region")).to_be_hidden()

    button(page, "picture").first.click()
    page.keyboard.press("m")
    expect(page.locator("audio")).to_have_attribute("src", re.compile("/sound$"))
    page.keyboard.press("Space")
    page.wait_for_function("() => document.querySelector('[type=range]').value > 4.9")
    assert position(page, "Reference") - position(page, "Upload") == pytest.approx(2, abs=0.6)


def test_the_queue_is_worked_from_the_keyboard(page, server, pair):
    job = server.submit.check(pair.copy)
    review = f"reviews/{job['findings'][0]['review']}"
    sign_in(page, server, server.review, review.replace("reviews", "review"))
    shown, press = page.get_by_role("heading", name=pair.copy.name), page.keyboard.press
    idle = page.locator(".decision[aria-busy=false]")
    expect(shown).to_be_visible()
    row = page.get_by_label("Queue").get_by_role("button", name=pair.copy.name)
    expect(row).to_contain_text(pair.original.name)

    press("n")
    page.keyboard.type("cleared by legal\n")
    press("d")
    expect(page.get_by_text(f"Dismissed {pair.copy.name}")).to_be_visible()
    expect(shown).to_be_hidden()
    assert server.review.read(review)["note"] == "cleared by legal"

    expect(page.locator("[aria-busy=true]")).to_be_hidden()
    button(page, "Undo").wait_for()
    press("u")
    expect(shown).to_be_visible()
    expect(idle).to_be_visible()
    assert server.review.read(review)["decision"] is None

    expect(button(page, "Add as reference")).to_be_enabled()
    press("a")
    expect(page.get_by_text("now a reference")).to_be_visible()
    assert server.review.read("references", search=pair.copy.name)["total"] == 1


def test_a_reference_is_found_marked_and_removed(page, server, pair):
    sign_in(page, server, server.admin, "library")
    page.get_by_label("Search").fill("the FILM")
    tiles = page.get_by_role("list", name="References").get_by_role("link")
    expect(tiles).to_have_count(1)
    tiles.click()
    page.get_by_label("From").fill("0:00")
    page.get_by_label("To", exact=True).fill("1.5")
    button(page, "Don't match").click()
    expect(page.locator(".lane .ignored")).to_be_visible()
    assert server.admin.read(f"references/{server.film}")["ignored"] == [{"start": 0, "end": 1.5}]

    page.goto(f"{server.url}/#/library/{pair.id}")
    expect(page.get_by_role("heading", name=pair.original.name)).to_be_visible()
    button(page, "Remove").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(page.get_by_role("heading", name="Library")).to_be_visible()
    assert server.admin.get(f"references/{pair.id}").status_code == 404


def test_every_page_fits_a_phone_and_an_outage_is_said(page, server, pair):
    job = server.submit.check(pair.copy)
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, server, server.admin)
    for place in "", f"jobs/{job['id']}", "review", "library", "tools", "audit", "settings", "api":
        page.goto(f"{server.url}/#/{place}")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place

    page.route("**/api/v1/audit*", lambda route: route.abort())
    page.get_by_role("link", name="Audit").click()
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    page.unroute_all()
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_tools_show_their_results(page, server, media, tmp_path):
    sign_in(page, server, server.submit, "tools/shots")
    page.get_by_label("Drop a video").set_input_files(media.film)
    page.get_by_role("list", name="Shots").get_by_role("button").nth(1).click()
    assert position(page, "Video") == 4

    page.goto(f"{server.url}/#/tools/duplicates")
    page.get_by_label("Drop the files").set_input_files(original_and_copy(tmp_path, 6))
    expect(page.get_by_role("heading", name="1 group")).to_be_visible()

    page.goto(f"{server.url}/#/tools/compare")
    page.get_by_label("The possible copy").set_input_files(media.excerpt)
    page.get_by_label("The original").set_input_files(media.film)
    expect(page.get_by_label("Verdict")).to_contain_text("a copy of film.mp4")
    videos = "[...document.querySelectorAll('video')]"
    page.wait_for_function(
        f"() => {videos}.filter((one) => one.currentTime && !one.seeking).length == 2"
    )
    ours, theirs = page.evaluate(f"{videos}.map((one) => one.currentTime)")
    assert theirs - ours == pytest.approx(2, abs=0.6)
