"""The `[pins]` and `[camera]` sections: how the parts are wired to the Raspberry Pi."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from notegate.rig import Input, Output

Gpio = Annotated[int, Meta(ge=2, le=27)]  # BCM numbers. 0 and 1 belong to a HAT's EEPROM.
Pixels = Annotated[int, Meta(ge=240, le=4608, multiple_of=2)]
CameraNumber = Annotated[int, Meta(ge=0, le=3)]

LAST_PULLED_UP = 8  # At power-up the board pulls GPIO 0-8 high and the others low.


class Pin(Struct, frozen=True, forbid_unknown_fields=True):
    """One line, and the level at which its part is on or its sensor is active."""

    gpio: Gpio
    active: Literal["high", "low"]

    def level(self, active: bool) -> bool:
        """The line's level for a state. It is its own inverse: the state for a level."""
        return active == (self.active == "high")


class Pins(Struct, frozen=True, forbid_unknown_fields=True):
    """Inputs are pulled up, so by default a cut wire reads as blocked, absent or inhibited."""

    feed_forward: Pin = Pin(17, "high")
    feed_reverse: Pin = Pin(27, "high")
    accept_gate: Pin = Pin(22, "high")
    return_gate: Pin = Pin(23, "high")
    white_lamp: Pin = Pin(24, "high")
    uv_lamp: Pin = Pin(25, "high")
    status_light: Pin = Pin(16, "high")
    pulse: Pin = Pin(26, "high")
    inlet: Pin = Pin(5, "high")
    stage: Pin = Pin(6, "high")
    exit: Pin = Pin(13, "high")
    cashbox: Pin = Pin(19, "low")
    inhibit: Pin = Pin(12, "high")
    encoder_a: Gpio = 20
    encoder_b: Gpio = 21

    def __post_init__(self) -> None:
        users: dict[int, str] = {}
        for name, gpio in self.numbers.items():
            if users.setdefault(gpio, name) != name:
                raise ValueError(
                    f"GPIO {gpio} is used by both {users[gpio]} and {name}: give one another pin"
                )
        for output in Output:
            pin = self[output]
            if pin.active == "high" and pin.gpio <= LAST_PULLED_UP:
                raise ValueError(
                    f"{output} would be on from power-up, when GPIO {pin.gpio} is pulled high: "
                    f"use a GPIO above {LAST_PULLED_UP}"
                )

    def __getitem__(self, part: Input | Output) -> Pin:
        pin: Pin = getattr(self, part)
        return pin

    @property
    def numbers(self) -> dict[str, int]:
        """Every GPIO in use, by its key."""
        parts: list[Input | Output] = [*Output, *Input]
        encoder = {"encoder_a": self.encoder_a, "encoder_b": self.encoder_b}
        return {str(part): self[part].gpio for part in parts} | encoder


class Cameras(Struct, frozen=True, forbid_unknown_fields=True):
    """The sensor mode and frame size. Exposure, colour and focus come from the calibration.

    Two cameras share these, since libcamera takes one tuning file for a whole process.
    """

    model: Annotated[str, Meta(pattern=r"^\w+$")] = "imx708"
    above: CameraNumber = 0
    below: CameraNumber | None = None
    sensor_size: tuple[Pixels, Pixels] = (2304, 1296)
    bit_depth: Literal[8, 10, 12] = 10
    frame_size: tuple[Pixels, Pixels] = (1152, 648)
    frame_rate: Annotated[float, Meta(ge=10, le=120)] = 56.0

    def __post_init__(self) -> None:
        if self.above == self.below:
            raise ValueError(f"above and below are both camera {self.above}: change or remove one")

    @property
    def numbers(self) -> tuple[int, ...]:
        """libcamera's numbers, in the order of `Rig.cameras`."""
        return (self.above,) if self.below is None else (self.above, self.below)
