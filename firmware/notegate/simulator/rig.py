"""The simulated rig: the mechanics and the cameras behind the rig's interface."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from notegate.config.calibration import Feed
from notegate.config.hardware import Cameras
from notegate.config.machine import Machine
from notegate.rig import CameraSettings, Output, Sensors
from notegate.simulator.camera import Painter, Scene, SimulatedCamera
from notegate.simulator.clocks import Time, VirtualTime, Wakes
from notegate.simulator.flaws import Flaws
from notegate.simulator.paper import Paper
from notegate.simulator.renderer import Renderer
from notegate.simulator.sheet import Pixels, Pose, Sheet
from notegate.simulator.world import World

SKEW_DEG, OFFSET_MM = 5.0, 2.0
"""The most that an inserted note is turned, and off the centre line."""


def _rendering(seed: int, below: bool) -> Painter:
    renderer = Renderer(seed=seed, below=below)

    def paint(scene: Scene, settings: CameraSettings) -> Pixels:
        renderer.flaws = scene.flaws
        return renderer.render(scene.sheets, white=scene.white, uv=scene.uv, settings=settings)

    return paint


class SimulatedRig:
    """`rig.Rig`, and the hands of the people around it. Any thread may use the hands."""

    def __init__(
        self,
        machine: Machine | None = None,
        flaws: Flaws | None = None,
        seed: int = 0,
        cameras: int = 1,
        *,
        clock: Time | None = None,
        frame_rate: float = Cameras().frame_rate,
        painter: Painter | None = None,
    ) -> None:
        self.flaws = flaws or Flaws()
        self.clock = clock or VirtualTime()
        mm_per_count = Feed().mm_per_count * self.flaws.wheel
        self.world = World(machine or Machine(), mm_per_count, self.clock.now(), self.wake)
        self.before_sense: Callable[[World], None] = lambda _: None
        self.pulses = 0
        """Counted at the pin, as the host would."""
        self._random = random.Random(seed)
        self._lock, self._wakes = threading.RLock(), Wakes()
        self._laid: tuple[tuple[Sheet, Pose], ...] = ()
        self._cameras = [
            SimulatedCamera(painter or _rendering(seed, number > 0), self, frame_rate)
            for number in range(cameras)
        ]

    @property
    def cameras(self) -> Sequence[SimulatedCamera]:
        return self._cameras

    def set(self, output: Output, on: bool) -> None:
        with self._lock:
            self.world.advance(self.clock.now())
            self.pulses += output is Output.PULSE and on and output not in self.world.on
            self.world.set(output, on)

    def sense(self) -> Sensors:
        world = self.world
        with self._lock:
            world.advance(self.clock.now())
            self.before_sense(world)
            edges, world.edges = tuple(world.edges), []
            return Sensors(world.now, world.active, world.counts, edges)

    def wait(self, seconds: float) -> None:
        until = self.clock.now() + seconds
        for camera in self._cameras:
            camera.prepare()
        while True:
            with self._lock:
                self.world.advance(self.clock.now())
                now, moment = self.world.now, min(self.world.next_event(), until)
            if self.clock.sleep_until(moment, self._wakes) or now >= until:
                return

    def wake(self) -> None:
        if self._wakes.empty():
            self._wakes.put(None)

    def close(self) -> None:
        for output in Output:
            self.set(output, False)

    # What the cameras need.

    def now(self) -> float:
        return self.clock.now()

    def at(self, moment: float, action: Callable[[], None]) -> None:
        with self._lock:
            self.world.after(max(moment - self.world.now, 1e-9), action)

    def scene(self) -> Scene:
        world = self.world
        with self._lock:
            sheets = [(p.sheet, p.pose(world.machine.stage_mm)) for p in world.papers if p.sheet]
            white, uv = Output.WHITE_LAMP in world.on, Output.UV_LAMP in world.on
        return Scene((*self._laid, *sheets), white, uv, self.flaws)

    # The hands.

    @contextmanager
    def hands_on(self) -> Iterator[World]:
        """The world as it is now, to look at or to change."""
        with self._lock:
            self.world.advance(self.clock.now())
            yield self.world
            self.world.settle()

    def insert(self, sheet: Sheet, name: str = "", worth: str = "") -> Paper:
        """Offer a note at the inlet, as crookedly as people do."""
        y_mm = self._random.uniform(-OFFSET_MM, OFFSET_MM)
        paper = Paper.of(sheet, name, worth, y_mm, self._random.triangular(-SKEW_DEG, SKEW_DEG))
        with self.hands_on() as world:
            world.insert(paper)
        return paper

    def lay(self, sheet: Sheet | None, pose: Pose | None = None) -> None:
        """Put a card on the stage by hand, or take it off."""
        self._laid = ((sheet, pose or Pose()),) if sheet else ()

    def label(self) -> str | None:
        """The name of the paper that came last to the inlet, while it is there."""
        with self._lock:
            names = [paper.name for paper in self.world.papers if paper.tail_mm <= 0]
        return names[-1] or None if names else None
