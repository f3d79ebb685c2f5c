"""The simulator's controls on the operator's page."""

import numpy as np

from notegate.errors import NotegateError
from notegate.hosts.web.playground import Layout, Paper, Scene
from notegate.simulator.mishap import Mishap
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.offers import Offer, fake, fake_names, worn_test_note
from notegate.simulator.photographs import Photographs
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.script import Script
from notegate.simulator.xts import XTS_SIZES

QUEUE_LIMIT = 10
_VALUES = {str(value): value for value in XTS_SIZES}


class SimulatedPlayground:
    """`hosts.web.playground.Playground`."""

    def __init__(
        self,
        rig: SimulatedRig,
        mishaps: Mishaps,
        script: Script,
        photographs: Photographs,
        seed: int,
    ) -> None:
        self._rig, self._mishaps, self._queue = rig, mishaps, script.queue
        self._photographs, self._rng = photographs, np.random.default_rng(seed)
        path = rig.world.machine
        self.layout = Layout(
            *(path.rollers_mm, path.stage_mm, path.gate_mm, path.flap_mm, path.exit_mm),
            notes=tuple(_VALUES),
            fakes=fake_names(),
            faults={mishap.value: mishap.explanation for mishap in Mishap},
        )

    def scene(self) -> Scene:
        with self._rig.hands_on() as world:
            return Scene(
                papers=tuple(Paper(p.name, p.lead_mm, p.length_mm) for p in world.papers),
                active=tuple(sorted(map(str, (*world.on, *world.active)))),
                faults=tuple(map(str, self._mishaps.in_force)),
                waiting=len(self._queue),
                stacked=world.stacked.total() - world.collected,
            )

    def insert(self, note: str | bytes) -> None:
        if len(self._queue) >= QUEUE_LIMIT:
            raise NotegateError(f"{QUEUE_LIMIT} notes are already waiting: enable the device")
        if isinstance(note, bytes):
            self._queue.append(Offer("photograph", self._photographs.upload(note)))
        elif note in _VALUES:
            self._queue.append(worn_test_note(_VALUES[note], self._rng))
        elif note in self.layout.fakes:
            self._queue.append(fake(note))
        else:
            raise NotegateError(f"there is no test note called {note[:40]!r}")
        self._rig.wake()

    def cause(self, fault: str) -> None:
        if fault not in self.layout.faults:
            raise NotegateError(f"there is no fault called {fault[:40]!r}")
        self._mishaps.cause(Mishap(fault))

    def mend(self) -> None:
        """A freed note is left for the machine to move on. Asking again takes it out."""
        if self._mishaps.in_force:
            self._mishaps.mend()
        else:
            self._mishaps.clear_path()
