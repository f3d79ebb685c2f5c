"""What a simulated camera sees. As in a real one, light adds up linearly and is encoded last.

The optics here run from pixel to stage and share no code with the calibration's, which run the
other way, so that a mistake in one cannot hide in the other.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from notegate.config import calibration as drawings
from notegate.config.calibration import FRAME_HEIGHT, FRAME_WIDTH, GAMMA
from notegate.rig import CameraSettings
from notegate.simulator.flaws import Flaws
from notegate.simulator.sheet import OFFICE_GLOW, PAPER_LEVEL, Pixels, Pose, Sheet

Floats = NDArray[Any]
Box = tuple[slice, slice]

BED_REFLECTANCE = 0.006
INK_REFLECTANCE = 0.02
"""No print is blacker than this, however dark a photograph of it is."""
NOISE_LEVELS = 1.5

_REFLECTANCE = (INK_REFLECTANCE + (1 - INK_REFLECTANCE) * (np.arange(256) / 255) ** GAMMA).astype(
    np.float32
)
_WHITE_POWER = (drawings.CARD_LEVEL / 255) ** GAMMA / float(_REFLECTANCE[PAPER_LEVEL])
_UV_POWER = 0.7 * _WHITE_POWER
_GLOW_COLOUR = np.array([0.19, 0.44, 1.0], np.float32)
_PATCH_REFLECTANCE = 0.72
_NOISE_ROWS = 61
_WHOLE: Box = (slice(0, FRAME_HEIGHT), slice(0, FRAME_WIDTH))


@lru_cache(maxsize=1)
def _noise() -> NDArray[np.int8]:
    """Drawing fresh noise would cost more than the rest, so each frame takes a window on this."""
    count = (FRAME_HEIGHT + _NOISE_ROWS) * FRAME_WIDTH * 3
    noise = np.random.default_rng(0).standard_normal(count, np.float32) * NOISE_LEVELS
    return np.asarray(np.rint(noise), np.int8)


def _colour(plane: Floats) -> Floats:
    return cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB)


class _Scene:
    """All that stays the same from frame to frame while the flaws do."""

    def __init__(self, flaws: Flaws) -> None:
        self.flaws = flaws
        x, y = self._stage_points()
        self.points = cv2.merge([x, y])
        bright_x, bright_y = flaws.brightest_mm
        far_x, far_y = drawings.STAGE_LENGTH_MM / 2, drawings.STAGE_WIDTH_MM / 2
        furthest = (far_x + abs(bright_x)) ** 2 + (far_y + abs(bright_y)) ** 2
        away = ((x - bright_x) ** 2 + (y - bright_y) ** 2) / furthest
        self.light = 1 / (1 + ((1 - flaws.fall_off) ** -0.5 - 1) * away) ** 2
        white, fluorescent = (
            np.clip((drawings.PATCH_LENGTH_MM / 2 - abs(x - at_x)) * 5 + 0.5, 0, 1)
            * np.clip((drawings.PATCH_WIDTH_MM / 2 - abs(y - at_y)) * 5 + 0.5, 0, 1)
            for at_x, at_y in (drawings.WHITE_PATCH_MM, drawings.FLUORESCENT_PATCH_MM)
        )
        self.reflectance = BED_REFLECTANCE + _PATCH_REFLECTANCE * (white + fluorescent)
        self.glow = 0.0005 + _PATCH_REFLECTANCE * (0.012 * white + fluorescent)
        smears: Floats = np.random.default_rng(1).random((14, 24), np.float32) ** 4
        smears = cv2.resize(smears, (FRAME_WIDTH, FRAME_HEIGHT), interpolation=cv2.INTER_CUBIC)
        self.dirt = flaws.dirt * np.clip(smears, 0, 1)

    def _stage_points(self) -> tuple[Floats, Floats]:
        flaws = self.flaws
        centre_x, centre_y = flaws.lens_centre_px
        u = np.arange(FRAME_WIDTH, dtype=np.float32)[None] - ((FRAME_WIDTH - 1) / 2 + centre_x)
        v = np.arange(FRAME_HEIGHT, dtype=np.float32)[:, None] - ((FRAME_HEIGHT - 1) / 2 + centre_y)
        spread = 1 + flaws.barrel * (u * u + v * v) / (FRAME_WIDTH / 2) ** 2
        spread *= drawings.NOMINAL_MM_PER_PIXEL / flaws.scale
        cos, sin = math.cos(math.radians(flaws.turn_deg)), math.sin(math.radians(flaws.turn_deg))
        x, y = (u * cos + v * sin) * spread, (v * cos - u * sin) * spread
        depth = 1 + (flaws.tilt[0] * x + flaws.tilt[1] * y) / 100
        return x / depth + flaws.shift_mm[0], y / depth + flaws.shift_mm[1]


_scene = lru_cache(maxsize=2)(_Scene)


class _Shot:
    """The scene under one state of the lamps and one set of camera settings."""

    def __init__(self, flaws: Flaws, white: bool, uv: bool, settings: CameraSettings) -> None:
        self.scene = scene = _scene(flaws)
        nominal = CameraSettings()
        exposure = settings.exposure_us * settings.gain / (nominal.exposure_us * nominal.gain)
        balance = (settings.red_gain / nominal.red_gain, 1, settings.blue_gain / nominal.blue_gain)
        response = np.array(flaws.cast) * balance * exposure
        visible = _WHITE_POWER * (flaws.white_lamp * white + flaws.leak)
        self.per_reflectance = (response * visible).astype(np.float32)
        self.per_glow = (response * _GLOW_COLOUR * _UV_POWER * flaws.uv_lamp * uv).astype("f4")
        self.blur = math.hypot(0.55, 1.2 * (settings.lens_position - flaws.focus))
        self.passed = scene.light * (1 - 0.5 * scene.dirt)
        self.scattered = scene.light * scene.dirt * 0.06 if flaws.dirt else None
        self.bed = self.radiance(_colour(scene.reflectance), scene.glow)
        self.empty = self.develop(self.bed, _WHOLE)

    def radiance(self, reflectance: Floats, glow: Floats | None) -> Floats:
        """The light from a surface in the brightest place."""
        light: Floats = cv2.transform(reflectance, np.diag(self.per_reflectance))
        if glow is not None:
            light += cv2.transform(_colour(glow), np.diag(self.per_glow))
        return light

    def develop(self, radiance: Floats, box: Box) -> Pixels:
        """Levels for one part of the frame, before noise."""
        light: Floats = radiance * _colour(self.passed[box])
        if self.scattered is not None:
            light += self.radiance(_colour(self.scattered[box]), None)
        taps = 2 * math.ceil(2 * self.blur - 0.2) + 1
        light = np.asarray(cv2.GaussianBlur(light, (taps, taps), self.blur), np.float32)
        light += np.float32(1e-7)  # The power of zero is slow.
        return np.asarray(cv2.convertScaleAbs(cv2.pow(light, 1 / GAMMA), alpha=255), np.uint8)


_shot = lru_cache(maxsize=4)(_Shot)


class Renderer:
    """One camera's frames. Assign to `flaws` to age a lamp, soil the glass or knock the camera."""

    def __init__(self, flaws: Flaws | None = None, seed: int = 0, *, below: bool = False) -> None:
        self.flaws = flaws or Flaws()
        self._below = below
        self._rng = np.random.default_rng([seed, below])

    def render(
        self,
        sheets: Sequence[tuple[Sheet, Pose]] = (),
        *,
        white: bool = False,
        uv: bool = False,
        settings: CameraSettings | None = None,
    ) -> Pixels:
        """A new XBGR8888 frame with these lamps lit. Later sheets lie on top of earlier ones."""
        shot = _shot(self.flaws, white, uv, settings or CameraSettings())
        if self._below:
            sheets = [(s.flipped(), Pose(p.x_mm, -p.y_mm, -p.skew_deg)) for s, p in sheets[::-1]]
        levels = shot.empty
        if box := _box_around(sheets, shot):
            radiance = shot.bed[box]
            for sheet, pose in sheets:
                radiance = _lay(sheet, pose, radiance, shot, box)
            levels = levels.copy()
            levels[box] = shot.develop(radiance, box)
        start = self._rng.integers(_NOISE_ROWS * FRAME_WIDTH * 3)
        noise = _noise()[start : start + levels.size].reshape(levels.shape)
        noisy = cv2.add(levels, noise, dtype=cv2.CV_8U)
        return np.asarray(cv2.cvtColor(noisy, cv2.COLOR_RGB2RGBA), np.uint8)


def _onto(pose: Pose) -> Floats:
    """The affine map from the stage to millimetres from a sheet's centre."""
    cos, sin = math.cos(math.radians(pose.skew_deg)), math.sin(math.radians(pose.skew_deg))
    turn = np.array([[cos, sin], [-sin, cos]])
    return np.column_stack([turn, -turn @ (pose.x_mm, pose.y_mm)])


def _box_around(sheets: Sequence[tuple[Sheet, Pose]], shot: _Shot) -> Box | None:
    """The part of the frame that the sheets change."""
    step = 8
    points = np.ascontiguousarray(shot.scene.points[::step, ::step])
    covered = np.zeros(points.shape[:2], bool)
    for sheet, pose in sheets:
        along, across = cv2.split(np.abs(cv2.transform(points, _onto(pose))))
        covered |= (along < sheet.size.length_mm / 2) & (across < sheet.size.width_mm / 2)
    left, top, columns, rows = (step * n for n in cv2.boundingRect(covered.view(np.uint8)))
    if not rows:
        return None
    margin = step + math.ceil(3 * shot.blur)
    return (
        slice(max(top - margin, 0), top + rows + margin),
        slice(max(left - margin, 0), left + columns + margin),
    )


def _lay(sheet: Sheet, pose: Pose, under: Floats, shot: _Shot, box: Box) -> Floats:
    """The radiance in `box` once the sheet lies over what was there."""
    reflectance = np.asarray(cv2.LUT(sheet.front.picture, _REFLECTANCE))
    glow = None
    if shot.per_glow.any():  # Ink dims the paper's glow as it dims its blue.
        glow = reflectance[..., 2] * sheet.front.glow * np.float32(1 / OFFICE_GLOW)
    opacity = sheet.opacity * np.float32(1 / 255)
    texture = shot.radiance(reflectance, glow) * _colour(opacity)

    rows, columns = opacity.shape
    onto = _onto(pose) * [[columns / sheet.size.length_mm], [rows / sheet.size.width_mm]]
    onto[:, 2] += (columns - 1) / 2, (rows - 1) / 2
    where: Floats = cv2.transform(shot.scene.points[box], onto)
    x, y = cv2.split(where)
    cover = cv2.remap(opacity, x, y, cv2.INTER_LINEAR)
    radiance: Floats = cv2.remap(texture, x, y, cv2.INTER_LINEAR)
    radiance += under * _colour(1 - cover)
    return radiance
