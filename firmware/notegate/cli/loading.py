"""The pack and the calibration that a config names, fit for taking real money."""

from contextlib import suppress

from notegate.config import Config
from notegate.config.calibration import Calibration, load_calibration
from notegate.errors import NotegateError
from notegate.money import TEST_CURRENCY
from notegate.recognition.pack import SHIPPED, Pack
from notegate.rig import CameraSettings


class NotSetUp(NotegateError):
    """A step of setting up is still to do. The service runs, but takes no note."""


def pack_for(config: Config) -> Pack:
    shipped = {path.stem: path for path in SHIPPED.glob("*.pack")}
    path = shipped.get(config.pack.upper(), config.pack_path)
    if not path.exists():
        raise NotSetUp(
            f'{path}: no pack: make one with notegate-calibrate wizard, or set pack = "LKR"'
        )
    try:
        pack = Pack.load(path)
    except (NotegateError, OSError) as error:
        raise NotSetUp(str(error)) from None
    if any(note.currency == TEST_CURRENCY for note in pack.denominations):
        raise NotegateError(
            f"{path}: the pack holds XTS test notes, which anyone can print: "
            "set pack to one of real notes"
        )
    if unsized := [str(note) for note in pack.denominations if note not in pack.sizes]:
        more = f" and {len(unsized) - 3} more" if len(unsized) > 3 else ""
        raise NotSetUp(
            f"{path}: the pack has no size for {', '.join(unsized[:3])}{more}: "
            "put a sizes.csv beside the pictures and run notegate-calibrate enrol again"
        )
    return pack


def calibration_for(config: Config) -> Calibration:
    try:
        return load_calibration(config.calibration_path, len(config.camera.numbers))
    except (NotegateError, OSError) as error:
        raise NotSetUp(str(error)) from None


def calibrated_settings(config: Config) -> list[CameraSettings]:
    """The cameras' settings, or none on a machine that is not calibrated yet."""
    with suppress(NotSetUp):
        return [camera.settings for camera in calibration_for(config).cameras]
    return []
