"""The rig, the person and the calibration file, as every step uses them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from notegate.acceptor.outputs import Outputs
from notegate.config.calibration import (
    Calibration,
    Step,
    nominal_calibration,
    read_calibration,
    save_calibration,
)
from notegate.config.machine import Machine
from notegate.errors import NotegateError
from notegate.hardware.probes import Probes
from notegate.rig import Clock, Edge, Output, Rig, Sensors
from notegate_calibration.bench.dialogue import Dialogue
from notegate_calibration.bench.pieces import Flat, Hands
from notegate_kernels.jit import U8


def starting_point(path: Path, cameras: int, *, simulated: bool) -> Calibration:
    """What has been measured of this rig so far."""
    blank = replace(nominal_calibration(cameras), simulated=simulated)
    if not path.exists():
        return blank
    saved = read_calibration(path)
    if simulated and not saved.simulated:
        raise NotegateError(f"{path}: belongs to a real rig; give --simulate another --state")
    return saved if (saved.simulated, len(saved.cameras)) == (simulated, cameras) else blank


class Station:
    """A simulated rig and a real one differ only in what is passed here."""

    def __init__(
        self,
        rig: Rig,
        clock: Clock,
        machine: Machine,
        hands: Hands,
        dialogue: Dialogue,
        path: Path,
        calibration: Calibration,
    ) -> None:
        self.rig, self.clock, self.machine = rig, clock, machine
        self.hands, self.dialogue = hands, dialogue
        self.path, self.calibration = path, calibration
        self.outputs = Outputs(rig, clock, machine)
        self.edges: list[Edge] = []
        """All that `sense` has read since this was last cleared."""
        self._probes = Probes(rig, clock)

    def begin(self, title: str, *after: Step) -> None:
        """Start a step, with the cameras as they were calibrated."""
        for step in after:
            if step in self.calibration.missing:
                raise NotegateError(f"{self.path}: run `notegate-calibrate {step}` first")
        self.dialogue.begin(title)
        for camera, calibrated in zip(self.rig.cameras, self.calibration.cameras, strict=True):
            camera.apply(calibrated.settings)

    def lay(self, piece: Flat | None) -> None:
        """Have the person put this on the stage, or clear it."""
        if piece:
            self.dialogue.pause(f"Centre on the stage, alone: {piece.value}. Close the box.")
        else:
            self.dialogue.pause("Make sure that the stage is empty, and close the box.")
        self.hands.lay(piece)

    def sense(self) -> Sensors:
        sensors = self.rig.sense()
        self.edges += sensors.edges
        return sensors

    def sleep(self, seconds: float) -> None:
        end = self.clock.now() + seconds
        while (left := end - self.sense().at) > 0:
            self.rig.wait(left)

    @contextmanager
    def powering(self, *outputs: Output) -> Iterator[None]:
        """Whatever is driven inside this is off afterwards, however it ends."""
        try:
            self.outputs.drive(set(outputs))
            yield
        finally:
            self.outputs.drive(set())

    def frame(self, camera: int, *lamps: Output) -> U8:
        """A fresh frame with only these lamps lit."""
        with self.powering(*lamps):
            self.sleep(self.machine.lamp_s)
            return self._probes.frame(self.rig.cameras[camera]).pixels

    def frames(self) -> tuple[list[U8], list[U8]]:
        """Each camera's white frame, then each one's ultraviolet frame."""
        white, uv = (
            [self.frame(camera, lamp) for camera in range(len(self.rig.cameras))]
            for lamp in (Output.WHITE_LAMP, Output.UV_LAMP)
        )
        return white, uv

    def save(self, step: Step, calibration: Calibration, outdates: Sequence[Step] = ()) -> None:
        """If every check has passed and the person agrees, record what a step measured."""
        self.dialogue.agree_to_save(f"to {self.path}")
        measured = {name: at for name, at in calibration.measured.items() if name not in outdates}
        measured[step] = f"{datetime.fromtimestamp(self.clock.wall(), UTC):%Y-%m-%d %H:%M} UTC"
        calibration = replace(calibration, measured=measured)
        save_calibration(calibration, self.path)
        self.calibration = calibration
        self.dialogue.tell("Saved.")


def named(name: str, camera: int) -> str:
    """A measurement's name, for the upper camera or the lower."""
    return f"{name} (below)" if camera else name


def rgb_of(frame: U8) -> U8:
    return np.ascontiguousarray(frame[..., :3])
