"""What the reference patches and the empty bed say about the lamps, the glass and the camera."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from notegate.config.calibration import (
    GAMMA,
    GRID_COLUMNS,
    GRID_ROWS,
    PATCH_LENGTH_MM,
    PATCH_WIDTH_MM,
    CameraCalibration,
    Geometry,
)
from notegate.recognition.geometry import STAGE_HALF_MM, Points, grid, indices_of
from notegate.recognition.inspection import LightFault
from notegate.recognition.verdict import Refusal
from notegate_kernels.photometry import mean_levels

Words = NDArray[np.uint32]

LAMP_FAULT = (0.6, 1.4)
LAMP_SERVICE = (0.8, 1.2)
"""A lamp's light over what it was at calibration. Inside the first range it is corrected for."""
LEAK_FAULT, LEAK_SERVICE = 0.04, 0.015
"""Visible light in the ultraviolet frame, over the white lamp's."""
MOVED_MM = 0.4
DIRTY_SHARE = 0.01
CLIPPED = 252

PATCH_MIDDLE = grid((PATCH_LENGTH_MM / 4, PATCH_WIDTH_MM / 5), 5, 16).reshape(-1, 2)
PATCH_SURROUND = grid((PATCH_LENGTH_MM / 2 + 3, PATCH_WIDTH_MM / 2 + 1.5), 41, 111).reshape(-1, 2)


def levels_at(frame: Words, groups: NDArray[np.int32]) -> NDArray[np.float32]:
    """The mean red, green and blue of each group of pixels."""
    means = np.empty((len(groups), 3), np.float32)
    mean_levels(frame.reshape(-1), groups, means)
    return means


def bed_groups(geometry: Geometry) -> NDArray[np.int32]:
    """Pixels around each node of the calibration's maps."""
    nodes = grid(STAGE_HALF_MM, GRID_ROWS, GRID_COLUMNS).reshape(-1, 1, 2)
    around = nodes + grid((4, 4), 6, 6).reshape(-1, 2)
    return indices_of(geometry, np.clip(around, -STAGE_HALF_MM, STAGE_HALF_MM))


def patch_offset(frame: Words, surround: NDArray[np.int32]) -> Points:
    """How far the middle of a patch lies from the middle of its `PATCH_SURROUND` pixels."""
    light = levels_at(frame, surround[:, None])[:, 1] ** GAMMA + 1e-6
    return np.asarray(light @ PATCH_SURROUND / light.sum())


class Lamps(NamedTuple):
    """The light in one pair of frames, over the light at calibration."""

    white: tuple[float, float, float]
    uv: float
    leak: float
    clipped: bool

    def fault(self) -> tuple[LightFault, Refusal, str] | None:
        """Why these frames must not be judged."""
        low, high = LAMP_FAULT
        if self.leak > LEAK_FAULT:
            detail = f"the ultraviolet frame holds {self.leak:.0%} of the white lamp's light"
            return LightFault.LIGHT_LEAK, Refusal.TOO_BRIGHT, detail
        for lamp, name, least, most in (
            (LightFault.WHITE_LAMP, "white", min(self.white), max(self.white)),
            (LightFault.UV_LAMP, "fluorescent", self.uv, self.uv),
        ):
            if least < low:
                return lamp, Refusal.TOO_DARK, f"the {name} patch reads {least:.0%} of normal"
            if most > high or self.clipped:
                return lamp, Refusal.TOO_BRIGHT, f"the {name} patch reads {most:.0%} of normal"
        return None


class Wear(NamedTuple):
    """What an empty stage shows beyond the lamps' output."""

    moved_mm: float
    dirty: float
    """The share of the bed that looks lighter than it did."""


class References:
    """Reads one camera's patches and bed against its calibration."""

    def __init__(self, camera: CameraCalibration) -> None:
        self._light = light = camera.light
        centres = np.array(
            [[(p.x_mm, p.y_mm)] for p in (light.white_patch, light.fluorescent_patch)]
        )
        self._middles = indices_of(camera.geometry, centres + PATCH_MIDDLE)
        self._surrounds = indices_of(camera.geometry, centres + PATCH_SURROUND)
        self._bed_groups = bed_groups(camera.geometry)
        self._bed = np.array(light.bed)
        self._means = np.empty((2, 3), np.float32)

    def lamps(self, white: Words, uv: Words) -> Lamps:
        """Read both patches. This runs for every note."""
        patch = self._light.white_patch
        mean_levels(white.ravel(), self._middles, self._means)
        (red, green, blue), _ = self._means.tolist()
        mean_levels(uv.ravel(), self._middles, self._means)
        (_, stray, _), (_, _, glowing) = self._means.tolist()
        was = patch.under_white
        shares = (red / was[0]) ** GAMMA, (green / was[1]) ** GAMMA, (blue / was[2]) ** GAMMA
        glow = (glowing / self._light.fluorescent_patch.under_uv[2]) ** GAMMA
        leak = (stray**GAMMA - patch.under_uv[1] ** GAMMA) / was[1] ** GAMMA
        return Lamps(shares, glow, max(leak, 0.0), max(red, green, blue) > CLIPPED)

    def wear(self, white: Words, lamps: Lamps) -> Wear:
        """Read a white frame of the empty stage."""
        moved = max(np.hypot(*patch_offset(white, surround)) for surround in self._surrounds)
        bed = levels_at(white, self._bed_groups).mean(axis=1)
        lighter = bed > self._bed * lamps.white[1] ** (1 / GAMMA) * 1.05 + 1
        return Wear(float(moved), float(lighter.mean()))


class Finding(NamedTuple):
    """One measure of drift."""

    name: str
    reading: str
    well: bool
    remedy: str


def findings(lamps: Lamps, wear: Wear) -> list[Finding]:
    """Each measure of drift against the limit at which service is due."""
    low, high = LAMP_SERVICE
    white = max(lamps.white, key=lambda share: abs(share - 1))
    renew = "Clean or replace the lamp, then run `notegate-calibrate light`."
    return [
        Finding("White lamp", f"{white:.0%} of its calibrated light", low < white < high, renew),
        Finding(
            "Ultraviolet lamp",
            f"{lamps.uv:.0%} of its calibrated light",
            low < lamps.uv < high,
            renew,
        ),
        Finding(
            "Stray light",
            f"{lamps.leak:.1%} of the white lamp's",
            lamps.leak < LEAK_SERVICE,
            "Close the box and cover its gaps.",
        ),
        Finding(
            "Camera",
            f"moved by {wear.moved_mm:.2f} mm",
            wear.moved_mm < MOVED_MM,
            "Tighten its mount, then run `notegate-calibrate optics` and `light`.",
        ),
        Finding(
            "Glass",
            f"dirt over {wear.dirty:.0%} of the stage",
            wear.dirty < DIRTY_SHARE,
            "Clean the glass and brush the bed.",
        ),
    ]
