"""How a simulated rig differs from the drawings. Only the simulator may read this."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Flaws:
    """The defaults are a well-built rig, for which the nominal calibration holds."""

    scale: float = 1.0
    """Pixels per millimetre, over the nominal figure."""
    barrel: float = 0.0
    """The share by which the frame's left and right edges are drawn in."""
    turn_deg: float = 0.0
    shift_mm: tuple[float, float] = (0.0, 0.0)
    tilt: tuple[float, float] = (0.0, 0.0)
    """The change of scale over 100 mm along and across the path."""
    lens_centre_px: tuple[float, float] = (0.0, 0.0)
    focus: float = 6.5
    """The lens position at which the stage is sharp."""
    fall_off: float = 0.1
    """The share of the light that is lost at the stage's darkest corner."""
    brightest_mm: tuple[float, float] = (10.0, -5.0)
    cast: tuple[float, float, float] = (1.0, 1.0, 1.0)
    white_lamp: float = 1.0
    uv_lamp: float = 1.0
    """Each lamp's output over the nominal one: less as it ages, 0 when it is dead."""
    leak: float = 0.0
    """Daylight in the box, as a share of the nominal white lamp."""
    dirt: float = 0.0
    """From 0 for clean glass to 1 for filthy."""
    wheel: float = 1.0
    """True travel per encoder count, over the nominal figure."""


def hidden_flaws(seed: int) -> Flaws:
    """A carelessly built rig. Each main error is at its full size, in a direction set by `seed`."""
    rng = np.random.default_rng([seed, 5])

    def either_way(amount: float) -> float:
        return amount if rng.random() < 0.5 else -amount

    def pair(x: float, y: float) -> tuple[float, float]:
        return rng.uniform(-x, x), rng.uniform(-y, y)

    warmth = either_way(rng.uniform(0.15, 0.3))
    return Flaws(
        scale=1 + either_way(0.1),
        barrel=rng.uniform(0.025, 0.05),
        turn_deg=either_way(3.0),
        shift_mm=pair(3.0, 1.0),
        tilt=pair(0.008, 0.008),
        lens_centre_px=pair(6.0, 6.0),
        focus=rng.uniform(5.0, 8.0),
        fall_off=0.35,
        brightest_mm=pair(25.0, 12.0),
        cast=(1 + warmth, 1.0, 1 - warmth),
        white_lamp=rng.uniform(0.75, 1.25),
        uv_lamp=rng.uniform(0.7, 1.0),
        wheel=1 + either_way(0.03),
    )


def neglected(flaws: Flaws) -> Flaws:
    """The same rig with tired lamps, dirty glass and a knocked camera. It still takes notes."""
    x, y = flaws.shift_mm
    return replace(
        flaws,
        white_lamp=flaws.white_lamp * 0.77,
        uv_lamp=flaws.uv_lamp * 0.75,
        dirt=0.06,
        shift_mm=(x + 0.5, y + 0.3),
    )
