"""The one way in and out for hosts. Any thread may use it, and no call waits for the loop."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from notegate.acceptor.commands import Command, HostCommand, OperatorCommand, Reply
from notegate.acceptor.reader import JournalReader
from notegate.acceptor.records import Event, Status
from notegate.errors import NotegateError
from notegate.money import Denomination

log = logging.getLogger(__name__)

QUEUE_LIMIT = 64
"""Commands that may wait for the loop. More are answered `BUSY`."""

Listener = Callable[[Status | Event], None]
Control = Callable[[HostCommand], Future[Reply]]


class Port:
    """Commands go in, in order. Status changes and events come out, in order."""

    def __init__(
        self, state: Path, denominations: Sequence[Denomination], wake: Callable[[], None]
    ) -> None:
        self.state = state
        self.denominations = tuple(denominations)
        self.status = Status()
        self.controller: str | None = None
        self.acknowledges = False
        self.damage = ""
        """What could not be read from the journal. It faults the device until a restart."""
        self._wake = wake
        self._lock = threading.Lock()
        self._queue: deque[tuple[Command, Future[Reply]]] = deque()
        self._listeners: tuple[Listener, ...] = ()
        self._closed = False

    def take_control(self, name: str, *, acknowledges: bool = False) -> Control:
        """Become the one controlling host, before the loop runs.

        A host that `acknowledges` cannot replay events. Each credit is then owed to it, and no
        note is taken until it has recorded the delivery.
        """
        with self._lock:
            if self.controller is not None:
                raise NotegateError(f"{name} cannot control the device: {self.controller} does")
            self.controller, self.acknowledges = name, acknowledges
        return self._submit

    def operate(self, command: OperatorCommand) -> Future[Reply]:
        """Act as the operator, whoever controls the device."""
        return self._submit(command)

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Hear every new status and event until the returned function is called.

        The listener runs on the loop's thread, so it must only queue or wake. An event is on disk
        before it is heard, and comes before the status that follows from it.
        """

        def unsubscribe() -> None:
            with self._lock:
                self._listeners = tuple(one for one in self._listeners if one is not listener)

        with self._lock:
            self._listeners += (listener,)
        return unsubscribe

    def read(self) -> JournalReader:
        """A connection of the caller's own, for a ``with`` block. It never delays the loop."""
        return JournalReader(self.state)

    def report_damage(self, cause: str) -> None:
        """Stop the device: a host that cannot read past this would hear of no later credit."""
        self.damage = self.damage or cause
        self._wake()

    def _submit(self, command: Command) -> Future[Reply]:
        reply: Future[Reply] = Future()
        # A queued command is carried out even if its sender stops waiting.
        reply.set_running_or_notify_cancel()
        with self._lock:
            if self._closed or len(self._queue) >= QUEUE_LIMIT:
                reply.set_result(Reply.STOPPED if self._closed else Reply.BUSY)
                return reply
            self._queue.append((command, reply))
        self._wake()
        return reply

    # The rest is the loop's side.

    def take_commands(self) -> list[tuple[Command, Future[Reply]]]:
        with self._lock:
            commands = list(self._queue)
            self._queue.clear()
        return commands

    def publish(self, news: Status | Event) -> None:
        if isinstance(news, Status):
            self.status = news
        for listener in self._listeners:
            try:
                listener(news)
            except Exception:
                log.exception("a host failed to take the news")

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for _, reply in self.take_commands():
            reply.set_result(Reply.STOPPED)
