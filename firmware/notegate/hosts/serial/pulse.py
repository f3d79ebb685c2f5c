"""Pulse output: each credit is so many pulses, and the inhibit input is all the host can say."""

import math
from concurrent.futures import Future

from notegate.acceptor.commands import Disable, Enable, HostCommand, Pulses, Reply, Stack
from notegate.acceptor.port import Port
from notegate.acceptor.terms import State
from notegate.config.serial import Pulse
from notegate.errors import NotegateError
from notegate.hosts.serial.tables import pulse_counts
from notegate.rig import Clock

LEASE_S = 10.0
REPEAT_S = 1.0


class PulseHost:
    """Takes every note while the inhibit input allows it. The loop times the pulses."""

    def __init__(self, port: Port, settings: Pulse, clock: Clock) -> None:
        if settings.worth is None:
            raise NotegateError("pulse.worth is missing: set it to the amount of one pulse")
        self._counts = pulse_counts(port.denominations, settings.worth)
        self._port, self._settings, self._clock = port, settings, clock
        self._control = port.take_control("pulse", acknowledges=True)
        self._last: HostCommand | None = None
        self._repeat_at = -math.inf
        self._train: Future[Reply] | None = None

    def turn(self) -> None:
        """Call this on every turn of the loop."""
        command, now = self._next(), self._clock.now()
        if command and (command != self._last or now >= self._repeat_at):
            self._last, self._repeat_at = command, now + REPEAT_S
            answer = self._control(command)
            if isinstance(command, Pulses):
                self._train = answer

    def _next(self) -> HostCommand | None:
        status, settings = self._port.status, self._settings
        if status.inhibit:
            # A credit waits too: a machine that inhibits may be switched off, and not counting.
            return Disable() if status.enabled else None
        owed = status.owed
        if owed and (not self._train or self._train.done()):
            count = self._counts[owed.denomination]
            return Pulses(owed.note_id, count, settings.on_ms / 1000, settings.off_ms / 1000)
        if status.state is State.ESCROW and status.note_id:
            return Stack(status.note_id)
        return Enable(lease_s=LEASE_S)
