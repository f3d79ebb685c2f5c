"""The people of a scripted run: customers who feed notes, and an attendant who mends faults."""

import math
from collections import deque
from collections.abc import Iterable, Sequence

from notegate.acceptor.commands import Collect
from notegate.acceptor.port import Port
from notegate.acceptor.records import Event, Status
from notegate.acceptor.terms import EventKind, Fault, Hindrance
from notegate.simulator.mishap import Mishap
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.offers import Offer
from notegate.simulator.rig import SimulatedRig

MEND_AFTER_S = 5.0
"""How long a fault shows before the attendant mends its cause."""
CLEAR_AFTER_S, GIVE_UP_AFTER_S = 45.0, 90.0
"""How long it shows before the attendant opens the path, and before nothing more can be done."""
_LINGER_S = 1.0


class Script:
    """Call `turn` between the loop's turns. A mishap lasts for one note, or until it is mended."""

    def __init__(
        self,
        rig: SimulatedRig,
        mishaps: Mishaps,
        port: Port,
        offers: Iterable[Offer],
        plan: Sequence[tuple[Mishap, int]] = (),
        *,
        attended: bool = True,
    ) -> None:
        """`plan` gives each mishap the number of the note at which it strikes, from 1.

        Unless the run is `attended`, only the plan's own mishaps are mended.
        """
        self.queue: deque[Offer] = deque()
        """Notes that go in before the script's own. Any thread may add to it."""
        self._attended = attended
        port.subscribe(self._hear)
        self._rig, self._mishaps, self._port, self._plan = rig, mishaps, port, list(plan)
        self._offers = iter(offers)
        self._next = next(self._offers, None)
        self._number = 1
        self._mend_at: float | None = None
        self._offered = self._emptied = False
        self._faulted_at = math.inf
        self._busy_at = rig.clock.now()
        self._finished_at = math.inf
        self.stuck = False
        """The device has a fault that only a decision by the operator can clear."""

    @property
    def finished(self) -> bool:
        return self._finished_at < math.inf

    @property
    def unplayed(self) -> Sequence[tuple[Mishap, int]]:
        """What is left of the plan."""
        return self._plan

    def finished_for(self, seconds: float) -> bool:
        return self._rig.clock.now() >= self._finished_at + seconds

    def turn(self) -> None:
        status, now = self._port.status, self._rig.clock.now()
        self._attend(now)
        busy = self._rig.world.papers or status.note_id or status.owed or status.faults
        if busy or status.hindrance in (Hindrance.BUSY, Hindrance.NOT_ENABLED):
            self._busy_at = now
        elif self._mend_at is not None and self._offered:
            if now >= self._busy_at + _LINGER_S:  # Some mishaps strike after the note is done.
                self._mend()
        elif self.queue and status.accepting:
            self._insert(self.queue.popleft())
        elif self._next is None:
            self._finished_at = min(self._finished_at, now)
        elif status.accepting:
            self._offer(self._next, now)

    def _hear(self, news: Status | Event) -> None:
        if isinstance(news, Event) and news.kind is EventKind.COLLECTED:
            self._rig.world.collected = self._rig.world.stacked.total()

    def _insert(self, offer: Offer) -> None:
        self._rig.insert(offer.sheet, offer.name, str(offer.worth or ""))

    def _offer(self, offer: Offer, now: float) -> None:
        due = [entry for entry in self._plan if entry[1] == self._number]
        for entry in due:
            self._plan.remove(entry)
            self._mishaps.cause(entry[0])
            self._mend_at, self._offered = now + CLEAR_AFTER_S, False
        if self._rig.world.papers:  # The mishap brought its own.
            return
        following = next(self._offers, None)  # Drawn first, while no note is kept waiting.
        self._insert(offer)
        self._offered, self._number, self._next = True, self._number + 1, following

    def _attend(self, now: float) -> None:
        faults = self._port.status.faults
        unnoticed = self._port.status.accepting and self._rig.world.papers
        self._faulted_at = min(self._faulted_at, now) if faults or unnoticed else math.inf
        shown_s = now - self._faulted_at
        if self._mend_at is not None and (now >= self._mend_at or shown_s >= MEND_AFTER_S):
            self._mend()
        if not self._attended:
            return
        if Fault.CASHBOX_FULL in faults and not self._emptied:
            self._port.operate(Collect())
        self._emptied = Fault.CASHBOX_FULL in faults
        if shown_s >= CLEAR_AFTER_S and not self._mishaps.in_force:
            self._mishaps.clear_path()
        self.stuck = shown_s >= GIVE_UP_AFTER_S

    def _mend(self) -> None:
        self._mend_at = None
        self._mishaps.mend()
