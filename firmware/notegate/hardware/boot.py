"""The lines of the Raspberry Pi's config.txt that depend on the wiring."""

from pathlib import Path

from notegate.config.hardware import Pins
from notegate.hardware.encoder import STEPS
from notegate.rig import Output, RigError


def boot_settings(pins: Pins) -> str:
    """Drive each output off from early boot, and hand the encoder to the kernel."""
    lines = [
        f"gpio={pins[output].gpio}=op,{'dh' if pins[output].level(False) else 'dl'}"
        for output in Output
    ]
    channels = f"pin_a={pins.encoder_a},pin_b={pins.encoder_b}"
    lines.append(f"dtoverlay=rotary-encoder,{channels},steps={STEPS},rollover,steps-per-period=4")
    return "\n".join(lines)


def check_boot_settings(pins: Pins, folder: Path) -> str:
    """Raises `RigError` unless the boot partition holds the settings for these pins."""
    remedy = "run systemd/install.sh, then reboot"
    wanted = {
        "config.txt": ["include notegate.txt"],
        "notegate.txt": ["dtparam=strict_gpiod", *boot_settings(pins).splitlines()],
    }
    for name, lines in wanted.items():
        path = folder / name
        found = path.read_text(errors="replace").splitlines() if path.exists() else []
        if missing := [line for line in lines if line not in found]:
            raise RigError(f"{path} lacks {missing[0]}: {remedy}")
    return "they match the pins"
