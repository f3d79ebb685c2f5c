"""Getting one credit to a host at most once, over a line that has no transaction numbers."""

from concurrent.futures import Future

from notegate.acceptor.commands import Deliver, Reply
from notegate.acceptor.port import Control
from notegate.acceptor.terms import Delivery

RETRY_S = 0.5


class Courier:
    """The journal's side of one credit. It never waits for the disk."""

    def __init__(self, note_id: int, control: Control) -> None:
        self.note_id = note_id
        self.unanswered = 0
        """Replies that carried the credit and that the host has not called damaged."""
        self._control = control
        self._step = Delivery.OWED
        self._answer: Future[Reply] | None = None
        self._retry_at = 0.0

    @property
    def may_send(self) -> bool:
        """Whether a restart would now flag the credit, and so could not send it a second time."""
        return self._step is Delivery.SENDING and self._recorded

    @property
    def ended(self) -> bool:
        return self._step in (Delivery.DELIVERED, Delivery.UNKNOWN)

    def reach(self, step: Delivery) -> None:
        if step is not self._step and not self.ended:
            self._step, self._answer = step, None

    def tend(self, now: float) -> None:
        """Have the step recorded, however many tries that takes."""
        if self._step is Delivery.OWED or self._recorded:
            return
        if self._answer is None or (self._answer.done() and now >= self._retry_at):
            self._answer = self._control(Deliver(self.note_id, self._step))
            self._retry_at = now + RETRY_S

    @property
    def _recorded(self) -> bool:
        answer = self._answer
        return answer is not None and answer.done() and answer.result() is Reply.OK
