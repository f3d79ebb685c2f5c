"""Taking a white and an ultraviolet frame with every camera, without blocking the loop."""

from collections.abc import Sequence

from notegate.acceptor.outputs import Outputs
from notegate.config.machine import Machine
from notegate.rig import Camera, CameraError, Frame, Output

_LAMPS = (Output.WHITE_LAMP, Output.UV_LAMP)

Pairs = list[tuple[Frame, Frame]]
"""Each camera's white and ultraviolet frame."""


class Shoot:
    """Only a frame exposed after the note stopped and its lamp lit is ever kept."""

    def __init__(
        self,
        cameras: Sequence[Camera],
        outputs: Outputs,
        machine: Machine,
        now: float,
        timeout_s: float,
    ) -> None:
        self._cameras, self._outputs, self._lamp_s = cameras, outputs, machine.lamp_s
        self._still_at = now + machine.settle_s
        self._timeout_s = timeout_s
        self._taken: list[list[Frame]] = []
        self._frames: dict[int, Frame] = {}
        self._after: float | None = None

    def wanted(self) -> set[Output]:
        return set(_LAMPS[len(self._taken) :][:1])

    def ask(self) -> None:
        """Request frames once the lamp is on, and again if it has been off in between."""
        lit_at = self._outputs.since.get(_LAMPS[len(self._taken)])
        after = None if lit_at is None else max(lit_at + self._lamp_s, self._still_at)
        if after != self._after:
            self._after, self._frames = after, {}
            for camera in self._cameras if after is not None else ():
                camera.request(after or 0.0)

    def poll(self, now: float) -> Pairs | None:
        """All the frames, once they have come. Raises `CameraError` after reopening the cameras."""
        self.ask()
        if self._after is None:
            return None
        try:
            self._gather(now, self._after)
        except CameraError:
            self._outputs.rest()
            for camera in self._cameras:
                camera.reopen()
            raise
        return list(zip(*self._taken, strict=True)) if len(self._taken) == len(_LAMPS) else None

    def _gather(self, now: float, after: float) -> None:
        for number, camera in enumerate(self._cameras):
            frame = None if number in self._frames else camera.poll()
            if frame is not None and frame.exposed_at < after:
                camera.request(after)
            elif frame is not None:
                self._frames[number] = frame
        if len(self._frames) == len(self._cameras):
            self._taken.append([frame for _, frame in sorted(self._frames.items())])
            self._after, self._frames = None, {}
        elif now > after + self._timeout_s:
            raise CameraError(f"no fresh frame within {self._timeout_s:g} s")
