"""Answering the hosts' and the operator's commands."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from notegate.acceptor import commands
from notegate.acceptor.books import Books
from notegate.acceptor.commands import Command, Reply
from notegate.acceptor.custody import Custody
from notegate.acceptor.database import JournalError
from notegate.acceptor.handling import UNDECIDED, Handling
from notegate.acceptor.port import QUEUE_LIMIT, Port
from notegate.acceptor.pulses import PulseTrain
from notegate.acceptor.terms import Delivery, Hindrance, Outcome, Reason, State

NoteCommand = commands.Stack | commands.Return | commands.Hold


class Requests:
    def __init__(
        self, port: Port, handling: Handling, custody: Custody, books: Books, *, set_up: bool
    ) -> None:
        self._port, self._handling, self._custody, self._books = port, handling, custody, books
        self._set_up = set_up
        self.pulses: PulseTrain | None = None
        self._pulses_reply: Future[Reply] = Future()
        self._unsent: int | None = None
        """A note whose `SENDING` seemed to fail. It may be on disk, but no pulse has left."""
        self._chores: deque[tuple[commands.OperatorCommand, Future[Reply]]] = deque()
        self._answers: list[tuple[Future[Reply], Reply]] = []

    def take(self, now: float, *, working: bool) -> None:
        """Carry out what has been asked.

        Writing stops the motor and the lamps, and would stretch a pulse, so the operator waits
        while any is `working`.
        """
        self._handling.review()
        for command, future in self._port.take_commands():
            reply = self._carry_out(command, future, now)
            if reply is not None:
                self._answers.append((future, reply))
            self._handling.review()
        if self._chores and not working:
            chore, future = self._chores.popleft()
            self._answers.append((future, self._write(partial(self._operate, chore))))
        if self.pulses and not self._books.owed:  # Fraud has flagged the credit.
            self.pulses = None
            self._answers.append((self._pulses_reply, Reply.TOO_LATE))
        if self.pulses and self.pulses.finished(now):
            note_id, self.pulses = self.pulses.command.note_id, None
            deliver = partial(self._books.journal.deliver, note_id, Delivery.DELIVERED)
            self._books.eventually(deliver)
            self._answers.append((self._pulses_reply, Reply.OK))

    @property
    def waiting(self) -> bool:
        return bool(self._chores)

    def answer(self) -> None:
        """Give the replies, once the status that follows from them is out."""
        answers, self._answers = self._answers, []
        for future, reply in answers:
            future.set_result(reply)

    def close(self) -> None:
        self._answers += [(future, Reply.STOPPED) for _, future in self._chores]
        if self.pulses:
            self._answers.append((self._pulses_reply, Reply.STOPPED))
        self._chores.clear()
        self.pulses = None
        self.answer()

    def _carry_out(self, command: Command, future: Future[Reply], now: float) -> Reply | None:
        """The reply, or None if it comes later."""
        lease = self._handling.lease
        if isinstance(command, commands.OperatorCommand):
            if len(self._chores) >= QUEUE_LIMIT:
                return Reply.BUSY
            self._chores.append((command, future))
            return None
        lease.renew(now)
        match command:
            case commands.Enable():
                return self._enable(command, now)
            case commands.Renew():
                return Reply.OK if lease.values else Reply.NO_LEASE
            case commands.Disable():
                lease.end(Hindrance.HOST_DISABLED)
                return Reply.OK
            case commands.Deliver(note_id, step):
                return self._write(partial(self._books.journal.deliver, note_id, step))
            case commands.Pulses():
                return self._start_pulses(command, future, now)
            case _:
                return self._decide(command)

    def _enable(self, command: commands.Enable, now: float) -> Reply:
        known = frozenset(self._port.denominations)
        values = known if command.values is None else command.values
        if not self._set_up:
            return Reply.NOT_SET_UP
        if not 0 < command.lease_s <= commands.LONGEST_LEASE_S:
            return Reply.OUT_OF_RANGE
        if not values <= known:
            return Reply.UNKNOWN_VALUE
        self._handling.lease.grant(values, command.lease_s, now)
        return Reply.OK

    def _decide(self, command: NoteCommand) -> Reply:
        note = next((note for note in self._custody.notes if note.id == command.note_id), None)
        if note is None:
            return self._recall(command)
        state = self._handling.state
        undecided = state in UNDECIDED and not note.reason and not note.consented
        if isinstance(command, commands.Return):
            if undecided:
                note.refuse(Reason.HOST_RETURNED)
            return Reply.OK if note.reason else Reply.TOO_LATE
        if not undecided:
            repeated = isinstance(command, commands.Stack) and not note.reason
            return Reply.OK if repeated else Reply.TOO_LATE
        if state is not State.ESCROW:
            return Reply.TOO_EARLY
        if isinstance(command, commands.Stack):
            note.consented = True
        else:
            self._handling.hold()
        return Reply.OK

    def _recall(self, command: NoteCommand) -> Reply:
        """A command for a finished note is fine if that is what became of it."""
        try:
            record = self._books.journal.note(command.note_id)
        except JournalError:
            return Reply.JOURNAL_FAILED
        if record is None:
            return Reply.UNKNOWN_NOTE
        done = {(commands.Stack, Outcome.CREDITED), (commands.Return, Outcome.RETURNED)}
        return Reply.OK if (type(command), record.outcome) in done else Reply.TOO_LATE

    def _start_pulses(
        self, command: commands.Pulses, future: Future[Reply], now: float
    ) -> Reply | None:
        times_fit = all(0 < s <= commands.LONGEST_PULSE_S for s in (command.on_s, command.off_s))
        if command.count < 1 or not times_fit:
            return Reply.OUT_OF_RANGE
        if self.pulses:
            return Reply.BUSY
        owed = self._books.owed
        if not owed or owed.note_id != command.note_id:
            return Reply.TOO_LATE
        if owed.delivery is not Delivery.OWED and owed.note_id != self._unsent:
            return Reply.TOO_LATE
        reply = self._write(partial(self._books.journal.deliver, owed.note_id, Delivery.SENDING))
        self._unsent = owed.note_id if reply is Reply.JOURNAL_FAILED else None
        if reply is not Reply.OK:
            return reply
        self.pulses, self._pulses_reply = PulseTrain(command, now), future
        return None

    def _operate(self, command: commands.OperatorCommand) -> Reply:
        journal = self._books.journal
        if isinstance(command, commands.Collect):
            if (command.period or 0) > journal.period():
                return Reply.OUT_OF_RANGE
            journal.collect(command.period)
            return Reply.OK
        if command.denomination not in (None, *self._port.denominations):
            return Reply.UNKNOWN_VALUE
        return journal.resolve(command)

    def _write(self, write: Callable[[], Reply]) -> Reply:
        written = self._books.attempt(write)
        return written[0] if written else Reply.JOURNAL_FAILED
