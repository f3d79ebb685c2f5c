"""The manual's kiosk in a browser, from a listed origin and from another."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.firmware.hosts.web.client import ok
from tests.firmware.hosts.web.simulated import EXAMPLES, simulated


@pytest.fixture
def origin():
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def start(page, origin, device):
    page.goto(f"{origin}/kiosk.html")
    page.get_by_label("Device").fill(device.url)
    page.get_by_label("Kiosk's token").fill(device.token)
    page.get_by_role("button", name="Start").click()


def test_each_credit_is_booked_once_across_both_restarts(page, origin, tmp_path):
    credits = []

    def pay(device, note):
        ok(device.kiosk.post("/api/simulator/insert", json={"note": note}))
        credits.append(note)
        expect(page.get_by_role("listitem")).to_have_text(credits)

    with simulated(tmp_path, "--origin", origin) as device:
        start(page, origin, device)
        pay(device, "XTS 20")
        start(page, origin, device)
        pay(device, "XTS 5")
    expect(page.get_by_role("status")).to_have_text("Out of service.")
    with simulated(tmp_path, "--origin", origin, port=device.kiosk.base_url.port) as device:
        pay(device, "XTS 20")
        assert ok(device.kiosk.get("/api/totals"))["credited"]["amounts"] == {"XTS": "45"}


def test_from_an_unlisted_origin_it_can_do_nothing(page, origin, device):
    start(page, origin, device)
    expect(page.get_by_role("status")).to_contain_text("among its origins")
    call = """([url, token]) => fetch(`${url}/api/enable`, {
        method: "POST", headers: {Authorization: `Bearer ${token}`},
    }).then(() => "answered", () => "blocked")"""
    assert page.evaluate(call, [device.url, device.token]) == "blocked"
    assert ok(device.kiosk.get("/api/status"))["why"] == "not_enabled"
