"""All that the three protocols share above their bytes: what to report, consent and silence."""

import logging
import math
from collections.abc import Collection
from concurrent.futures import Future

from notegate.acceptor.commands import Disable, Enable, Hold, Renew, Reply, Return, Stack
from notegate.acceptor.port import Control
from notegate.acceptor.records import Event, Status
from notegate.acceptor.terms import Delivery, EventKind, Hindrance, Reason, State
from notegate.hosts.serial.delivery import Courier
from notegate.hosts.serial.story import Report, Step, Story
from notegate.money import Denomination

log = logging.getLogger(__name__)


class Teller:
    """One host's view of the acceptor. It does no I/O, and nothing in it waits for the loop."""

    def __init__(self, control: Control, timeout_s: float, untold: Collection[Step]) -> None:
        self.story = Story(untold)
        self.wanted: frozenset[Denomination] = frozenset()
        """The values that the host has asked for."""
        self.heard_at = -math.inf
        self.silent = True
        self.takes_credit = True
        """False while the host could not yet put a value on a credit."""
        self._control, self._timeout_s = control, timeout_s
        self._asked = self.wanted
        self._lease: Future[Reply] | None = None
        self._renew = False
        self._courier: Courier | None = None
        self._shown: Report | None = None
        self._decision: Step | None = None

    # The acceptor's side, and time.

    def hear(self, news: Status | Event) -> None:
        if isinstance(news, Event) and news.kind is EventKind.DELIVERY_UNKNOWN:
            self._withdraw_credit(news.note_id)
        note_id = self.story.note_id
        self.story.hear(news)
        if self.story.note_id != note_id:
            self._decision = None
        if self.story.credit_id != (self._courier.note_id if self._courier else 0):
            self._courier = Courier(self.story.credit_id, self._control)

    def _withdraw_credit(self, note_id: int | None) -> None:
        """The journal has flagged this credit, so the host is shown it no more."""
        if note_id != self.story.credit_id:
            return
        self._courier = None  # Whatever step it was recording is now too late.
        if self._shown and self._shown.step is Step.CREDIT:
            self._shown = None
        self.story.withdraw_credit()

    def heard(self, now: float) -> None:
        """The host has sent a sound frame."""
        self.heard_at, self.silent, self._renew = now, False, True

    def falls_silent(self, now: float) -> bool:
        """True once for each silence. The lease runs out by itself and returns the note."""
        if self.silent or now - self.heard_at < self._timeout_s:
            return False
        log.warning("the host has been silent for %g s: disabled", self._timeout_s)
        self.silent, self.wanted, self._asked = True, frozenset(), frozenset()
        self.lose_host()
        return True

    def tend(self, now: float) -> None:
        """Pass on to the loop what has gathered. Call this after replying, not before."""
        if self.silent and self.story.status.enabled:
            return  # Any command would renew the lease.
        if self._renew:
            self._renew = False
            self._keep_lease()
        if self._courier:
            if self.head.step is Step.CREDIT and self.takes_credit and not self.silent:
                self._courier.reach(Delivery.SENDING)
            self._courier.tend(now)

    def want(self, values: frozenset[Denomination]) -> None:
        self.wanted = values
        if values != self._asked:
            self._ask()

    def _ask(self) -> None:
        self._asked = values = self.wanted
        self._lease = self._control(Enable(values, self._timeout_s) if values else Disable())

    def _keep_lease(self) -> None:
        if self._lease and not self._lease.done():
            return
        if self.story.status.enabled != self.wanted:
            self._ask()
        elif self.wanted:
            self._lease = self._control(Renew())

    # What the host is shown.

    @property
    def head(self) -> Report:
        """The next step, be it ready to show or not."""
        return self.story.queue[0] if self.story.queue else self._standing()

    def peek(self) -> Report:
        head = self.head
        if head.step is Step.CREDIT and not self._may_send_credit():
            return self.resting() if head.recovered else Report(Step.STACKING)
        return self.resting() if head.step is Step.REST else head

    def show(self) -> Report:
        """The answer to a poll. It stays the answer until `seen`."""
        report, queue = self.peek(), self.story.queue
        waiting = report.step is not Step.CREDIT and self.head.step is Step.CREDIT
        self._shown = queue[0] if queue and not waiting else None
        if report.step is Step.ESCROW:
            self.story.offered = True
        if report.step is Step.CREDIT and self._courier:
            self._courier.unanswered += 1
        return report

    def seen(self, delivery: Delivery = Delivery.DELIVERED) -> None:
        """The host has proved that it got the last thing shown."""
        shown, self._shown = self._shown, None
        if shown is None:
            return
        self.story.queue.popleft()
        if shown.step is Step.CREDIT and self._courier:
            self._courier.reach(delivery)

    def missed(self) -> None:
        """The host has said that the last thing shown arrived damaged."""
        if self._shown and self._shown.step is Step.CREDIT and self._courier:
            self._courier.unanswered -= 1
        self._shown = None

    def lose_host(self) -> None:
        """The host may be a new one. A credit that the old one may have counted is flagged."""
        self._shown = None
        if self.head.step is Step.CREDIT and self._courier and self._courier.unanswered:
            self.flag_credit()

    def flag_credit(self) -> None:
        """Leave the credit at the head of the queue to the operator, and never show it again."""
        log.warning("note %d: the host did not acknowledge its credit", self.story.credit_id)
        self._shown = self.head
        self.seen(Delivery.UNKNOWN)

    def reset(self, first: Step) -> None:
        self.lose_host()
        self.want(frozenset())
        self.story.start_again(first)
        self._decision = None

    def resting(self) -> Report:
        status = self.story.status
        if status.faults:
            return Report(Step.FAULT, reason=status.faults[0])
        ready = self.wanted and status.hindrance is not Hindrance.NOT_SET_UP
        return Report(Step.IDLE if ready else Step.DISABLED)

    def left_in_path(self) -> State | None:
        """Which way a note from before the restart goes or went, if there was one."""
        status, steps = self.story.status, [report.step for report in self.story.queue]
        if Step.CREDIT in steps or status.state is State.STACKING:
            return State.STACKING
        return State.RETURNING if self.story.cleared or status.note_id else None

    def _may_send_credit(self) -> bool:
        return self.takes_credit and self._courier is not None and self._courier.may_send

    def _standing(self) -> Report:
        story, status = self.story, self.story.status
        if status.note_id is None or status.note_id != story.note_id:
            return self.resting()
        if story.going_back:
            return self.resting() if status.faults else story.going_back
        if status.state in (State.ESCROW, State.STACKING):
            if self._decision is None and status.denomination not in self.wanted:
                return Report(Step.READING)  # The loop is about to send it back.
            return Report(self._decision or Step.ESCROW, status.denomination)
        return self.resting() if status.faults else Report(Step.READING)

    # The host's decisions. Each is refused unless the host has been shown this very note.

    @property
    def in_escrow(self) -> bool:
        return self.story.offered and self._standing().step in (Step.ESCROW, Step.HOLDING)

    def stack(self) -> bool:
        note_id = self.story.note_id
        if note_id and self.in_escrow and self.story.status.denomination in self.wanted:
            self._decision = Step.STACKING
            self._control(Stack(note_id))
            self.story.tell(Report(Step.STACKING))
        return self._repeats(Step.STACKING) and self.story.going_back is None

    def give_back(self) -> bool:
        if self.story.note_id and self.in_escrow:
            self._decision = Step.RETURNING
            self._control(Return(self.story.note_id))
            self.story.go_back(self.story.status.denomination, Reason.HOST_RETURNED)
        return self._repeats(Step.RETURNING)

    def hold(self) -> bool:
        if not (self.story.note_id and self.in_escrow):
            return False
        self._decision = Step.HOLDING
        self._control(Hold(self.story.note_id))
        return True

    def _repeats(self, decision: Step) -> bool:
        """A host that lost the answer asks again, and gets it until it has seen the note end."""
        current = bool(self.story.queue) or self.story.status.note_id == self.story.note_id
        return self._decision is decision and current
