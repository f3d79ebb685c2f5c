"""The acceptor's end of the link to the web process.

The web process sends ``(ticket, request)``. It gets ``(ticket, answer, status)`` for each request,
and ``(None, None, status)`` whenever there is news. It reads the journal by itself.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from notegate.acceptor.commands import Command, OperatorCommand
from notegate.acceptor.port import Control, Port
from notegate.config.web import Web
from notegate.hosts.web.playground import Layout, Playground
from notegate.hosts.web.tokens import Tokens
from notegate.money import Denomination

HTTP = "http"
"""The API's name as the controlling host."""


@dataclass(frozen=True)
class Unreadable:
    """The web process could not read the journal's events."""

    cause: str


Request = Command | Unreadable | Callable[[Playground], object]


@dataclass(frozen=True)
class Setup:
    """The first message to the web process. The second brings the status."""

    settings: Web
    tokens: Tokens
    state: Path
    denominations: tuple[Denomination, ...]
    controller: str | None
    layout: Layout | None


class Bridge:
    """Serves one web process. On the loop's thread it only queues, and its queue is bounded."""

    def __init__(
        self, link: Connection, port: Port, control: Control | None, playground: Playground | None
    ) -> None:
        self._link, self._port, self._control, self._playground = link, port, control, playground
        self._outbox: SimpleQueue[tuple[int | None, object] | None] = SimpleQueue()
        self._news_queued = False
        self._hands = ThreadPoolExecutor(1, "playground")

    def run(self, setup: Setup) -> None:
        """Carry requests and answers until the other end closes."""
        sender = threading.Thread(target=self._send_all, args=(setup,), name="web-out", daemon=True)
        sender.start()
        unsubscribe = self._port.subscribe(self._hear)
        self._hear(None)
        try:
            with suppress(EOFError, OSError):
                while True:
                    ticket, request = self._link.recv()
                    self._start(request).add_done_callback(partial(self._answer, ticket))
        finally:
            unsubscribe()
            self._hands.shutdown()
            self._outbox.put(None)
            sender.join()

    def _start(self, request: Request) -> Future[Any]:
        if isinstance(request, OperatorCommand):
            return self._port.operate(request)
        if isinstance(request, Unreadable):
            return self._hands.submit(self._port.report_damage, request.cause)
        if callable(request):
            assert self._playground is not None
            return self._hands.submit(request, self._playground)
        assert self._control is not None
        return self._control(request)

    def _answer(self, ticket: int, done: Future[Any]) -> None:
        self._outbox.put((ticket, done.exception() or done.result()))

    def _hear(self, _news: object) -> None:
        if not self._news_queued:
            self._news_queued = True
            self._outbox.put((None, None))

    def _send_all(self, setup: Setup) -> None:
        with suppress(OSError):
            self._link.send(setup)
            while message := self._outbox.get():
                if message[0] is None:
                    self._news_queued = False
                self._link.send((*message, self._port.status))
