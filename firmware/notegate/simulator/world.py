"""The simulated mechanics: a motor moves paper past beams, an encoder, two gates and a flap.

Speeds are constant between events, so time goes from one event to the next with no step error.
The world knows nothing of the firmware, and carries on through a power cut.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from notegate.config.machine import Machine
from notegate.rig import Edge, Input, Output
from notegate.simulator.paper import HANGING_MM, Paper, Place

COLLECT_S = 0.5
"""How soon a customer takes a returned note."""
PATIENCE_S = 20.0
"""How long a customer offers a note that is not drawn in."""
PULL_MM_PER_S = 300.0
_CROWDED_MM = 30.0
"""How much of a note sticks out of a full cashbox."""
_CHATTER_S = (0.001, 0.002, 0.004, 0.005)
_NUDGE_MM = 1e-4


@dataclass
class Troubles:
    """What is wrong with the mechanics and the customer. The defaults are nothing."""

    forward_jam: bool = False
    reverse_jam: bool = False
    weak_start: bool = False
    """The motor stalls until it is next switched off."""
    grip: float = 1.0
    """The paper's speed over the rollers'."""
    stuck: dict[Input, bool] = field(default_factory=dict)
    bouncing: bool = False
    cashbox_full: bool = False
    forgetful: bool = False
    """The customer leaves returned notes in the inlet."""


class World:
    def __init__(
        self, machine: Machine, mm_per_count: float, now: float, on_edge: Callable[[], None]
    ) -> None:
        self._on_edge = on_edge
        self.machine, self.mm_per_count, self.now = machine, mm_per_count, now
        self.on: set[Output] = set()
        self.papers: list[Paper] = []
        self.stacked: Counter[str] = Counter()
        """All that has gone into the cashbox and not been pulled out, by worth."""
        self.collected = 0
        """How many of those have since been taken away."""
        self.troubles = Troubles()
        self.on_insert: list[Callable[[Paper], None]] = []
        """What lies in wait for the next paper."""
        self.active = frozenset({Input.CASHBOX})
        self.edges: list[Edge] = []
        self._beams = {Input.INLET: 0.0, Input.STAGE: machine.stage_mm, Input.EXIT: machine.exit_mm}
        self._wheel_mm = 0.0
        self._pulled: Paper | None = None
        self._true, self._chattering = self.active, set[Input]()
        self._timers: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._leaving: set[Paper] = set()
        self._plan()

    @property
    def counts(self) -> int:
        return round(self._wheel_mm / self.mm_per_count)

    @property
    def inlet_free(self) -> bool:
        return all(paper.tail_mm > 0 for paper in self.papers)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._timers, (self.now + seconds, next(self._order), action))

    def set(self, output: Output, on: bool) -> None:
        (self.on.add if on else self.on.discard)(output)
        if output is Output.FEED_FORWARD and not on:
            self.troubles.weak_start = False
        self.settle()

    def insert(self, paper: Paper) -> None:
        self.papers.append(paper)
        while self.on_insert:
            self.on_insert.pop()(paper)
        self.after(PATIENCE_S, partial(self._collect, paper))
        self.settle()

    def pull(self, paper: Paper) -> None:
        """Drag a paper out by a string. This assumes the worst: that the flap does not stop it."""
        if paper.place is Place.CASHBOX:
            self.stacked[paper.worth] -= 1
            paper.place, paper.lead_mm = Place.PATH, self.machine.exit_mm + paper.length_mm - 1
            self.papers.append(paper)
        if paper.place is Place.PATH:
            self._pulled = paper

    def take(self, paper: Paper, place: Place) -> None:
        self.papers.remove(paper)
        self._leaving.discard(paper)
        paper.place = place
        if place is Place.CASHBOX:
            self.stacked[paper.worth] += 1
        if paper is self._pulled:
            self._pulled = None

    def next_event(self) -> float:
        """When something next happens, if no output changes."""
        return min(self._timers[0][0] if self._timers else math.inf, self._mark_at)

    def _plan(self) -> None:
        """Fix the speeds until the next event, and find when a paper next gets to a mark."""
        self._speeds, soonest = self._motion(), math.inf
        _, speed, moving = self._speeds
        for paper in moving:
            ahead = (
                (mark - paper.lead_mm) * math.copysign(1, speed) for mark in self._marks(paper)
            )
            distance = min((mm for mm in ahead if mm >= 0), default=math.inf)
            soonest = min(soonest, self.now + (distance + _NUDGE_MM) / abs(speed))
        self._mark_at = soonest

    def advance(self, until: float) -> None:
        while self.now < until:
            event_at = self.next_event()
            moment = max(min(event_at, until), self.now)
            wheel_speed, speed, moving = self._speeds
            self._wheel_mm += wheel_speed * (moment - self.now)
            for paper in moving:
                paper.lead_mm = max(paper.lead_mm + speed * (moment - self.now), HANGING_MM)
            self.now = moment
            if moment >= event_at:
                while self._timers and self._timers[0][0] <= moment:
                    heapq.heappop(self._timers)[2]()
                self.settle()

    def settle(self) -> None:
        """Work out what follows from where things now are. Call it after any change by hand."""
        for paper in list(self.papers):
            for trap in [trap for trap in paper.traps if paper.lead_mm >= trap[0]]:
                paper.traps.remove(trap)
                trap[1]()
            if paper.tail_mm > self.machine.exit_mm:
                self.take(paper, Place.CASHBOX)
            elif paper.hanging and paper is self._pulled:
                self.take(paper, Place.CUSTOMER)
            elif paper.hanging and Output.FEED_REVERSE in self.on and paper not in self._leaving:
                self._leaving.add(paper)
                self.after(COLLECT_S, partial(self._collect, paper))
        self._read_inputs()
        self._plan()

    def _collect(self, paper: Paper) -> None:
        if paper.place is not Place.PATH or not paper.hanging:
            self._leaving.discard(paper)
        elif self.troubles.forgetful:
            self.after(COLLECT_S, partial(self._collect, paper))
        else:
            self.take(paper, Place.CUSTOMER)

    def _read_inputs(self) -> None:
        blocked = (b for b, mm in self._beams.items() if any(p.blocks(mm) for p in self.papers))
        true = frozenset({Input.CASHBOX, *blocked})
        if self.troubles.bouncing:
            for beam, delay in itertools.product(sorted(true ^ self._true), _CHATTER_S):
                self.after(delay, partial(self._chattering.symmetric_difference_update, {beam}))
        self._true, active = true, true ^ self._chattering
        for which, level in self.troubles.stuck.items():
            active = active | {which} if level else active - {which}
        for which in sorted(active ^ self.active):
            self.edges.append(Edge(which, which in active, self.now, self.counts))
            self._on_edge()
        self.active = active

    def _motion(self) -> tuple[float, float, list[Paper]]:
        """The encoder wheel's speed, the paper's, and the papers that move."""
        if self._pulled:
            return -PULL_MM_PER_S, -PULL_MM_PER_S, [self._pulled]
        direction = (Output.FEED_FORWARD in self.on) - (Output.FEED_REVERSE in self.on)
        if not direction:
            return 0.0, 0.0, []
        moving = [paper for paper in self.papers if direction > 0 or not paper.hanging]
        if any(map(self._stops_forward if direction > 0 else self._stops_reverse, moving)):
            return 0.0, 0.0, []
        speed = direction * self.machine.feed_mm_per_s
        return speed, speed * self.troubles.grip, moving

    def _stops_forward(self, paper: Paper) -> bool:
        machine, troubles = self.machine, self.troubles
        shut = paper.lead_mm > machine.gate_mm and Output.ACCEPT_GATE not in self.on
        crowded = troubles.cashbox_full and paper.tail_mm > machine.exit_mm - _CROWDED_MM
        return shut or crowded or troubles.forward_jam or troubles.weak_start

    def _stops_reverse(self, paper: Paper) -> bool:
        shut = Output.RETURN_GATE not in self.on
        return shut or paper.lead_mm > self.machine.flap_mm or self.troubles.reverse_jam

    def _marks(self, paper: Paper) -> list[float]:
        """The places of its leading edge at which something may happen."""
        machine = self.machine
        return [
            HANGING_MM,
            machine.gate_mm,
            machine.exit_mm - _CROWDED_MM + paper.length_mm,
            *(place for place, _ in paper.traps),
            *(beam + end for beam in self._beams.values() for span in paper.spans for end in span),
        ]
