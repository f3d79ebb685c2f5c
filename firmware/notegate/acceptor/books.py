"""The loop's use of the journal: nothing is told before it is on disk, and nothing is dropped."""

import logging
import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from notegate.acceptor.database import JournalError
from notegate.acceptor.high_water import HighWater
from notegate.acceptor.journal import Journal
from notegate.acceptor.port import Port
from notegate.acceptor.records import Credit
from notegate.acceptor.terms import Delivery, EventKind, Fault

log = logging.getLogger(__name__)

T = TypeVar("T")
RETRY_S = 1.0
LATCHING = (Fault.FRAUD, Fault.EXIT_BEAM)
_BACKLOG_LIMIT = 100
"""Beyond this many waiting writes, faults that come and go are only logged."""


class Books:
    """The journal, the faults, and the writes that wait for a failed disk to recover."""

    def __init__(self, journal: Journal, port: Port, before_write: Callable[[], None]) -> None:
        self.journal = journal
        self.faults: dict[Fault, str] = {}
        """What is wrong now, each with a detail."""
        self._port, self._before_write = port, before_write
        self._backlog: deque[Callable[[], object]] = deque()
        self._high_water = HighWater(journal)
        self._told = journal.last_seq()
        self._version = journal.version()
        self._tend_at = -math.inf
        self._stale = True
        self.standing = journal.standing()
        self._last_earlier_id = journal.last_note_id()

    @property
    def owed(self) -> Credit | None:
        owed = self.standing.owed
        return owed and replace(owed, recovered=owed.note_id <= self._last_earlier_id)

    def open(self) -> None:
        """Flag a credit that was on its way at the restart, or that no host will now ask for."""
        values = ", ".join(map(str, self._port.denominations))
        self.eventually(partial(self.journal.announce, EventKind.STARTED, detail=values))
        owed = self.standing.owed
        if owed and (owed.delivery is Delivery.SENDING or not self._port.acknowledges):
            self.standing = replace(self.standing, owed=None)
            self.eventually(partial(self.journal.deliver, owed.note_id, Delivery.UNKNOWN))

    def attempt(self, write: Callable[[], T]) -> tuple[T] | None:
        """Write now, and give the result; or give None, and fault."""
        if self._backlog:
            return None
        self._before_write()
        self._stale = True
        try:
            result = write()
            self._high_water.advance()
            return (result,)
        except JournalError as error:
            self._fail(error)
            return None

    def eventually(self, write: Callable[[], object]) -> None:
        """Write now, or keep trying. No note is taken meanwhile."""
        if self.attempt(write) is None:
            self._backlog.append(write)

    def set_fault(self, fault: Fault, present: bool, detail: str = "") -> None:
        if present == (fault in self.faults):
            return
        if present:
            log.error("fault: %s%s. %s", fault, detail and f" ({detail})", fault.explanation)
            self.faults[fault] = detail
        else:
            log.info("fault cleared: %s", fault)
            del self.faults[fault]
        kind = EventKind.FAULT if present else EventKind.FAULT_CLEARED
        if len(self._backlog) < _BACKLOG_LIMIT:
            self.eventually(partial(self.journal.announce, kind, fault, detail))

    def tend(self, now: float) -> None:
        """Retry failed writes, notice an operator's, and publish the events that are on disk."""
        if damage := self._port.damage:
            self.set_fault(Fault.JOURNAL, True, damage)
        try:
            if now >= self._tend_at:
                self._tend_at = now + RETRY_S
                self.flush()
                version = self.journal.version()
                self._stale |= version != self._version
                self._version = version
            while self._stale and not self._backlog:
                self._stale = False
                self.standing = self.journal.standing()
                for fault in LATCHING:
                    self.set_fault(fault, fault in self.standing.latched)
                while events := self.journal.events(self._told):
                    self._told = events[-1].seq
                    for event in events:
                        self._port.publish(event)
        except JournalError as error:
            self._fail(error)

    def flush(self) -> None:
        """Make the writes that have been waiting. Raises `JournalError`."""
        while self._backlog:
            self._before_write()
            self._backlog[0]()
            self._backlog.popleft()
        self._high_water.advance()
        if not self._port.damage:
            self.set_fault(Fault.JOURNAL, False)

    def _fail(self, error: JournalError) -> None:
        self._stale = True
        if Fault.JOURNAL not in self.faults:
            log.error("fault: %s (%s). %s", Fault.JOURNAL, error, Fault.JOURNAL.explanation)
            self.faults[Fault.JOURNAL] = str(error)
            # Recording the fault is also the test of whether it is over.
            record = partial(self.journal.announce, EventKind.FAULT, Fault.JOURNAL, str(error))
            self._backlog.append(record)
