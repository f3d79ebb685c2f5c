"""The operator's page in headless Chromium."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from notegate.acceptor.records import Status
from notegate.acceptor.terms import Fault, Hindrance, Outcome, State
from notegate.simulator.xts import XTS_SIZES, xts_note
from tests.firmware.hosts.web.client import eventually, ok
from tests.firmware.hosts.web.desk import THOUSAND, open_desk
from tests.firmware.hosts.web.simulated import simulated

MARKUP = "<img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_notes(page, *titles):
    expect(page.locator("#notes strong")).to_have_text(list(titles))


def test_a_note_moves_through_and_is_collected(page, device):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(device.link)
    expect(page.locator("#state")).to_contain_text("No host has enabled the device")
    assert "token" not in page.url
    page.evaluate("""() => {
        window.places = new Set();
        new MutationObserver((changes) => changes.forEach(({target}) => {
            if (target.matches(".paper")) places.add(target.style.transform);
        })).observe(document.body, {subtree: true, attributeFilter: ["style"]});
    }""")
    press(page, "XTS 20")
    page.get_by_label("Insert a fake").select_option("joined halves")
    expect_notes(page, "Partial match", "XTS 20")
    assert page.evaluate("places.size") >= 3

    fake, good = page.locator("#notes li").all()
    regions = ok(device.kiosk.get("/api/notes/2"))["failed_regions"]
    marks = "(marks) => marks.map((mark) => 8 * mark.y.baseVal.value + mark.x.baseVal.value)"
    assert fake.locator("rect").evaluate_all(marks) == regions != []
    eventually(lambda: good.locator("img").evaluate("(image) => image.naturalWidth"))
    expect(page.locator("#acceptance-summary")).to_have_text("50% credited")
    expect(page.locator("#timing rect")).to_have_count(2)
    expect(page.locator("#timing")).to_contain_text("200 ms budget")
    fake.click()
    expect(page.get_by_role("dialog")).to_contain_text("Only part of it matches")
    press(page, "Close")

    press(page, "Collect")
    press(page, "Cancel")
    assert ok(device.kiosk.get("/api/collections")) == []
    press(page, "Collect")
    press(page, "Record collection")
    expect(page.locator("#collections")).to_contain_text("XTS 20 · 1 note")
    expect(page.locator("#cashbox .figure")).to_have_text("Empty")
    assert [url for url in asked if not url.removeprefix("blob:").startswith(device.url)] == []


def test_a_photograph_is_uploaded_and_decided_by_hand(page, device, tmp_path):
    Image.fromarray(xts_note(max(XTS_SIZES)).front.picture).save(tmp_path / "note.png")
    (tmp_path / "letter.jpg").write_text("not a picture")
    page.goto(device.link)
    page.get_by_label("Who plays the kiosk").select_option("ask")
    page.locator("#photograph").set_input_files(tmp_path / "letter.jpg")
    expect(page.locator("#toast")).to_contain_text("not a JPEG")
    for decision in ("Return", "Stack"):
        page.locator("#photograph").set_input_files(tmp_path / "note.png")
        expect(page.locator("#state-name")).to_have_text("In escrow · XTS 100")
        press(page, decision)
        expect(page.locator("#state-name")).to_have_text("Ready")
    expect_notes(page, "XTS 100", "Host returned")


def test_a_fault_shows_its_remedy_and_its_note_is_resolved(page, device):
    page.goto(device.link)
    page.get_by_label("Cause a fault").select_option("exit_blind")
    press(page, "XTS 50")
    expect(page.locator("#faults")).to_contain_text(Fault.EXIT_BEAM.explanation)
    press(page, "Mend")
    press(page, "In the cashbox")
    press(page, "Confirm")
    expect(page.locator("#flagged-card")).to_be_hidden()
    expect(page.locator("#state-name")).to_have_text("Ready")
    expect(page.locator("#cashbox .figure")).to_have_text("XTS 50")
    expect(page.locator("#past-faults")).to_contain_text("Exit beam")
    assert ok(device.kiosk.get("/api/totals"))["credited"]["amounts"] == {}


def test_the_page_watches_a_serial_host_and_outlasts_a_restart(page, tmp_path):
    state = tmp_path / "state"
    with simulated(state, "--protocol", "ssp", "--pty", tmp_path / "pty") as device:
        page.goto(device.link)
        expect(page.locator("#controller")).to_have_text("Host: SSP")
        expect(page.get_by_label("Who plays the kiosk")).to_be_hidden()
        page.get_by_label("Cause a fault").select_option("cashbox_removed")
        expect(page.locator("#faults")).to_contain_text("Put the cashbox back.")
    expect(page.locator("#state-name")).to_have_text("No connection")
    with simulated(state, port=device.kiosk.base_url.port):
        expect(page.locator("#controller")).to_have_text("Host: HTTP")
        expect(page.locator("#state-name")).to_have_text("Disabled")


@pytest.fixture
def desk(tmp_path):
    """A real machine's page: no simulator, and a journal with every kind of note."""
    with open_desk(tmp_path, controller="ccnet") as desk:
        for number in range(30):
            desk.note(THOUSAND) if number % 7 else desk.note(None, Outcome.RETURNED, "wrong_size")
        desk.note(None, Outcome.UNCERTAIN, "power_cut", file=MARKUP)
        desk.port.publish(Status(State.FAULTED, Hindrance.FAULT, MARKUP, faults=(Fault.JAM,)))
        yield desk


def test_signing_in_and_out(page, desk):
    page.goto(desk.site.url)
    for token, problem in [("wrong", "does not know that token"), ("é ü", "not a token")]:
        page.locator("#token").fill(token)
        press(page, "Open")
        expect(page.locator("#sign-in-problem")).to_contain_text(problem)
    page.locator("#token").fill(f" {desk.site.tokens.kiosk} ")
    press(page, "Open")
    expect(page.get_by_role("button", name="In the cashbox", exact=True)).to_be_disabled()
    expect(page.locator("#collect")).to_be_disabled()
    press(page, "Sign out")
    expect(page.locator("#token")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_paging_and_resolving_an_unread_note_with_text_kept_as_text(page, desk):
    page.goto(desk.site.link)
    expect(page.locator("#state-why")).to_contain_text(MARKUP)
    expect(page.locator("#simulator")).to_be_hidden()
    page.locator("#notes button").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    press(page, "Close")
    with page.expect_response(re.compile("before=")):
        press(page, "Older")
    expect(page.locator("#newer")).to_be_visible()
    press(page, "Older")
    expect(page.locator("#notes li")).to_have_count(7)
    page.get_by_label("Which notes").select_option("returned")
    expect_notes(page, *["Wrong size"] * 5)

    press(page, "In the cashbox")
    press(page, "Confirm")
    page.get_by_label("The note's value").select_option(label="XTS 0.5")
    press(page, "Confirm")
    expect(page.locator("#cashbox .figure")).to_have_text("XTS 25\u202f000.5")


@pytest.mark.parametrize("screen", ["320x568", "390x844", "800x480", "1024x600", "720x1280"])
def test_every_tab_fits_a_small_screen_and_a_finger(page, desk, screen):
    width, height = map(int, screen.split("x"))
    page.set_viewport_size({"width": width, "height": height})
    page.goto(desk.site.link)
    for tab, part in [("Health", "#timing rect"), ("Cashbox", "#collect"), ("Now", "#flagged li")]:
        page.get_by_role("navigation").get_by_role("button", name=tab).click()
        expect(page.locator(part).first).to_be_visible()
        expect(page.locator("#state-name")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for control in page.locator("button:visible, select:visible").all():
            assert control.bounding_box()["height"] >= 44
