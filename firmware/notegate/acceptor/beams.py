"""The inputs with their history: how long each has been as it is, and which way the feed runs."""

import math
from collections import deque
from dataclasses import replace

from notegate.rig import Edge, Input, Sensors


class Beams:
    def __init__(self, sensors: Sensors, debounce_s: float) -> None:
        self.sensors = sensors
        self.backwards = False
        """The encoder has just run backwards."""
        self.cleared: set[Input] = set()
        """Inputs that were steadily active and have dropped since the reading before."""
        self._debounce_s, self._earlier = debounce_s, sensors.counts
        self._recent: deque[Edge] = deque(maxlen=12)
        self._steady_at = dict.fromkeys(Input, -math.inf)

    def update(self, sensors: Sensors) -> None:
        # An edge can come less than one count after the reading before.
        previous = self.sensors.counts
        self.backwards = sensors.counts < previous or sensors.counts == previous < self._earlier
        self._earlier = previous
        self.cleared.clear()
        for edge in sensors.edges:
            if not edge.active and edge.at >= self._steady_at[edge.input]:
                self.cleared.add(edge.input)
            self._steady_at[edge.input] = edge.at + self._debounce_s
        self._recent += sensors.edges
        self.sensors = sensors

    def history(self) -> str:
        """The latest edges, for the log: how long ago, and how many encoder counts back."""
        at, counts = self.sensors.at, self.sensors.counts
        return "; ".join(
            f"{edge.input} {'on' if edge.active else 'off'} "
            f"{edge.at - at:.3f} s {edge.counts - counts:+d}"
            for edge in self._recent
        )

    def spend_edges(self) -> None:
        """Keep a movement that starts now from seeing edges that came before it."""
        self.sensors = replace(self.sensors, edges=())

    def active(self, which: Input) -> bool:
        return which in self.sensors.active

    def steadily(self, which: Input, active: bool) -> bool:
        return self.active(which) == active and self.sensors.at >= self._steady_at[which]

    def changed(self, which: Input, active: bool | None = None) -> bool:
        """Whether the latest reading has an edge of this input, to this level if one is given."""
        return any(e.input is which and active in (None, e.active) for e in self.sensors.edges)

    def next_steady(self) -> float:
        """When the next input that has just changed will count as steady."""
        return min(
            (at for at in self._steady_at.values() if at > self.sensors.at), default=math.inf
        )
