"""The three movements of a note, each followed through the beams and the encoder. No I/O."""

from dataclasses import dataclass
from typing import ClassVar

from notegate.acceptor.outputs import Outputs
from notegate.acceptor.terms import Reason
from notegate.config.calibration import Feed
from notegate.config.machine import OVERRUN_MM, Machine
from notegate.rig import Input, Output, Sensors

PULL_MM = 3.0
"""Backward travel that the motor did not make is a pull beyond this."""
WINDOW_MM = 45.0
"""The widest clear window in a polymer note."""
_CREEP_MM = 0.5
_REST_S = 0.3
_QUICKEST_S, _SLOWEST_S = 0.001, 0.1


@dataclass(frozen=True)
class Track:
    """The path as built: the config's figures, with the calibration's where it has them."""

    machine: Machine
    feed: Feed

    def mm(self, counts: int) -> float:
        return counts * self.feed.mm_per_count

    @property
    def stage_beam_mm(self) -> float:
        return self.feed.stage_beam_mm or self.machine.stage_mm

    @property
    def centre_mm(self) -> float:
        return self.feed.stage_centre_mm or self.machine.stage_mm

    @property
    def exit_mm(self) -> float:
        return self.feed.exit_beam_mm or self.machine.exit_mm


class Movement:
    """A run of the motor. `watch` sets `done`, or `failure` with a `detail` for people."""

    MOTOR: ClassVar[Output]
    GATE: ClassVar[Output | None] = None

    def __init__(self, track: Track, outputs: Outputs, sensors: Sensors) -> None:
        self._track, self._machine, self._outputs = track, track.machine, outputs
        self._origin = self._peak = self._counts = sensors.counts
        self._moved_at = self._rest_until = sensors.at
        self._to_go_mm = 0.0
        self.done = False
        self.failure: Reason | None = None
        self.detail = ""

    def wanted(self, now: float) -> set[Output]:
        """The outputs to power. The gate gets time to open before the motor runs."""
        if now < self._rest_until:
            return set()
        if self.GATE is None:
            return {self.MOTOR}
        opened = self._outputs.since.get(self.GATE, now) + self._machine.gate_s
        return {self.GATE, self.MOTOR} if now >= opened else {self.GATE}

    def patience(self, now: float) -> float:
        """How long the encoder may go unread: half the time to the next place that matters."""
        if self.MOTOR not in self._outputs.since:
            return max(self._rest_until - now, self._machine.gate_s, _QUICKEST_S) + _QUICKEST_S
        seconds = self._to_go_mm / self._machine.feed_mm_per_s / 2
        return min(max(seconds, _QUICKEST_S), _SLOWEST_S)

    def fail(self, reason: Reason, detail: str) -> None:
        if self.failure is None:
            self.failure, self.detail = reason, detail

    def _pulled(self, sensors: Sensors) -> bool:
        self._peak = max(self._peak, sensors.counts, *(edge.counts for edge in sensors.edges))
        return self._track.mm(self._peak - sensors.counts) > PULL_MM

    def _stalled(self, sensors: Sensors) -> bool:
        if abs(self._track.mm(sensors.counts - self._counts)) >= _CREEP_MM:
            self._counts, self._moved_at = sensors.counts, sensors.at
        powered_at = self._outputs.since.get(self.MOTOR, sensors.at)
        still_s = sensors.at - max(self._moved_at, powered_at)
        overdue = not self._outputs.expired.isdisjoint({self.MOTOR, self.GATE})
        return still_s > self._machine.stall_s or overdue


class Feeding(Movement):
    """From the inlet to the middle of the stage, measuring the note on the way."""

    MOTOR = Output.FEED_FORWARD

    def __init__(self, track: Track, outputs: Outputs, sensors: Sensors, first_block: int) -> None:
        super().__init__(track, outputs, sensors)
        self._origin = first_block
        self._last_clear: int | None = None
        self.stage_seen = False
        self.length_mm = 0.0
        """From the inlet beam's first block to its last clear so far."""
        self.window_mm = 0.0
        """How much of that length let the beam through."""
        self.inside = False
        """The whole of a note has passed the inlet beam."""

    def watch(self, sensors: Sensors) -> None:
        track, machine = self._track, self._machine
        tolerance = machine.travel_tolerance_mm
        for edge in sensors.edges:
            if edge.input is Input.INLET and not edge.active:
                self._last_clear = edge.counts
                self.length_mm = track.feed.length_mm(edge.counts - self._origin)
            elif edge.input is Input.INLET and self._last_clear is not None:
                self.window_mm += track.mm(edge.counts - self._last_clear)
            elif edge.input is Input.STAGE and edge.active and not self.stage_seen:
                self.stage_seen = True
                travel = track.mm(edge.counts - self._origin)
                if abs(travel - track.stage_beam_mm) > tolerance:
                    self.fail(Reason.SLIPPED, f"at the stage beam after {travel:.0f} mm")
        travel = track.mm(sensors.counts - self._origin)
        longest = machine.longest_note_mm + tolerance
        blocked = Input.INLET in sensors.active
        shortest = machine.shortest_note_mm - tolerance
        self.inside = not blocked and self.length_mm >= shortest
        if self._pulled(sensors):
            self.inside = False
            self.fail(Reason.PULLED_BACK, "while it was fed")
        elif self._stalled(sensors):
            self.fail(Reason.JAMMED, f"{travel:.0f} mm from the inlet")
        elif (travel if blocked else self.length_mm) > longest:
            second = blocked and self._last_clear is not None
            self.fail(Reason.SECOND_NOTE if second else Reason.TOO_LONG, "")
        stop = longest if blocked else track.centre_mm + self.length_mm / 2
        self._to_go_mm = stop - travel
        if not blocked and self._to_go_mm <= 0:
            if self.length_mm < shortest:
                self.fail(Reason.TOO_SHORT, f"{max(self.length_mm, 0):.0f} mm")
            self.done = self.failure is None


class Stacking(Movement):
    """From the stage into the cashbox. `done` is the one proof on which a note is credited."""

    MOTOR, GATE = Output.FEED_FORWARD, Output.ACCEPT_GATE

    def __init__(
        self,
        track: Track,
        outputs: Outputs,
        sensors: Sensors,
        length_mm: float,
        *,
        resumed: bool,
        window_mm: float = 0.0,
    ) -> None:
        """A stack is `resumed` after a restart, when the note's place is no longer known."""
        super().__init__(track, outputs, sensors)
        self._length_mm, self._resumed = length_mm, resumed
        self._unseen_window_mm = window_mm
        self._attempts = 1
        self._midway = resumed and Input.EXIT in sensors.active
        self._first_block = sensors.counts if self._midway else None
        self._last_clear: int | None = None
        self._to_exit_mm = track.exit_mm - track.centre_mm - length_mm / 2
        self._allowed_mm = self._machine.stack_travel_mm(length_mm)
        if resumed:
            whole_mm = length_mm + self._machine.travel_tolerance_mm + WINDOW_MM
            self._allowed_mm = max(self._allowed_mm, whole_mm)
        self._furthest_mm = 0.0
        self.spent = False
        """It was pulled, or has used all its travel: it may not go forward again."""

    @property
    def exit_seen(self) -> bool:
        return self._first_block is not None

    @property
    def near_flap(self) -> bool:
        """The flap may already hold the note, so that it cannot go back."""
        to_flap = self._to_exit_mm - (self._machine.exit_mm - self._machine.flap_mm)
        near = self._furthest_mm > to_flap - self._machine.travel_tolerance_mm
        return near or self.exit_seen or self._resumed

    def carry_on(self, sensors: Sensors) -> None:
        """One more attempt after a fault, with what the exit beam has seen so far."""
        self.failure, self._peak = None, sensors.counts

    def watch(self, sensors: Sensors, *, followed: bool) -> None:
        for edge in sensors.edges:
            if edge.input is Input.EXIT and edge.active and self._first_block is None:
                self._first_block = edge.counts
                # A window may have lain in the beam.
                soon = self._track.mm(edge.counts - self._origin) < WINDOW_MM
                self._midway = self._resumed and soon
            elif edge.input is Input.EXIT and not edge.active:
                self._last_clear = edge.counts
            elif edge.input is Input.EXIT and self._last_clear is not None:
                self._unseen_window_mm -= self._track.mm(edge.counts - self._last_clear)
        travel = self._track.mm(sensors.counts - self._origin)
        self._furthest_mm = max(self._furthest_mm, travel)
        self._to_go_mm = self._allowed_mm - travel
        if self._pulled(sensors):
            self.spent = True
            self.fail(Reason.PULLED_BACK, "while it was stacked")
        elif self._has_passed(sensors, followed):
            self.done = True
        elif travel > self._allowed_mm:
            self.spent = True
            seen = "did not see one whole note pass" if self.exit_seen else "saw nothing"
            self.fail(Reason.SLIPPED, f"the exit beam {seen}")
        elif self._stalled(sensors):
            if self._attempts >= self._machine.stack_attempts:
                self.fail(Reason.STACK_FAILED, f"stalled {travel:.0f} mm beyond the stage")
            self._attempts += 1
            self._rest_until = sensors.at + _REST_S

    def _has_passed(self, sensors: Sensors, followed: bool) -> bool:
        """The exit beam has seen the whole note go by, with forward travel to match."""
        if self._first_block is None or self._last_clear is None or Input.EXIT in sensors.active:
            return False
        mm, tolerance = self._track.mm, self._machine.travel_tolerance_mm
        span = mm(self._last_clear - self._first_block)
        if self._midway:
            # Only the tail can be seen: it must leave forwards, and not be the edge of a window.
            behind = Input.STAGE in sensors.active and not followed
            matches, overrun = 0 < span <= self._length_mm + tolerance and not behind, WINDOW_MM
        else:
            # Under slipping rollers, a window that is still to come can pass for the note's end.
            overrun = OVERRUN_MM + 2 * max(self._unseen_window_mm, 0.0)
            matches = abs(span - self._length_mm) <= tolerance
        to_go = overrun - mm(sensors.counts - self._last_clear)
        if matches:
            self._to_go_mm = to_go
        return matches and to_go <= 0


class Returning(Movement):
    """Backwards over the whole path, which also shows that nothing is left in it."""

    MOTOR, GATE = Output.FEED_REVERSE, Output.RETURN_GATE
    stalled = False

    def watch(self, sensors: Sensors) -> None:
        self._to_go_mm = self._machine.sweep_mm - self._track.mm(self._origin - sensors.counts)
        if Input.EXIT in sensors.active:
            # Reversing against the flap would tear the note.
            self.fail(Reason.JAMMED, "the exit beam is blocked")
        elif self._stalled(sensors):
            self.stalled = True
            self.fail(Reason.JAMMED, "the feed does not run backwards")
        elif self._to_go_mm <= 0 and Input.STAGE in sensors.active:
            self.fail(Reason.JAMMED, "the stage beam stays blocked")
        self.done = self._to_go_mm <= 0 and self.failure is None
