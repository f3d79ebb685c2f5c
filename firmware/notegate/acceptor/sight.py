"""The cameras' two jobs: judging a note, and checking the empty stage for drift."""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from notegate.acceptor.backoff import Backoff
from notegate.acceptor.books import Books
from notegate.acceptor.outputs import CAMERA_START_S, Outputs
from notegate.acceptor.shoot import Shoot
from notegate.acceptor.terms import Fault
from notegate.config.machine import Machine
from notegate.recognition.inspection import Drift, Inspection
from notegate.rig import Camera, CameraError, Output

Frames = Sequence[NDArray[np.uint8]]

_FAULTS = (Fault.CAMERA, Fault.WHITE_LAMP, Fault.UV_LAMP, Fault.LIGHT_LEAK)


class Inspecting(Protocol):
    """What the loop needs of `recognition.inspector.Inspector`."""

    def inspect(self, white: Frames, uv: Frames, sensor_length_mm: float) -> Inspection: ...

    def drift(self, white: Frames, uv: Frames) -> Drift: ...


class Sight:
    """What goes wrong here becomes a fault, which a good look at the empty stage clears."""

    def __init__(
        self,
        cameras: Sequence[Camera],
        inspector: Inspecting | None,
        outputs: Outputs,
        books: Books,
        machine: Machine,
    ) -> None:
        self._cameras, self._inspector = cameras, inspector
        self._outputs, self._books, self._machine = outputs, books, machine
        self._shoot: Shoot | None = None
        self._checks = Backoff()
        self.proven = False
        """The last look found the cameras and the lamps working."""
        self.needs_service: tuple[str, ...] = ()

    def wanted(self) -> set[Output]:
        return self._shoot.wanted() if self._shoot else set()

    def ask(self) -> None:
        """Call this once the lamps have been switched."""
        if self._shoot:
            self._shoot.ask()

    def cancel(self) -> None:
        self._shoot = None

    def inspect(self, now: float, length_mm: float) -> Inspection | None:
        """Carry on photographing the stopped note. None until it has been judged."""
        try:
            frames = self._frames(now)
            if frames is None or self._inspector is None:
                return None
            inspection = self._inspector.inspect(*frames, length_mm)
        except CameraError as error:
            self._fail(now, Fault.CAMERA, str(error))
            return None
        if inspection.fault:
            self._fail(now, Fault(inspection.fault), inspection.verdict.detail)
        return inspection

    def check(self, now: float) -> None:
        """Carry on looking at the empty stage, if a look is due."""
        if self._inspector is None or now < self._checks.due_at:
            return
        try:
            frames = self._frames(now)
            if frames is None:
                return
            drift = self._inspector.drift(*frames)
        except CameraError as error:
            self._fail(now, Fault.CAMERA, str(error))
            return
        found = drift.fault and Fault(drift.fault)
        for fault in _FAULTS:
            if fault is not found:
                self._books.set_fault(fault, False)
        if found:
            self._fail(now, found, drift.detail)
        else:
            self.proven, self.needs_service = True, drift.service
            self._checks.succeeded(now + self._machine.self_check_s)

    def _frames(self, now: float) -> tuple[Frames, Frames] | None:
        if self._shoot is None:
            timeout_s = self._machine.camera_timeout_s + (0 if self.proven else CAMERA_START_S)
            self._shoot = Shoot(self._cameras, self._outputs, self._machine, now, timeout_s)
        pairs = self._shoot.poll(now)
        if pairs is None:
            return None
        self.cancel()
        self._outputs.rest()
        return [white.pixels for white, _ in pairs], [uv.pixels for _, uv in pairs]

    def _fail(self, now: float, fault: Fault, detail: str) -> None:
        self.cancel()
        self.proven = False
        self._checks.failed(now)
        self._books.set_fault(fault, True, detail)


def picture_of(inspection: Inspection) -> bytes | None:
    """The note as it was judged, as a JPEG."""
    if inspection.view is None:
        return None
    return cv2.imencode(".jpg", cv2.merge(list(inspection.view.patch[::-1])))[1].tobytes()
