"""A simulated camera: it streams at a frame rate, and a frame shows the moment of its exposure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, Protocol

from notegate.rig import CameraError, CameraSettings, Frame
from notegate.simulator.flaws import Flaws
from notegate.simulator.sheet import Pixels, Pose, Sheet

REOPEN_S = 0.5


@dataclass(frozen=True)
class Scene:
    """All that decides what a frame shows."""

    sheets: tuple[tuple[Sheet, Pose], ...]
    white: bool
    uv: bool
    flaws: Flaws


Painter = Callable[[Scene, CameraSettings], Pixels]


class Stage(Protocol):
    """What a camera needs of its rig."""

    def scene(self) -> Scene: ...

    def now(self) -> float: ...

    def at(self, moment: float, action: Callable[[], None]) -> None: ...

    def wake(self) -> None: ...


class SimulatedCamera:
    """`rig.Camera`. A frame is delivered one frame period after its exposure begins."""

    def __init__(self, paint: Painter, stage: Stage, frame_rate: float) -> None:
        self.trouble: Literal["hung", "stale", "unplugged"] | None = None
        """Reopening cures the first two."""
        self._paint, self._stage = paint, stage
        self._period_s = 1 / frame_rate
        self._settings = CameraSettings()
        self._request = 0
        self._pending = False
        self._open_at = -math.inf
        self._ready: tuple[Scene, float] | None = None
        self._painted: tuple[Scene, Pixels] | None = None

    def request(self, after: float) -> None:
        self._cancel()
        self._pending = True
        earliest = max(after, self._stage.now(), self._open_at)
        exposed_at = max(math.ceil(earliest / self._period_s) * self._period_s, earliest)
        self._stage.at(exposed_at, partial(self._expose, self._request, exposed_at))

    def poll(self) -> Frame | None:
        if self.trouble == "unplugged":
            raise CameraError("camera 0: no such device")
        if self._ready is None:
            return None
        scene, exposed_at = self._ready
        pixels = self._pixels(scene)
        self._cancel()
        return Frame(pixels, exposed_at)

    def reopen(self) -> None:
        self._cancel()
        if self.trouble != "unplugged":
            self.trouble = None
        self._open_at = self._stage.now() + REOPEN_S

    def apply(self, settings: CameraSettings) -> CameraSettings:
        self._cancel()
        self._settings = settings
        return settings

    def prepare(self) -> None:
        """Paint ahead while the loop waits, as a real camera needs no processor to see."""
        if self._pending:
            self._pending = False
            self._pixels(self._stage.scene())

    def _cancel(self) -> None:
        self._request += 1
        self._pending, self._ready, self._painted = False, None, None

    def _pixels(self, scene: Scene) -> Pixels:
        if self._painted is None or self._painted[0] != scene:
            self._painted = scene, self._paint(scene, self._settings)
        return self._painted[1]

    def _expose(self, request: int, exposed_at: float) -> None:
        deliver = partial(self._deliver, request, self._stage.scene(), exposed_at)
        self._stage.at(exposed_at + self._period_s, deliver)

    def _deliver(self, request: int, scene: Scene, exposed_at: float) -> None:
        if request != self._request or self.trouble == "hung":
            return
        if self.trouble == "stale":  # The last frame from before the note came.
            self._ready = Scene((), scene.white, scene.uv, scene.flaws), exposed_at - 5.0
        else:
            self._ready = scene, exposed_at
        self._stage.wake()
