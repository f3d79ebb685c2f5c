"""The simulator's two kinds of time."""

import queue
import time
from typing import Protocol

from notegate.rig import Clock, SystemClock

Wakes = queue.SimpleQueue[None]


class Time(Clock, Protocol):
    wall_offset: float
    """Change this to make the wall clock jump."""

    def sleep_until(self, moment: float, wakes: Wakes) -> bool:
        """Let time pass. True if a wake came first."""


class VirtualTime:
    """Passes only in `sleep_until`, and at once."""

    def __init__(self) -> None:
        self.wall_offset = 0.0
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def wall(self) -> float:
        return time.time() + self.wall_offset

    def sleep_until(self, moment: float, wakes: Wakes) -> bool:
        if not wakes.empty():
            wakes.get()
            return True
        self._now = max(self._now, moment)
        return False


class RealTime(SystemClock):
    wall_offset = 0.0

    def wall(self) -> float:
        return super().wall() + self.wall_offset

    def sleep_until(self, moment: float, wakes: Wakes) -> bool:
        try:
            wakes.get(timeout=max(moment - self.now(), 0.0))
        except queue.Empty:
            return False
        return True
