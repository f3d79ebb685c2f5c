"""Setting a camera's exposure, gain and white balance by trial."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from notegate.config.calibration import CARD_LEVEL, GAMMA
from notegate.rig import CameraSettings, Output
from notegate_calibration.bench.station import Station, named, rgb_of
from notegate_kernels.jit import F32, U8

SHORTEST_US, LONGEST_US = 100, 8000
"""A longer exposure would delay each of a note's two frames."""
MOST_GAIN = 8.0
_COLOUR_GAINS = (0.5, 8.0)
_TRIALS = 10
_CLOSE_ENOUGH = 2.0


Meter = Callable[[U8], F32]
"""The red, green and blue of what should be white in a frame."""


def nearest_exposure(
    station: Station, camera: int, settings: CameraSettings, meter: Meter
) -> CameraSettings:
    """Apply and return the settings at which `meter` comes nearest to `CARD_LEVEL`."""
    apply = station.rig.cameras[camera].apply
    settings = apply(settings)
    for _ in range(_TRIALS):
        levels = meter(station.frame(camera, Output.WHITE_LAMP))
        if abs(levels - CARD_LEVEL).max() < _CLOSE_ENOUGH:
            break
        settings = apply(_corrected(settings, levels))
    return settings


def expose(station: Station, camera: int, settings: CameraSettings, meter: Meter) -> CameraSettings:
    """The `nearest_exposure`, checked on a fresh frame and shown."""
    settings = nearest_exposure(station, camera, settings, meter)
    levels = meter(frame := station.frame(camera, Output.WHITE_LAMP))
    if not (settled := bool(abs(levels - CARD_LEVEL).max() < 2 * _CLOSE_ENOUGH)):
        station.dialogue.section.pictures[named("What the camera sees", camera)] = rgb_of(frame)
    if levels.min() > CARD_LEVEL:
        remedy = "It is too bright: dim the white lamp, and keep it out of the glass's reflection."
    else:
        remedy = (
            "Check that the white lamp lights, is white and steady, and that the paper is in view."
        )
    station.dialogue.require(
        named("Exposure", camera),
        f"{settings.exposure_us / 1000:.2f} ms, gain {settings.gain:.1f}; "
        f"white reads {levels[0]:.0f}/{levels[1]:.0f}/{levels[2]:.0f}",
        settled,
        remedy,
    )
    return settings


def _corrected(settings: CameraSettings, levels: F32) -> CameraSettings:
    # A clipped level says only that there is too much light.
    red, green, blue = np.where(levels > 253, 0.5, (CARD_LEVEL / levels.clip(60)) ** GAMMA).tolist()
    total = settings.exposure_us * settings.gain * green
    exposure = int(np.clip(total, SHORTEST_US, LONGEST_US))
    return replace(
        settings,
        exposure_us=exposure,
        gain=float(np.clip(total / LONGEST_US, 1, MOST_GAIN)),
        red_gain=float(np.clip(settings.red_gain * red / green, *_COLOUR_GAINS)),
        blue_gain=float(np.clip(settings.blue_gain * blue / green, *_COLOUR_GAINS)),
    )
