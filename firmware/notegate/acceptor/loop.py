"""The one control loop: sense, take commands, step the table, drive, tell, wait."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from notegate.acceptor.beams import Beams
from notegate.acceptor.books import Books
from notegate.acceptor.custody import Custody
from notegate.acceptor.handling import Handling
from notegate.acceptor.journal import Journal
from notegate.acceptor.movements import Movement, Track
from notegate.acceptor.outputs import Outputs
from notegate.acceptor.port import Port
from notegate.acceptor.records import Status
from notegate.acceptor.requests import Requests
from notegate.acceptor.sight import Inspecting, Sight
from notegate.acceptor.table import AT_REST, PERMITTED
from notegate.acceptor.terms import Fault, Hindrance, State
from notegate.config.calibration import Feed
from notegate.config.machine import Machine
from notegate.money import Denomination
from notegate.rig import Clock, Input, Output, Rig

BEAT_S = 0.25
"""The loop turns at least this often."""
_BLINKS = {State.IDLE: "###############.", State.FAULTED: "#.", State.DISABLED: "#..............."}
"""The status light, beat by beat. It is dark while a note is handled."""


@dataclass(frozen=True)
class Setup:
    """What the loop knows of its machine and its notes."""

    machine: Machine
    feed: Feed
    denominations: Sequence[Denomination]
    inspector: Inspecting | None
    not_set_up: str = ""
    """What to do to get an inspector. Without one no note is taken."""


class Acceptor:
    """Hosts attach to `port` before the first turn. Everything else is for one thread."""

    def __init__(
        self,
        rig: Rig,
        clock: Clock,
        journal: Journal,
        setup: Setup,
        label: Callable[[], str | None] = lambda: None,
    ) -> None:
        """`label` names the note at the inlet for the journal's `file`. Nothing acts on it."""
        machine, inspector = setup.machine, setup.inspector
        self._rig, self._clock, self._setup = rig, clock, setup
        self.port = port = Port(journal.path.parent, setup.denominations, rig.wake)
        self._outputs = outputs = Outputs(rig, clock, machine)
        outputs.all_off()
        self._beams = beams = Beams(rig.sense(), machine.debounce_s)
        self._books = books = Books(journal, port, outputs.rest)
        self._custody = custody = Custody(books, port, label)
        self._sight = sight = Sight(rig.cameras, inspector, outputs, books, machine)
        track = Track(machine, setup.feed)
        self._handling = Handling(track, clock, beams, outputs, books, custody, sight)
        self._requests = Requests(port, self._handling, custody, books, set_up=bool(inspector))
        self._opened = False

    def run(
        self, keep_going: Callable[[], bool], stopping: Callable[[], object] = lambda: None
    ) -> None:
        """Turn while `keep_going`, then see the note out and the pulses sent.

        `stopping` is called between those last turns. Any way out leaves the outputs off.
        """
        try:
            while keep_going():
                self.turn()
            self.port.close()
            self._handling.lease.end(Hindrance.HOST_DISABLED)
            until = self._clock.now() + 2 * self._setup.machine.move_timeout_s
            while self._requests.pulses or (
                self._clock.now() < until and self._handling.state not in AT_REST
            ):
                stopping()
                self.turn()
        finally:
            self._outputs.all_off()
            self.port.close()
            self._requests.close()

    def turn(self) -> None:
        """One pass, then a wait until there may be something to do."""
        if not self._opened:
            self._opened = True
            self._books.open()
        self._beams.update(sensors := self._rig.sense())
        self._requests.take(sensors.at, working=self._working())
        self._handling.step()
        self._outputs.drive(self._wanted(self._clock.now()))
        self._sight.ask()
        self._books.tend(sensors.at)
        if (status := self._status()) != self.port.status:
            self.port.publish(status)
        self._requests.answer()
        now = self._clock.now()
        self._rig.wait(max(self._next_turn(now) - now, 0.0))

    def _movement(self) -> Movement | None:
        return None if self._handling.state in AT_REST else self._handling.movement

    def _working(self) -> bool:
        return bool(self._movement() or self._sight.wanted() or self._requests.pulses)

    def _wanted(self, now: float) -> set[Output]:
        state, movement = self._handling.state, self._movement()
        wanted = (movement.wanted(now) if movement else self._sight.wanted()) & PERMITTED[state]
        blinks = _BLINKS.get(state, ".")
        if blinks[int(now / BEAT_S) % len(blinks)] == "#":
            wanted.add(Output.STATUS_LIGHT)
        if pulses := self._requests.pulses:
            pulses.advance(now)
            if pulses.on:
                wanted.add(Output.PULSE)
        return wanted

    def _next_turn(self, now: float) -> float:
        movement, pulses = self._movement(), self._requests.pulses
        if self._requests.waiting and not self._working():
            return now
        return min(
            (int(now / BEAT_S) + 1) * BEAT_S,
            self._outputs.next_deadline(),
            self._beams.next_steady(),
            now + movement.patience(now) if movement else math.inf,
            pulses.change_at if pulses else math.inf,
        )

    def _status(self) -> Status:
        state, note, books = self._handling.state, self._custody.first, self._books
        faults = tuple(fault for fault in Fault if fault in books.faults) if books.faults else ()
        return Status(
            state=state,
            hindrance=self._hindrance(),
            detail=self._setup.not_set_up or (books.faults[faults[0]] if faults else ""),
            enabled=self._handling.lease.values,
            faults=faults,
            needs_service=self._sight.needs_service,
            note_id=note.id if note else None,
            denomination=note.denomination if note else None,
            reason=note.reason if note else None,
            recovered=bool(note and note.recovered),
            owed=books.owed,
            inhibit=self._beams.active(Input.INHIBIT),
        )

    def _hindrance(self) -> Hindrance | None:
        if self._setup.inspector is None:
            return Hindrance.NOT_SET_UP
        if self._books.faults:
            return Hindrance.FAULT
        if not self._handling.lease.values:
            return self._handling.lease.ended_by
        if self._books.owed:
            return Hindrance.CREDIT_OWED
        return None if self._handling.state is State.IDLE else Hindrance.BUSY
