"""Trying each part of a rig. A probe says what it found, or raises with how to mend it."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from notegate.rig import Camera, CameraError, Clock, Frame, Input, Output, Rig, RigError

BEAMS = (Input.INLET, Input.STAGE, Input.EXIT)
FRAME_SECONDS = 5.0
NUDGE_SECONDS = 0.3
LEAST_COUNTS = 20
# A lamp works if it lifts a quarter of the fluorescent patch's area by this many levels.
LEAST_RISE, LEAST_SHARE = 25, 0.0006


class Probes:
    def __init__(self, rig: Rig, clock: Clock) -> None:
        self._rig, self._clock = rig, clock

    def beam(self, beam: Input) -> str:
        if beam in self._rig.sense().active:
            raise RigError(
                "blocked: clear the path, clean and align the beam, then check its wires and "
                f"pins.{beam}.active"
            )
        return "clear"

    def cashbox(self) -> str:
        if Input.CASHBOX not in self._rig.sense().active:
            raise RigError("absent: push it home, then check its switch and pins.cashbox.active")
        return "in place"

    def feed(self) -> str:
        self._require_empty_path()
        forward, back = self._nudge(Output.FEED_FORWARD), self._nudge(Output.FEED_REVERSE)
        found = f"{forward:+} counts forward, {back:+} in reverse"
        if forward <= -LEAST_COUNTS and back >= LEAST_COUNTS:
            raise RigError(
                f"{found}: if the rollers first ran inward, exchange pins.encoder_a and "
                "pins.encoder_b and run the installer again; if not, exchange the motor's wires"
            )
        if forward < LEAST_COUNTS or back > -LEAST_COUNTS:
            raise RigError(
                f"{found}: if the rollers turned both ways, check the encoder's wheel and wires; "
                "if not, the motor's supply and both inputs of its driver"
            )
        return found

    def pulse(self, output: Output) -> str:
        """For a part that no sensor watches."""
        self._require_empty_path()
        self._nudge(output)
        return f"powered for {NUDGE_SECONDS} s; only you can tell whether it worked"

    def camera(self, camera: Camera) -> str:
        rows, columns, _ = self.frame(camera).pixels.shape
        return f"fresh frames of {columns} x {rows}"

    def lamp(self, lamp: Output, camera: Camera) -> str:
        dark = self.frame(camera).pixels[..., :3].astype(np.int16)
        with self._powering(lamp):
            lit = self.frame(camera).pixels[..., :3]
        share = float(np.mean((lit - dark).max(axis=2) > LEAST_RISE))
        if share < LEAST_SHARE:
            raise RigError(
                f"the camera sees no change: check the lamp's supply and wires, pins.{lamp}, "
                "and that both reference patches are in view"
            )
        return f"lights {share:.1%} of the frame"

    def frame(self, camera: Camera) -> Frame:
        """The first frame exposed from now on."""
        return self.frames([camera])[0]

    def frames(self, cameras: Sequence[Camera]) -> list[Frame]:
        """The same from several cameras, which are waited for together."""
        now = self._clock.now()
        for camera in cameras:
            camera.request(now)
        return [self._requested(camera, now + FRAME_SECONDS) for camera in cameras]

    def _requested(self, camera: Camera, deadline: float) -> Frame:
        while (frame := camera.poll()) is None:
            if (left := deadline - self._clock.now()) <= 0:
                raise CameraError("no frames: reseat the ribbon cable and check the power supply")
            self._rig.wait(left)
        return frame

    def _require_empty_path(self) -> None:
        if not self._rig.sense().active.isdisjoint(BEAMS):
            raise RigError("not tried, since a note may be in the path: clear every beam first")

    def _nudge(self, output: Output) -> int:
        before = self._rig.sense().counts
        with self._powering(output):
            self._pause()
        self._pause()
        return self._rig.sense().counts - before

    def _pause(self) -> None:
        end = self._clock.now() + NUDGE_SECONDS
        while (left := end - self._clock.now()) > 0:
            self._rig.wait(left)

    @contextlib.contextmanager
    def _powering(self, output: Output) -> Iterator[None]:
        self._rig.set(output, True)
        try:
            yield
        finally:
            self._rig.set(output, False)
