"""What each state of the table does. A step reads the beams and may give a trigger."""

import logging
import math
from collections.abc import Callable
from functools import partial

from notegate.acceptor.backoff import Backoff
from notegate.acceptor.beams import Beams
from notegate.acceptor.books import Books
from notegate.acceptor.custody import Custody
from notegate.acceptor.journal import Evidence
from notegate.acceptor.lease import Lease
from notegate.acceptor.movements import PULL_MM, Feeding, Movement, Returning, Stacking, Track
from notegate.acceptor.note import Note, Phase
from notegate.acceptor.outputs import Outputs
from notegate.acceptor.sight import Sight, picture_of
from notegate.acceptor.table import AT_REST, TRANSITIONS, Trigger
from notegate.acceptor.terms import Fault, Hindrance, Reason, State
from notegate.rig import Clock, Input

log = logging.getLogger(__name__)

UNDECIDED = (State.FEEDING, State.READING, State.ESCROW)
"""The states in which the host may still have the note back."""
STAGE_BEAM_PAUSE_S = 30.0
"""Only a note can test a beam that never blocks, so its fault lapses for the next to try."""

Step = Callable[[], Trigger | None]


class Handling:
    def __init__(
        self,
        track: Track,
        clock: Clock,
        beams: Beams,
        outputs: Outputs,
        books: Books,
        custody: Custody,
        sight: Sight,
    ) -> None:
        self._track, self._machine, self._clock, self._beams = track, track.machine, clock, beams
        self._outputs, self._books, self._custody, self._sight = outputs, books, custody, sight
        self.state = State.DISABLED
        self.lease = Lease()
        self.movement: Movement | None = None
        """At rest, this is a stack that a fault has interrupted."""
        self.escrow_until = math.inf
        self._stopped_at, self._stopped_counts = 0.0, 0
        self._swept_at: float | None = None
        self._stage_beam_until = -math.inf
        self._retries = Backoff()
        self._steps: dict[State, Step] = {
            **dict.fromkeys(AT_REST, self._at_rest),
            State.FEEDING: self._feeding,
            State.READING: self._reading,
            State.ESCROW: self._escrow,
            State.STACKING: self._stacking,
            State.RETURNING: self._returning,
        }
        self._exit_blocked_at_start = beams.active(Input.EXIT)

    @property
    def _now(self) -> float:
        return self._beams.sensors.at

    @property
    def _note(self) -> Note:
        return self._custody.notes[0]

    def step(self) -> None:
        """Act on the latest reading, through as many states as it leads to."""
        self._watch_for_fraud()
        while True:
            self._survey()
            trigger = self._steps[self.state]()
            if trigger is None:
                break
            self.state = TRANSITIONS[self.state][trigger]
            self._beams.spend_edges()
        if self.state is State.RETURNING or self.state in AT_REST:
            self._custody.follow_out(self._beams)

    def review(self) -> None:
        """Let the lease and the escrow timer run out, and refuse what is no longer wanted."""
        lease = self.lease
        if self._now >= lease.until:
            lease.end(Hindrance.HOST_SILENT)
        if self.state not in UNDECIDED:
            return
        note = self._note
        if self._books.faults or self._beams.active(Input.EXIT):
            note.refuse(Reason.DEVICE_FAULT, ", ".join(self._books.faults))
        elif not lease.values:
            silent = lease.ended_by is Hindrance.HOST_SILENT
            note.decline(Reason.HOST_SILENT if silent else Reason.DISABLED)
        elif note.denomination and note.denomination not in lease.values:
            note.decline(Reason.VALUE_DISABLED)
        elif self.state is State.ESCROW and self._now >= self.escrow_until:
            note.decline(Reason.ESCROW_TIMEOUT)

    def hold(self) -> None:
        self.escrow_until = self._clock.now() + self._machine.escrow_timeout_s

    def _watch_for_fraud(self) -> None:
        blocked = self._beams.changed(Input.EXIT, True) or self._exit_blocked_at_start
        self._exit_blocked_at_start = False
        # With the cashbox out, it is the operator's hand.
        if blocked and not self._custody.stacking and self._beams.active(Input.CASHBOX):
            self._books.eventually(self._books.journal.accuse)

    def _survey(self) -> None:
        """The faults that last as long as their cause."""
        beams, books = self._beams, self._books
        books.tend(self._now)
        if beams.steadily(Input.CASHBOX, present := beams.active(Input.CASHBOX)):
            books.set_fault(Fault.CASHBOX_REMOVED, not present)
        if beams.steadily(Input.EXIT, False):
            books.set_fault(Fault.STACKER_JAM, False)
        if self._now >= self._stage_beam_until:
            books.set_fault(Fault.STAGE_BEAM, False)
        books.set_fault(Fault.CASHBOX_FULL, books.standing.held >= self._machine.cashbox_capacity)

    def _at_rest(self) -> Trigger | None:
        beams, books = self._beams, self._books
        self._await_collection()
        if trigger := self._clear_path():
            self._sight.cancel()
            return trigger
        if beams.steadily(Input.EXIT, True):
            books.set_fault(Fault.STACKER_JAM, True)
        empty = not self._custody.notes and not beams.active(Input.STAGE)
        if empty:
            self._sight.check(self._now)
        else:
            self._sight.cancel()
        books.tend(self._now)
        if self.state is State.FAULTED:
            return None if books.faults else Trigger.MENDED
        if books.faults:
            return Trigger.FAULT
        ready = bool(empty and self.lease.values and self._sight.proven and not books.owed)
        if self.state is State.DISABLED:
            return Trigger.ENABLED if ready else None
        if not ready:
            return Trigger.DISABLED
        if not beams.steadily(Input.INLET, True):
            return None
        self._sight.cancel()
        self._custody.admit()
        self.movement = Feeding(self._track, self._outputs, beams.sensors, beams.sensors.counts)
        return Trigger.INSERTED

    def _clear_path(self) -> Trigger | None:
        """Move on whatever a fault or a restart has left in the path."""
        beams, custody, faults = self._beams, self._custody, self._books.faults
        if beams.sensors.edges:
            self._retries.hasten(self._now)
        if isinstance(stack := self.movement, Stacking):
            stack.watch(beams.sensors, followed=custody.followed)
            if stack.spent or beams.changed(Input.EXIT) or beams.changed(Input.STAGE):
                self._note.refuse(Reason.JAMMED, "it was moved by hand")
                custody.place(self._note, Phase.STACKING)
                self.movement = None
        # A sweep would hand a thief the note that he is pulling back.
        stray = beams.steadily(Input.STAGE, True) and Fault.FRAUD not in faults
        left = self._swept_at is None and (custody.notes or stray or Fault.JAM in faults)
        if not left or self._now < self._retries.due_at:
            return None
        if isinstance(stack := self.movement, Stacking):
            if not self._may_stack():
                return None
            stack.carry_on(beams.sensors)
            return Trigger.LEFT_PAST_FLAP
        if beams.active(Input.EXIT):
            return self._resume_stack()
        self.movement = Returning(self._track, self._outputs, beams.sensors)
        return Trigger.LEFT_IN_PATH

    def _resume_stack(self) -> Trigger | None:
        """Push on a note that is past the flap, unless that could lose another behind it."""
        custody, beams = self._custody, self._beams
        if not (custody.stacking and self._may_stack()):
            return None
        if custody.followed:
            if not (beams.active(Input.EXIT) and custody.risk_follower()):
                return None
        elif beams.active(Input.INLET):
            return None
        self._start_stack(resumed=True)
        return Trigger.LEFT_PAST_FLAP

    def _may_stack(self) -> bool:
        return self._books.faults.keys().isdisjoint({Fault.JOURNAL, Fault.CASHBOX_REMOVED})

    def _start_stack(self, *, resumed: bool) -> None:
        start = partial(Stacking, self._track, self._outputs, self._beams.sensors, resumed=resumed)
        self.movement = start(self._note.travel_mm, window_mm=self._note.window_mm)

    def _feeding(self) -> Trigger | None:
        feeding, note = self.movement, self._note
        assert isinstance(feeding, Feeding)
        feeding.watch(self._beams.sensors)
        note.travel_mm, note.window_mm = feeding.length_mm, feeding.window_mm
        note.phase = Phase.INSIDE if feeding.inside else Phase.AT_INLET
        if feeding.failure:
            note.refuse(feeding.failure, feeding.detail)
        if feeding.failure is Reason.SECOND_NOTE:
            self._custody.admit()
        if feeding.done and not feeding.stage_seen:
            self._stage_beam_until = self._now + STAGE_BEAM_PAUSE_S
            self._books.set_fault(Fault.STAGE_BEAM, True)
        self.review()
        if note.reason:
            return self._give_back()
        if not feeding.done:
            return None
        self.movement = None
        self._stopped_at, self._stopped_counts = self._now, self._beams.sensors.counts
        return Trigger.STOPPED

    def _reading(self) -> Trigger | None:
        note = self._note
        self._guard_stage()
        inspection = None if note.reason else self._sight.inspect(self._now, note.travel_mm)
        self.review()
        if inspection:
            verdict = inspection.verdict
            note.denomination = verdict.denomination
            if verdict.refusal:
                note.refuse(verdict.refusal, verdict.detail)
            self.review()
            ms = (self._clock.now() - self._stopped_at) * 1000
            evidence = Evidence(inspection.size, ms, verdict.failed_regions, picture_of(inspection))
            self._books.attempt(partial(self._books.journal.judged, note, evidence))
            self.review()
        if note.reason:
            return self._give_back()
        if not inspection:
            return None
        self.hold()
        return Trigger.RECOGNISED

    def _escrow(self) -> Trigger | None:
        note = self._note
        self._guard_stage()
        if self._beams.changed(Input.STAGE):
            note.refuse(Reason.PULLED_BACK, "it moved on the stage")
        self.review()
        if note.consented and not note.reason:
            if self._custody.intend_to_stack(note):
                self._start_stack(resumed=False)
                return Trigger.CONSENTED
            self.review()
        return self._give_back() if note.reason else None

    def _guard_stage(self) -> None:
        """The note that is stacked must be the one that was photographed, and be alone."""
        counts = self._beams.sensors.counts
        self._stopped_counts = max(self._stopped_counts, counts)
        if self._track.mm(self._stopped_counts - counts) > PULL_MM:
            self._note.refuse(Reason.PULLED_BACK, "from the stage")
        elif self._admit_follower():
            self._note.refuse(Reason.SECOND_NOTE)

    def _admit_follower(self) -> bool:
        if self._beams.steadily(Input.INLET, True) and not self._custody.followed:
            self._custody.admit()
        return self._custody.followed

    def _stacking(self) -> Trigger | None:
        stack, note = self.movement, self._note
        assert isinstance(stack, Stacking)
        stack.watch(self._beams.sensors, followed=self._custody.followed)
        if stack.done:
            self.movement = None
            self._custody.stacked()
            self._path_works()
            return Trigger.STACKED
        if not stack.failure and self._admit_follower() and not stack.near_flap:
            stack.fail(Reason.SECOND_NOTE, "")
        if not self._may_stack():
            stack.fail(Reason.DEVICE_FAULT, ", ".join(self._books.faults))
        if not stack.failure:
            return None
        if stack.near_flap and not stack.spent:
            return self._stuck(stack)
        note.refuse(stack.failure, stack.detail)
        note.unseen_at_exit = stack.failure is Reason.SLIPPED and not stack.exit_seen
        if not stack.near_flap:
            note.phase = Phase.INSIDE
        return self._give_back()

    def _give_back(self) -> Trigger:
        self._sight.cancel()
        self._custody.place(self._note, self._note.phase)
        self.movement = Returning(self._track, self._outputs, self._beams.sensors)
        return Trigger.REFUSED

    def _returning(self) -> Trigger | None:
        beams, custody = self._beams, self._custody
        if isinstance(sweep := self.movement, Returning):
            sweep.watch(beams.sensors)
            custody.follow_out(beams)
            if sweep.failure:
                self.movement = None
                if sweep.stalled and not beams.active(Input.INLET):
                    custody.stuck_inside()
                held_by_flap = sweep.stalled and custody.stacking and not self._note.reason
                return (self._resume_stack() if held_by_flap else None) or self._stuck(sweep)
            if not sweep.done:
                return None
            self.movement, self._swept_at = None, self._now
            self._path_works()
        self._await_collection()
        if self._swept_at is None:
            return Trigger.PATH_CLEAR
        return Trigger.FAULT if Fault.NOT_COLLECTED in self._books.faults else None

    def _await_collection(self) -> None:
        """A note is returned only once the inlet beam has seen it leave."""
        if self._swept_at is None:
            return
        if not self._custody.notes or self._beams.steadily(Input.INLET, False):
            self._swept_at = None
            self._custody.path_is_empty()
            self._books.set_fault(Fault.NOT_COLLECTED, False)
        elif self._now >= self._swept_at + self._machine.collect_timeout_s:
            self._books.set_fault(Fault.NOT_COLLECTED, True)

    def _stuck(self, movement: Movement) -> Trigger:
        self._retries.failed(self._now)
        if movement.failure is not Reason.DEVICE_FAULT:
            fault = Fault.STACKER_JAM if self._beams.active(Input.EXIT) else Fault.JAM
            if fault not in self._books.faults:
                log.info("the beams before the jam: %s", self._beams.history())
            self._books.set_fault(fault, True, movement.detail)
        return Trigger.FAULT

    def _path_works(self) -> None:
        self._retries.succeeded()
        self._books.set_fault(Fault.JAM, False)
