"""Tokens, origins and host names."""

import pytest

from notegate.config.web import Web
from notegate.errors import NotegateError
from notegate.hosts.web.tokens import load_tokens
from tests.firmware.hosts.web.client import client, follow, ok, refusal
from tests.firmware.hosts.web.desk import open_desk

KIOSK_ROUTES = ["enable", "renew", "disable", "notes/1/stack", "notes/1/return", "notes/1/hold"]


def test_every_route_needs_a_token(desk):
    with client(desk.site.url, "wrong") as stranger:
        paths = ok(stranger.get("/openapi.json"))["paths"]
        assert len(paths) > 15
        token = desk.site.tokens.kiosk
        for path, methods in [*paths.items(), ("/api/nothing", ["get"])]:
            for offered in ("Bearer", f"Basic {token}", f"Bearer {token[:-1]}", b"Bearer \xe9"):
                response = stranger.request(
                    *methods,
                    path.replace("{note_id}", "1"),
                    params={"token": token},
                    headers={"Authorization": offered},
                )
                assert refusal(response) == (401, "no_token"), path
                assert response.headers["www-authenticate"] == "Bearer"
    assert desk.commands == []


def test_each_token_does_only_its_own_work(desk):
    for route in KIOSK_ROUTES:
        assert refusal(desk.operator.post(f"/api/{route}")) == (403, "kiosk_only")
    resolved = desk.kiosk.post("/api/notes/1/resolve", json={"resolution": "in_cashbox"})
    assert refusal(resolved) == (403, "operator_only")
    assert refusal(desk.kiosk.post("/api/collect")) == (403, "operator_only")
    assert desk.commands == []


def test_a_real_device_has_no_simulator_routes(desk):
    assert refusal(desk.operator.get("/api/simulator/kiosk-token")) == (404, "not_found")
    assert ok(desk.operator.get("/api/device"))["simulated"] is False


def test_under_another_host_the_api_watches_and_operates(tmp_path):
    with open_desk(tmp_path, controller="ssp") as desk:
        for route in KIOSK_ROUTES:
            assert refusal(desk.kiosk.post(f"/api/{route}")) == (409, "not_in_control")
        assert desk.commands == []
        assert ok(desk.operator.get("/api/device"))["controller"] == "ssp"
        with follow(desk.operator) as stream:
            stream.until(kind="status")
            note = desk.note()
            assert stream.until(kind="credited")["note_id"] == note
        ok(desk.operator.post("/api/collect", json={"period": 1}))
        assert len(ok(desk.operator.get("/api/collections"))) == 1


@pytest.mark.parametrize(
    "origin", ["http://other.example", "null", "http://kiosk.example", "http://127.0.0.1:1", ""]
)
def test_an_unlisted_page_can_do_nothing_even_with_the_token(desk, origin):
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    for method, path in [("POST", "/api/enable"), ("OPTIONS", "/api/enable"), ("GET", "/")]:
        response = desk.kiosk.request(method, path, headers=asking)
        assert refusal(response) == (403, "unknown_origin")
        assert "access-control-allow-origin" not in response.headers
    assert desk.commands == []


def test_a_listed_page_and_the_devices_own_may_call(desk):
    origin = {"Origin": "https://kiosk.example"}
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    with client(desk.site.url, "none") as browser:
        preflight = browser.options("/api/enable", headers=origin | asking)
        refused = browser.post("/api/enable", headers=origin)
    answered = desk.kiosk.post("/api/enable", headers=origin)
    for response, status in [(preflight, 200), (refused, 401), (answered, 200)]:
        assert response.status_code == status
        assert response.headers["access-control-allow-origin"] == "https://kiosk.example"
    ok(desk.kiosk.post("/api/enable", headers={"Origin": desk.site.url}))


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8420", 200),
        ("[::1]:8420", 200),
        ("192.0.2.7", 200),
        ("NOTEGATE.local.:80", 200),
        ("rebound.example", 403),
        ("localhost.rebound.example", 403),
        ("127.0.0.1.rebound.example:8420", 403),
        ("", 403),
    ],
)
def test_the_host_header_must_name_the_device(desk, host, status):
    headers = {"Host": host, "Origin": f"http://{host.lower()}"}
    assert desk.kiosk.get("/api/status", headers=headers).status_code == status


def test_the_page_cannot_be_framed_or_load_from_elsewhere(desk):
    policy = desk.kiosk.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


def test_tokens_are_made_once_and_private(tmp_path):
    tokens = load_tokens(tmp_path)
    assert load_tokens(tmp_path) == tokens
    assert (tmp_path / "token").read_text() == tokens.kiosk
    assert (tmp_path / "operator-token").read_text() == tokens.operator
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600, 0o600]
    assert tokens.kiosk not in repr(tokens)


def test_a_token_saved_by_an_editor_is_read(tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + b"a" * 32 + b"\r\n")
    assert load_tokens(tmp_path).kiosk == "a" * 32


@pytest.mark.parametrize("text", ["", "short", "two lines of\ntext in the file", "é" * 30])
def test_a_weak_token_stops_the_start(tmp_path, text):
    (tmp_path / "token").write_text(text)
    with pytest.raises(NotegateError, match="token: a token is one line"):
        load_tokens(tmp_path)


def test_the_kiosk_cannot_share_the_operators_token(tmp_path):
    (tmp_path / "token").write_text(load_tokens(tmp_path).operator)
    with pytest.raises(NotegateError, match="the same as the kiosk's"):
        load_tokens(tmp_path)


@pytest.mark.parametrize(
    "settings",
    [
        {"listen": "everywhere"},
        {"origins": ("*",)},
        {"origins": ("null",)},
        {"origins": ("localhost:3000",)},
        {"origins": ("http://kiosk.example/pay",)},
        {"names": ("http://notegate.local",)},
    ],
)
def test_settings_that_could_never_match_are_refused(settings):
    with pytest.raises(ValueError, match=r"such as|IP address"):
        Web(**settings)


def test_the_default_is_loopback(desk):
    assert desk.site.url.startswith("http://127.0.0.1:")
    assert Web().listen == "127.0.0.1"
