"""Clients that send too much, too slowly or too often, and a server that stops."""

import asyncio
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest
import uvicorn

from notegate.acceptor.port import Port
from notegate.acceptor.records import Status
from notegate.acceptor.terms import State
from notegate.config.web import Web
from notegate.errors import NotegateError
from notegate.hosts.web import connections, serve_web
from notegate.hosts.web.app import BODY_LIMIT
from notegate.hosts.web.streams import STREAM_LIMIT
from tests.firmware.hosts.web.client import PATIENCE_S, client, eventually, follow, ok, refusal


def connect(desk):
    return socket.create_connection(("127.0.0.1", desk.kiosk.base_url.port), PATIENCE_S)


def web_process(desk):
    """The child of this test run that has the desk's journal open."""
    ok(desk.kiosk.get("/api/status"))
    for children in Path("/proc/self/task").glob("*/children"):
        for child in children.read_text().split():
            if any(fd.resolve() == desk.journal.path for fd in Path(f"/proc/{child}/fd").iterdir()):
                return int(child)
    raise AssertionError("no web process")


def test_a_body_over_the_limit_is_refused(desk):
    body, json = b"{}".ljust(BODY_LIMIT), {"Content-Type": "application/json"}
    for content in (body + b" ", iter([body, b" "])):
        assert desk.kiosk.post("/api/enable", content=content, headers=json).status_code == 413
    assert desk.commands == []
    ok(desk.kiosk.post("/api/enable", content=body, headers=json))


def test_endless_headers_are_refused(desk):
    with connect(desk) as line:
        line.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * connections.HEADER_LIMIT)
        assert line.recv(100).startswith(b"HTTP/1.1 400")


def test_idle_connections_cannot_lock_the_kiosk_out(desk):
    with ExitStack() as stack:
        stream = stack.enter_context(follow(desk.kiosk))
        idle = [stack.enter_context(connect(desk)) for _ in range(connections.CONNECTION_LIMIT)]
        newcomer = stack.enter_context(client(desk.site.url, desk.site.tokens.kiosk))
        ok(newcomer.post("/api/renew"))
        idle[0].settimeout(connections.PATIENCE_S / 2)
        assert idle[0].recv(1) == b""
        note = desk.note()
        stream.until(kind="credited", note_id=note)


def test_streams_are_limited_and_a_closed_one_frees_its_place(desk):
    def open_streams(count):
        return f"notegate_event_streams {count}.0" in desk.kiosk.get("/metrics").text

    eventually(lambda: open_streams(0))
    with ExitStack() as stack:
        streams = [stack.enter_context(follow(desk.operator)) for _ in range(STREAM_LIMIT)]
        assert open_streams(len(streams))
        assert refusal(desk.kiosk.get("/api/events")) == (429, "too_many_streams")
    eventually(lambda: open_streams(0))


def test_a_flood_of_commands_reaches_the_loop_one_at_a_time(own_desk):
    woken, batches = threading.Semaphore(0), []
    own_desk.port._wake = woken.release
    with ThreadPoolExecutor(20) as pool:
        answers = [pool.submit(own_desk.kiosk.post, "/api/renew") for _ in range(20)]
        for _ in answers:
            assert woken.acquire(timeout=PATIENCE_S)
            ok(own_desk.operator.get("/api/status"))
            batches.append(own_desk.port.take_commands())
            for _, reply in batches[-1]:
                reply.set_result(own_desk.reply)
    assert [len(batch) for batch in batches] == [1] * 20
    assert [answer.result().status_code for answer in answers] == [200] * 20


def test_a_frozen_server_does_not_hold_the_loop_and_a_dead_one_is_replaced(own_desk):
    pid = web_process(own_desk)
    os.kill(pid, signal.SIGSTOP)
    for note_id in range(100_000):
        own_desk.port.publish(Status(State.READING, note_id=note_id))
    os.kill(pid, signal.SIGKILL)
    with client(own_desk.site.url, own_desk.site.tokens.kiosk) as again:
        assert ok(again.get("/api/status"))["note_id"] == 99_999


def test_a_port_in_use_is_one_line(desk, tmp_path):
    taken, port = Web(port=desk.kiosk.base_url.port), Port(tmp_path, (), lambda: None)
    with (
        pytest.raises(NotegateError, match=rf"port {taken.port}: Address already in use"),
        serve_web(port, taken, controls=True),
    ):
        pass


@pytest.fixture
def impatient(monkeypatch):
    """A server that streams for ever, and tells when a client has gone."""
    monkeypatch.setattr(connections, "PATIENCE_S", 0.2)
    gone = threading.Event()

    async def app(scope, receive, send):
        while (await receive()).get("more_body"):
            pass
        left = asyncio.ensure_future(receive())
        await send({"type": "http.response.start", "status": 200})
        chunk = bytes(int(scope["path"][1:]))
        while not left.done():
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await asyncio.sleep(0.01)
        gone.set()

    config = uvicorn.Config(
        app, http=connections.LimitedConnection, lifespan="off", log_config=None
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield listener.getsockname(), gone
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize(
    "sent",
    [b"", b"GET /1 HTTP/1.1\r\nHo", b"POST /1 HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{"],
)
def test_a_request_that_stalls_is_dropped(impatient, sent):
    with socket.create_connection(impatient[0], PATIENCE_S) as line, suppress(ConnectionResetError):
        line.sendall(sent)
        assert line.recv(1) == b""


def test_a_reader_that_stalls_is_dropped_and_one_that_reads_is_not(impatient):
    address, gone = impatient
    with httpx.stream("GET", "http://{}:{}/1".format(*address)) as response:
        chunks = response.iter_bytes(1)
        assert len([next(chunks) for _ in range(50)]) == 50
        assert not gone.is_set()
        with socket.create_connection(address) as line:
            line.sendall(b"GET /1000000 HTTP/1.1\r\nHost: x\r\n\r\n")
            assert gone.wait(PATIENCE_S)
