"""The rig's interface: all that the loop and the bench know of the machine.

The Raspberry Pi drivers and the simulator both implement it. Times are seconds on `Clock.now`.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from notegate.errors import NotegateError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Clock(Protocol):
    """Real time on a device, virtual time in tests."""

    def now(self) -> float:
        """Monotonic seconds. Every deadline uses this."""

    def wall(self) -> float:
        """Seconds since 1970, for records only: it may jump."""


class SystemClock:
    """The operating system's clocks."""

    def now(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        return time.time()


class Output(StrEnum):
    """What the firmware drives. Off is the safe level of each."""

    FEED_FORWARD = "feed_forward"
    FEED_REVERSE = "feed_reverse"
    ACCEPT_GATE = "accept_gate"
    RETURN_GATE = "return_gate"
    WHITE_LAMP = "white_lamp"
    UV_LAMP = "uv_lamp"
    STATUS_LIGHT = "status_light"
    PULSE = "pulse"


class Input(StrEnum):
    """What the firmware senses. Active: a beam blocked, the cashbox in place, inhibit asserted."""

    INLET = "inlet"
    STAGE = "stage"
    EXIT = "exit"
    CASHBOX = "cashbox"
    INHIBIT = "inhibit"


@dataclass(frozen=True, slots=True)
class Edge:
    """One change of an input, with the encoder's count at that moment."""

    input: Input
    active: bool
    at: float
    counts: int


@dataclass(frozen=True, slots=True)
class Sensors:
    """The inputs now, and their edges since the last reading. Counts rise with forward travel."""

    at: float
    active: frozenset[Input]
    counts: int
    edges: tuple[Edge, ...] = ()


@dataclass(frozen=True, slots=True)
class Frame:
    """C-contiguous XBGR8888 pixels (rows, columns, R G B X), and when their exposure began."""

    pixels: NDArray[np.uint8]
    exposed_at: float


@dataclass(frozen=True)
class CameraSettings:
    """What calibration pins. The white and the ultraviolet frame share it."""

    exposure_us: int = 2000
    gain: float = 1.0
    red_gain: float = 2.0
    blue_gain: float = 2.0
    lens_position: float = 6.5


class RigError(NotegateError):
    """A part of the rig failed or cannot be opened."""


class CameraError(RigError):
    """A camera failed, or did not take its settings."""


class Camera(Protocol):
    """An always-streaming camera. Only `apply` may block."""

    def request(self, after: float) -> None:
        """Ask for the first frame whose exposure begins at or after `after`."""

    def poll(self) -> Frame | None:
        """The requested frame, once; None until it has come. Raises `CameraError`."""

    def reopen(self) -> None:
        """Cancel the request and start the camera again. Later requests wait for that."""

    def apply(self, settings: CameraSettings) -> CameraSettings:
        """Pin the settings and return what the camera reports having used."""


class Rig(Protocol):
    """Outputs, inputs and cameras."""

    @property
    def cameras(self) -> Sequence[Camera]:
        """The camera above the stage, then the one below it if there is one."""

    def set(self, output: Output, on: bool) -> None:
        """Drive one output."""

    def sense(self) -> Sensors:
        """Read the inputs and take the edges that have gathered."""

    def wait(self, seconds: float) -> None:
        """Sleep until an edge, a requested frame or `wake`, for at most `seconds`."""

    def wake(self) -> None:
        """End the current or next `wait`. Any thread may call this."""

    def close(self) -> None:
        """Put every output to its safe level and release the hardware."""
