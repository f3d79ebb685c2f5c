"""The host's permission to take notes, which runs out unless it is renewed."""

import math

from notegate.acceptor.terms import Hindrance
from notegate.money import Denomination


class Lease:
    def __init__(self) -> None:
        self.values: frozenset[Denomination] = frozenset()
        self.ended_by = Hindrance.NOT_ENABLED
        """Why there are no `values`."""
        self.until = math.inf
        self._seconds = 0.0

    def grant(self, values: frozenset[Denomination], seconds: float, now: float) -> None:
        self.end(Hindrance.HOST_DISABLED)
        self.values, self._seconds = values, seconds
        self.renew(now)

    def renew(self, now: float) -> None:
        if self.values:
            self.until = now + self._seconds

    def end(self, cause: Hindrance) -> None:
        self.values, self.ended_by, self.until = frozenset(), cause, math.inf
