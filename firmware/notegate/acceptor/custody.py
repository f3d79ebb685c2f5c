"""The notes that are in the machine: what is known of their place, and how each ends."""

from collections.abc import Callable
from functools import partial

from notegate.acceptor.beams import Beams
from notegate.acceptor.books import Books
from notegate.acceptor.note import Note, Phase
from notegate.acceptor.port import Port
from notegate.acceptor.terms import Fault, Outcome, Reason
from notegate.rig import Input


class Custody:
    """At most two notes: the one being handled, and one that was pushed in behind it."""

    def __init__(self, books: Books, port: Port, label: Callable[[], str | None]) -> None:
        self._books, self._journal, self._port, self._label = books, books.journal, port, label
        self._last_id = self._journal.last_note_id()
        self.notes = self._journal.unfinished()
        for note in self.notes:
            if note.phase is not Phase.STACKING:
                note.refuse(Reason.POWER_CUT)

    @property
    def first(self) -> Note | None:
        return self.notes[0] if self.notes else None

    @property
    def followed(self) -> bool:
        return len(self.notes) > 1

    @property
    def stacking(self) -> bool:
        """The gate has opened for a note that is not yet accounted for."""
        return bool(self.notes) and self.notes[0].phase is Phase.STACKING

    def admit(self) -> None:
        """Give the note at the inlet its id, before the motor draws it in."""
        self._last_id += 1
        note = Note(self._last_id, reason=Reason.SECOND_NOTE if self.notes else None)
        self.notes.append(note)
        self._books.eventually(partial(self._journal.admit, note, self._label()))

    def place(self, note: Note, phase: Phase) -> None:
        note.phase = phase
        self._books.eventually(partial(self._journal.save, note))

    def intend_to_stack(self, note: Note) -> bool:
        """Whether the intent is on disk. Only then may the gate move."""
        note.phase = Phase.STACKING
        if self._books.attempt(partial(self._journal.save, note)) is None:
            note.phase = Phase.INSIDE
        return self.stacking

    def risk_follower(self) -> bool:
        """Allow one push, of unknown length, on a good note that has another behind it.

        Only a stuck exit beam would let that push carry the second note through the gate.
        """
        first, follower = self.notes
        if first.reason or follower.phase is Phase.STACKING:
            return False
        self.place(follower, Phase.STACKING)
        return True

    def follow_out(self, beams: Beams) -> None:
        """Take in what the beams show of notes on their way back to the customer."""
        if not beams.backwards:
            return
        # The inlet beam alone cannot clear a note of having been stacked: anyone can block it.
        left_stage = Input.STAGE in beams.cleared and not beams.active(Input.EXIT)
        if self.stacking and left_stage and not self.followed:
            self.notes[0].refuse(Reason.POWER_CUT)
            self.place(self.notes[0], Phase.INSIDE)
        for note in self.notes:
            if note.phase is Phase.INSIDE and beams.active(Input.INLET):
                self.place(note, Phase.AT_INLET)

    def stuck_inside(self) -> None:
        """Whoever clears this jam will hold the notes, and that may not be the customer."""
        for note in self.notes:
            if note.phase is Phase.AT_INLET:
                self.place(note, Phase.INSIDE)

    def stacked(self) -> None:
        """The exit beam has seen the first note leave. Only a flawless passage is money."""
        note = self.notes.pop(0)
        if note.reason is None:
            self._finish(note, Outcome.CREDITED, owed=self._port.acknowledges)
            if self.stacking:  # The exit beam works, and saw one note only.
                self.place(self.notes[0], Phase.AT_INLET)
        else:
            self._finish(note, Outcome.UNCERTAIN)

    def path_is_empty(self) -> None:
        """Settle every note, now that none is left in the path or the inlet."""
        while self.notes:
            note = self.notes.pop(0)
            note.refuse(Reason.POWER_CUT)
            if note.phase is Phase.AT_INLET:
                self._finish(note, Outcome.RETURNED)
            else:
                unseen = note.unseen_at_exit and note.phase is Phase.STACKING
                self._finish(note, Outcome.UNCERTAIN, alarm=Fault.EXIT_BEAM if unseen else None)

    def _finish(
        self, note: Note, outcome: Outcome, *, owed: bool = False, alarm: Fault | None = None
    ) -> None:
        self._books.eventually(partial(self._journal.finish, note, outcome, owed=owed, alarm=alarm))
