"""Moving one piece through the path with the acceptor's own movements, but no journal."""

from collections.abc import Callable
from functools import partial

from notegate.acceptor.movements import Feeding, Movement, Returning, Stacking, Track
from notegate.acceptor.terms import Reason
from notegate.config.calibration import Feed
from notegate.money import Denomination
from notegate.rig import Edge, Input, Output, RigError, Sensors
from notegate_calibration.bench.pieces import Gauge
from notegate_calibration.bench.station import Station

PATIENCE_S = 60.0
"""How long a person gets to put something into the inlet, or to take it out."""
_BEAMS = {Input.INLET, Input.STAGE, Input.EXIT}
_POLL_S = 0.005
_COAST_S = 0.2


class Stuck(RigError):
    """A movement did not finish."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(f"{reason}: {detail}" if detail else str(reason))
        self.reason = reason


class Transport:
    def __init__(self, station: Station, feed: Feed) -> None:
        self._station, self._track = station, Track(station.machine, feed)
        self.seconds = 0.0
        """How long the last movement took."""

    def use(self, feed: Feed) -> None:
        self._track = Track(self._station.machine, feed)

    def counts_to(self, beam: Input) -> int | None:
        """From the inlet beam's first block to this beam's. None if it has not been blocked."""
        inlet, block = self.edge(Input.INLET, active=True), self.edge(beam, active=True)
        return block.counts - inlet.counts if inlet and block else None

    def edge(self, beam: Input, *, active: bool) -> Edge | None:
        """A beam's first block, or its last clear, since the piece was asked for."""
        own = [edge for edge in self._station.edges if (edge.input, edge.active) == (beam, active)]
        return own[0 if active else -1] if own else None

    def receive(self, piece: Gauge | Denomination, request: str) -> None:
        """Ask for a piece, and wait until it blocks the inlet beam."""
        station = self._station
        self._clear_inlet()
        if blocked := sorted(_BEAMS & self._station.sense().active):
            raise RigError(
                f"the {blocked[0]} beam is blocked: clear the path, or check the beam with "
                "`notegate doctor`"
            )
        self._station.edges.clear()
        station.dialogue.tell(request)
        station.hands.insert(piece)
        self._await_inlet(True, "the inlet beam saw nothing go in")

    def creep(self, arrived: Callable[[Sensors], bool]) -> bool:
        """Run forward by the beams alone, for an encoder that is not yet measured."""
        station = self._station
        with station.powering(Output.FEED_FORWARD):
            deadline = station.outputs.next_deadline()
            while not (done := arrived(self._station.sense())) and station.clock.now() < deadline:
                station.rig.wait(_POLL_S)
        station.sleep(_COAST_S)
        return done

    def feed(self) -> float:
        """Bring the received piece to rest on the stage. Returns its length by the sensor."""
        sensors, block = self._station.sense(), self.edge(Input.INLET, active=True)
        feeding = Feeding(self._track, self._station.outputs, sensors, (block or sensors).counts)
        self._run(feeding, feeding.watch)
        return feeding.length_mm

    def stack(self, length_mm: float) -> None:
        outputs = self._station.outputs
        stacking = Stacking(self._track, outputs, self._station.sense(), length_mm, resumed=False)
        self._run(stacking, partial(stacking.watch, followed=False))

    def give_back(self) -> None:
        returning = Returning(self._track, self._station.outputs, self._station.sense())
        self._run(returning, returning.watch)
        self._clear_inlet()

    def _clear_inlet(self) -> None:
        if Input.INLET in self._station.sense().active:
            self._station.dialogue.tell("Take it out of the inlet.", 2)
            self._await_inlet(False, "the inlet beam did not clear")

    def _run(self, movement: Movement, watch: Callable[[Sensors], None]) -> None:
        station = self._station
        started = station.clock.now()
        with station.powering():
            while not (movement.done or movement.failure):
                station.outputs.drive(movement.wanted(station.clock.now()))
                station.rig.wait(movement.patience(station.clock.now()))
                watch(self._station.sense())
        self.seconds = station.clock.now() - started
        station.sleep(_COAST_S)
        if movement.failure:
            raise Stuck(movement.failure, movement.detail)

    def _await_inlet(self, blocked: bool, otherwise: str) -> None:
        deadline = self._station.clock.now() + PATIENCE_S
        while (Input.INLET in self._station.sense().active) != blocked:
            if (left := deadline - self._station.clock.now()) <= 0:
                raise RigError(f"{otherwise} within {PATIENCE_S:g} s; the step changed nothing")
            self._station.rig.wait(min(left, 0.1))
        self._station.sleep(self._station.machine.debounce_s)
