"""The web process's end of the link: the acceptor, as the routes see it."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from notegate.acceptor.commands import Command, Disable, Enable, OperatorCommand, Renew, Reply
from notegate.acceptor.database import JournalError
from notegate.acceptor.reader import JournalReader
from notegate.acceptor.records import Status
from notegate.hosts.web import schemas
from notegate.hosts.web.bridge import HTTP, Request, Setup, Unreadable
from notegate.hosts.web.playground import Playground
from notegate.hosts.web.problems import Problem, Refused
from notegate.money import Denomination

T = TypeVar("T")

ANSWER_S = 10.0
COMMAND_GAP_S = 0.005
"""However many a client sends, the loop gets one command at a time, and this much rest."""


class Device:
    """The acceptor's status, commands and journal. Everything here runs on one event loop."""

    def __init__(self, link: Connection) -> None:
        self._link = link
        self.setup: Setup = link.recv()
        self.status: Status = link.recv()[2]
        self.journal = JournalReader(self.setup.state)
        self.identity = self.journal.identity()
        self.seq = self.journal.last_seq()
        """The last event that `status` takes into account, or a later one."""
        self.news = asyncio.Event()
        """Set, and replaced, when `status` or `seq` may have changed."""
        self.streams = 0
        self._tickets = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        # The operator's commands wait for the motor, and the kiosk's must not wait behind them.
        self._kiosks_turn, self._operators_turn = asyncio.Lock(), asyncio.Lock()
        self._rested_at = 0.0
        self._lease_s = Enable().lease_s

    def receive(self) -> None:
        """Take one message from the link. Raises `EOFError` once the acceptor has gone."""
        ticket, answer, self.status = self._link.recv()
        # The status must still get out when the fault that it names is the journal's.
        with suppress(JournalError):
            self.seq = self.journal.last_seq()
        self.news.set()
        self.news = asyncio.Event()
        waiting = self._waiting.pop(ticket, None)
        if waiting is None or waiting.done():
            return
        if isinstance(answer, BaseException):
            waiting.set_exception(answer)
        else:
            waiting.set_result(answer)

    def report(self) -> schemas.Status:
        return schemas.Status.of(self.status, self.identity, self.seq)

    def report_damage(self, error: JournalError) -> None:
        self._link.send((next(self._tickets), Unreadable(str(error))))

    async def require_control(self) -> None:
        if self.setup.controller != HTTP:
            raise Refused(Problem.NOT_IN_CONTROL)

    def known(self, values: Iterable[Denomination]) -> frozenset[Denomination]:
        """The values, once they are found in the pack."""
        found = frozenset(values)
        if not found.issubset(self.setup.denominations):
            raise Refused(Reply.UNKNOWN_VALUE)
        return found

    async def command(self, command: Command) -> None:
        """Have the loop carry out a command, in the order of arrival. Raises `Refused`."""
        operators = isinstance(command, OperatorCommand)
        async with self._operators_turn if operators else self._kiosks_turn:
            await self._carry_out(command)

    async def disable(self, values: frozenset[Denomination]) -> None:
        """Take some values out of a live lease."""
        async with self._kiosks_turn:
            # Renewing first means that the shorter list cannot revive a lease that has run out.
            if await self._ask(Renew()) is Reply.OK and (rest := self.status.enabled - values):
                await self._carry_out(Enable(rest, self._lease_s))
            else:
                await self._carry_out(Disable())

    async def play(self, action: Callable[[Playground], T]) -> T:
        """Call the playground, in the acceptor's process. `action` must pickle."""
        answer: T = await self._ask(action)
        return answer

    async def _carry_out(self, command: Command) -> None:
        await asyncio.sleep(self._rested_at - time.monotonic())
        reply = await self._ask(command)
        self._rested_at = time.monotonic() + COMMAND_GAP_S
        if reply is not Reply.OK:
            raise Refused(reply)
        if isinstance(command, Enable):
            self._lease_s = command.lease_s

    async def _ask(self, request: Request) -> Any:
        ticket = next(self._tickets)
        answer = self._waiting[ticket] = asyncio.get_running_loop().create_future()
        self._link.send((ticket, request))
        try:
            return await asyncio.wait_for(answer, ANSWER_S)
        except TimeoutError:
            raise Refused(Reply.BUSY) from None
