"""The acceptor's news as a queue of steps, so that a polling host sees each one, in order."""

import math
from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from notegate.acceptor.records import Event, Status
from notegate.acceptor.terms import EventKind, Fault, Outcome, Reason, State
from notegate.money import Denomination

QUEUE_LIMIT = 64
"""Steps kept for a host that does not poll. A credit is kept beyond this."""

_HOSTS_REASONS = (
    Reason.HOST_RETURNED,
    Reason.ESCROW_TIMEOUT,
    Reason.HOST_SILENT,
    Reason.DISABLED,
    Reason.VALUE_DISABLED,
)


class Step(Enum):
    POWER_UP = auto()
    INITIALISING = auto()
    CASHBOX_BACK = auto()
    IDLE = auto()
    DISABLED = auto()
    FAULT = auto()
    READING = auto()
    ESCROW = auto()
    HOLDING = auto()
    STACKING = auto()
    CREDIT = auto()
    STACKED = auto()
    REJECTING = auto()
    """The device refuses the note."""
    REJECTED = auto()
    RETURNING = auto()
    """The host saw the note in escrow and did not take it."""
    RETURNED = auto()
    CLEARED = auto()
    """A note from before a restart or a reset went out at the front."""
    REST = auto()
    """Between two notes: idle, disabled or a fault, whichever holds when it is shown."""


@dataclass(frozen=True, slots=True)
class Report:
    step: Step
    denomination: Denomination | None = None
    reason: str | None = None
    """A `Reason` or `Refusal`; for `FAULT`, a `Fault`."""
    recovered: bool = False
    """The note went in before a restart or a reset, so the host may not remember it."""


class Story:
    """What the host has yet to see. Escrow is never queued: it is shown only while it is true."""

    def __init__(self, untold: Collection[Step]) -> None:
        self.queue = deque([Report(Step.POWER_UP)])
        self.status = Status()
        self.note_id: int | None = None
        """The last note that the host was told of from its start."""
        self.offered = False
        """The host has been shown that note in escrow."""
        self.going_back: Report | None = None
        self.last_reason: str | None = None
        self.cleared = False
        """A note from before the restart has gone out at the front."""
        self.credit_id = 0
        """The note of the latest `CREDIT`."""
        self.outcomes: Counter[Outcome] = Counter()
        self._untold = untold
        self._newest_id = 0
        self._first_known = math.inf
        """Notes before this one went in before the last restart or reset."""

    def hear(self, news: Status | Event) -> None:
        if isinstance(news, Status):
            self._hear_status(news)
        elif news.kind in (EventKind.CREDITED, EventKind.RETURNED, EventKind.UNCERTAIN):
            self.outcomes[Outcome(news.kind)] += 1
            self._hear_outcome(news)

    def tell(self, *reports: Report) -> None:
        for report in reports:
            room = len(self.queue) < QUEUE_LIMIT or report.step in (Step.CREDIT, Step.STACKED)
            if room and report.step not in self._untold:
                self.queue.append(report)

    def start_again(self, first: Step) -> None:
        """Forget what a host that has reset the device has forgotten. Money is not forgotten."""
        kept = [report for report in self.queue if report.step is Step.CREDIT]
        self.queue = deque([Report(first)])
        self.note_id, self.offered, self.going_back = None, False, None
        self._first_known = math.inf
        for credit in kept:
            self._tell_credit(credit.denomination, recovered=True)

    def withdraw_credit(self) -> None:
        """Take out a credit that is still queued, and the "stacked" that follows it."""
        steps = [report.step for report in self.queue]
        if Step.CREDIT in steps:
            place = steps.index(Step.CREDIT)
            del self.queue[place]
            if Step.STACKED not in self._untold:
                del self.queue[place]

    def _hear_status(self, status: Status) -> None:
        before, self.status = self.status, status
        if (owed := status.owed) and owed.note_id != self.credit_id:
            self.credit_id = owed.note_id
            self._tell_credit(owed.denomination, recovered=owed.note_id < self._first_known)
        if status.note_id and status.note_id > self._newest_id:
            self._newest_id = status.note_id
            if not status.recovered:
                self.note_id, self.offered, self.going_back = status.note_id, False, None
                self._first_known = min(self._first_known, status.note_id)
                self.tell(Report(Step.READING))
        if status.state is State.RETURNING and status.note_id and status.note_id == self.note_id:
            self.go_back(status.denomination, status.reason)
        for fault in status.faults:
            if fault not in before.faults:
                self.tell(Report(Step.FAULT, reason=fault))
        if Fault.CASHBOX_REMOVED in set(before.faults) - set(status.faults):
            self.tell(Report(Step.CASHBOX_BACK))

    def _hear_outcome(self, event: Event) -> None:
        known = event.note_id == self.note_id
        if event.kind is EventKind.RETURNED and known:
            leaving = self.go_back(event.denomination, event.reason)
            step = Step.RETURNED if leaving.step is Step.RETURNING else Step.REJECTED
            self.tell(Report(step, event.denomination, event.reason), Report(Step.REST))
        elif event.kind is EventKind.RETURNED and (event.note_id or 0) < self._first_known:
            self.cleared = True
            self.tell(Report(Step.CLEARED, event.denomination))
        elif event.kind is EventKind.UNCERTAIN and known:
            # No protocol has a word for this, and the host must not be left waiting for a credit.
            fault = Fault.FRAUD if event.reason == Reason.PULLED_BACK else Fault.STACKER_JAM
            self.tell(Report(Step.FAULT, reason=fault), Report(Step.REST))

    def go_back(self, denomination: Denomination | None, reason: str | None) -> Report:
        """Tell, once, that the note is on its way out."""
        if self.going_back is None:
            step = Step.RETURNING if self.offered and reason in _HOSTS_REASONS else Step.REJECTING
            self.going_back, self.last_reason = Report(step, denomination, reason), reason
            self.tell(self.going_back)
        return self.going_back

    def _tell_credit(self, denomination: Denomination | None, *, recovered: bool) -> None:
        self.last_reason = None
        credit = Report(Step.CREDIT, denomination, recovered=recovered)
        self.tell(credit, Report(Step.STACKED, recovered=recovered), Report(Step.REST))
