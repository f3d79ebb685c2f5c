"""A credit as a train of pulses."""

from notegate.acceptor.commands import Pulses


class PulseTrain:
    """Each pulse and each gap lasts at least its time, however late the loop runs."""

    def __init__(self, command: Pulses, now: float) -> None:
        self.command = command
        self.on = False
        self.change_at = now
        self._left = command.count

    def finished(self, now: float) -> bool:
        return not self._left and not self.on and now >= self.change_at

    def advance(self, now: float) -> None:
        if now >= self.change_at and (self.on or self._left):
            self.on = not self.on
            self._left -= self.on
            self.change_at = now + (self.command.on_s if self.on else self.command.off_s)
