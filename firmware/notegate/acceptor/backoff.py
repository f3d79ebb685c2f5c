"""When to try a faulty part again."""

import math

_FIRST_S, _LONGEST_S = 1.0, 30.0


class Backoff:
    """Soon at first, then seldom, so that neither a stalled motor nor a solenoid gets hot."""

    def __init__(self) -> None:
        self.due_at = -math.inf
        self._pause_s = _FIRST_S

    def failed(self, now: float) -> None:
        self.due_at = now + self._pause_s
        self._pause_s = min(2 * self._pause_s, _LONGEST_S)

    def hasten(self, now: float) -> None:
        """Something has changed, so the next try may go better."""
        self.due_at = min(self.due_at, now + _FIRST_S)

    def succeeded(self, due_at: float = -math.inf) -> None:
        self.due_at, self._pause_s = due_at, _FIRST_S
