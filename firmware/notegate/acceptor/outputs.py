"""The only code that drives the rig's outputs. Each has a deadline, and off is its safe level."""

import logging
import math
from collections.abc import Set

from notegate.acceptor.commands import LONGEST_PULSE_S
from notegate.config.machine import Machine
from notegate.rig import Clock, Output, Rig, RigError

log = logging.getLogger(__name__)

CAMERA_START_S = 4.0
"""What a camera that has just been opened may add to the wait for a frame."""
SIGNALS = frozenset({Output.STATUS_LIGHT, Output.PULSE})
_MOVERS = (Output.FEED_FORWARD, Output.FEED_REVERSE, Output.ACCEPT_GATE, Output.RETURN_GATE)


def deadlines(machine: Machine) -> dict[Output, float]:
    """The longest that each output may stay on, in seconds."""
    lamp_s = machine.camera_timeout_s + CAMERA_START_S + 1.0
    return {
        **dict.fromkeys(_MOVERS, machine.move_timeout_s),
        Output.WHITE_LAMP: lamp_s,
        Output.UV_LAMP: lamp_s,
        Output.STATUS_LIGHT: 5.0,
        Output.PULSE: LONGEST_PULSE_S + 0.5,
    }


class Outputs:
    def __init__(self, rig: Rig, clock: Clock, machine: Machine) -> None:
        self._rig, self._clock = rig, clock
        self._limits = deadlines(machine)
        self.since: dict[Output, float] = {}
        """When each output that is on was switched on."""
        self.expired: set[Output] = set()
        """Cut off at their deadline. They stay off until they are no longer asked for."""

    def drive(self, wanted: Set[Output]) -> None:
        """Have exactly these on. Switching off comes first, so the motor is never shorted."""
        now = self._clock.now()
        self.expired &= wanted
        for output, since in list(self.since.items()):
            if output in wanted and now >= since + self._limits[output]:
                log.warning("%s reached its deadline", output)
                self.expired.add(output)
            if output not in wanted or output in self.expired:
                self._rig.set(output, False)
                del self.since[output]
        for output in sorted(wanted - self.since.keys() - self.expired):
            self._rig.set(output, True)
            self.since[output] = self._clock.now()

    def rest(self) -> None:
        """Stop the motor, gates and lamps, before anything that may keep the loop waiting."""
        self.drive(SIGNALS & (self.since.keys() | self.expired))

    def next_deadline(self) -> float:
        ends = (since + self._limits[output] for output, since in self.since.items())
        return min(ends, default=math.inf)

    def all_off(self) -> None:
        """Every output to its safe level. One that fails does not keep the others on."""
        self.since.clear()
        for output in Output:
            try:
                self._rig.set(output, False)
            except (RigError, OSError) as error:
                log.error("cannot switch %s off: %s", output, error)
