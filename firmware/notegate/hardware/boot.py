"""The lines of the Raspberry Pi's config.txt that depend on the wiring."""

from notegate.config.hardware import Pins
from notegate.hardware.encoder import STEPS
from notegate.rig import Output


def boot_settings(pins: Pins) -> str:
    """Drive each output off from early boot, and hand the encoder to the kernel."""
    lines = [
        f"gpio={pins[output].gpio}=op,{'dh' if pins[output].level(False) else 'dl'}"
        for output in Output
    ]
    channels = f"pin_a={pins.encoder_a},pin_b={pins.encoder_b}"
    lines.append(f"dtoverlay=rotary-encoder,{channels},steps={STEPS},rollover,steps-per-period=4")
    return "\n".join(lines)
