"""The served simulator, driven by the manual's kiosk and by schemathesis."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import httpx
import pytest
import schemathesis
from hypothesis import given, settings

from notegate.hosts.web.app import BODY_LIMIT
from notegate.hosts.web.simulation import PHOTOGRAPH_LIMIT
from tests.firmware.hosts.web.client import eventually, ok, refusal
from tests.firmware.hosts.web.simulated import BIN, EXAMPLES, simulated


@contextmanager
def example_kiosk(device, folder):
    address = device.url.removeprefix("http://")
    command = [sys.executable, EXAMPLES / "kiosk.py", address, device.state / "token"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as kiosk:
        try:
            yield kiosk
        finally:
            kiosk.kill()


def insert(device, note):
    ok(device.kiosk.post("/api/simulator/insert", json={"note": note}))


def is_gone(api):
    try:
        api.get("/api/status")
    except httpx.TransportError as error:
        return isinstance(error, httpx.ConnectError)
    return False


def test_the_python_kiosk_books_each_credit_once_across_both_restarts(tmp_path):
    with simulated(tmp_path / "state") as device:
        with example_kiosk(device, tmp_path) as kiosk:
            insert(device, "photocopy")
            insert(device, "XTS 20")
            assert kiosk.stdout.readline() == "credited XTS 20\n"
        # This one is credited while the kiosk is down.
        ok(device.kiosk.post("/api/enable", json={"lease_s": 60}))
        insert(device, "XTS 5")
        eventually(lambda: ok(device.kiosk.get("/api/status"))["state"] == "escrow")
        ok(device.kiosk.post("/api/notes/3/stack"))
        eventually(lambda: ok(device.kiosk.get("/api/notes/3"))["outcome"])
        device.process.kill()
        eventually(lambda: is_gone(device.kiosk))
    port = device.kiosk.base_url.port
    with simulated(device.state, port=port) as device, example_kiosk(device, tmp_path) as kiosk:
        insert(device, "XTS 100")
        assert [kiosk.stdout.readline() for _ in "12"] == ["credited XTS 5\n", "credited XTS 100\n"]
        assert ok(device.kiosk.get("/api/totals"))["credited"]["amounts"] == {"XTS": "125"}
    with closing(sqlite3.connect(tmp_path / "kiosk.sqlite")) as books:
        assert books.execute("SELECT sum(value) FROM credits").fetchone() == (125,)


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    with simulated(tmp_path_factory.mktemp("served")) as device:
        yield device


def test_a_bad_photograph_is_refused_in_a_sentence(device):
    def upload(content):
        return device.kiosk.post("/api/simulator/photograph", content=content)

    response = upload(bytes(BODY_LIMIT + 1))
    assert refusal(response) == (422, "invalid")
    assert "not a JPEG" in response.json()["message"]
    assert upload(bytes(PHOTOGRAPH_LIMIT + 1)).status_code == 413


@pytest.mark.parametrize(
    ("token", "which"),
    [
        ("token", ["--exclude-path", "/api/events"]),
        ("operator-token", ["--include-tag", "operator"]),
    ],
)
def test_schemathesis_finds_no_server_error(device, tmp_path, token, which):
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    ok(device.kiosk.post("/api/simulator/mend"))
    command = [
        *(BIN / "schemathesis", "run", f"{device.url}/openapi.json", *which),
        *("--header", f"Authorization: Bearer {(device.state / token).read_text()}"),
        *("--checks", checks, "--phases", "coverage,fuzzing", "--max-examples", "15"),
        *("--seed", "1", "--suppress-health-check", "all"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_schemathesis_finds_none_in_the_endless_stream(device, mode):
    """Its runner would wait for the end of each answer, so only the head is read here."""
    events = schemathesis.openapi.from_url(f"{device.url}/openapi.json")["/api/events"]["GET"]

    @settings(max_examples=25, deadline=None, derandomize=True, database=None)
    @given(events.as_strategy(mode))
    def open_stream(case):
        last = (case.headers or {}).get("last-event-id")
        headers = {} if last is None else {"Last-Event-ID": str(last).strip().encode()}
        with device.kiosk.stream(
            "GET", "/api/events", params=case.query, headers=headers
        ) as answer:
            assert answer.status_code in (200, 409, 422)

    open_stream()
