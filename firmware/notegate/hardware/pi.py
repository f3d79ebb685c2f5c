"""The rig on a Raspberry Pi."""

import contextlib
import queue
import time
from collections.abc import Sequence

from notegate.config import Config
from notegate.hardware.camera import PiCamera
from notegate.hardware.encoder import Encoder
from notegate.hardware.gpio import Lines
from notegate.rig import CameraSettings, Edge, Output, Sensors


class PiRig:
    """`rig.Rig` on the real drivers. Its clock is `SystemClock`."""

    def __init__(self, config: Config, settings: Sequence[CameraSettings]) -> None:
        # A SimpleQueue, since a signal handler may put to it while this thread is inside `wait`.
        self._wakes: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._cameras: list[PiCamera] = []
        self._lines = Lines(config.pins)
        with contextlib.ExitStack() as opened:
            opened.callback(self._lines.close)
            self._lines.claim_outputs()
            self._lines.claim_inputs(self.wake)
            self._encoder = Encoder()
            opened.pop_all()
        for index, number in enumerate(config.camera.numbers):
            wanted = settings[index] if index < len(settings) else CameraSettings()
            self._cameras.append(PiCamera(config.camera, number, wanted, self.wake))

    @property
    def cameras(self) -> Sequence[PiCamera]:
        return self._cameras

    def set(self, output: Output, on: bool) -> None:
        self._lines.set(output, on)

    def sense(self) -> Sensors:
        active, changes = self._lines.sense()
        now = time.monotonic()
        *then, counts = self._encoder.counts_at([*(at for _, _, at in changes), now])
        edges = tuple(Edge(*change, count) for change, count in zip(changes, then, strict=True))
        return Sensors(now, active, counts, edges)

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(queue.Empty):
            self._wakes.get(timeout=max(seconds, 0))

    def wake(self) -> None:
        if self._wakes.empty():
            self._wakes.put(None)

    def close(self) -> None:
        with contextlib.ExitStack() as closing:  # In reverse: the outputs go off first.
            for camera in self._cameras:
                closing.callback(camera.close)
            closing.callback(self._encoder.close)
            closing.callback(self._lines.close)


def open_rig(config: Config, settings: Sequence[CameraSettings] = ()) -> PiRig:
    """Claim the hardware with every output off, and start each camera with its settings.

    Raises `HardwareBusy` if the service has it. A camera's failure shows only when it is used.
    """
    return PiRig(config, settings)
