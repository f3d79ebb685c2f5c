"""The `light` step: exposure, white balance, flat field, leaks and the ultraviolet limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from msgspec.structs import replace
from numpy.polynomial.legendre import legvander2d

from notegate.config.calibration import (
    CARD_LEVEL,
    GAMMA,
    GRID_COLUMNS,
    GRID_ROWS,
    CameraCalibration,
    Geometry,
    Light,
)
from notegate.recognition.geometry import (
    STAGE_HALF_MM,
    Points,
    grid,
    indices_of,
    read_map,
    words_of,
)
from notegate.recognition.references import LEAK_SERVICE, bed_groups, levels_at
from notegate.recognition.stage import StageReader
from notegate.rig import CameraSettings, Output
from notegate_calibration.bench.exposure import expose
from notegate_calibration.bench.patches import find_patches
from notegate_calibration.bench.pieces import Flat
from notegate_calibration.bench.station import Station, named, rgb_of
from notegate_kernels.jit import F32, U8

MOST_FALL_OFF = 0.6
FLAT_WITHIN = 0.03
OFFICE_LEVELS = (70, 250)
"""Office paper's glow must stand clear of the noise everywhere, and clip nowhere."""
LIGHTEST_BED = 50
"""Black ink reads about this, and a note's edge must show against the bed."""
MOST_GENUINE_GLOW = 0.25
LEAST_LIMIT = 0.2
"""Leaves room for a note that has been through the wash, however dull the one measured."""

_SPOTS = grid(STAGE_HALF_MM - 5, 19, 37)
"""Where a card is read: far enough in that it need not be laid exactly."""
_DEGREES = [6, 4]


@dataclass(frozen=True)
class _Card:
    settings: CameraSettings
    flat: list[tuple[float, ...]]


def light(station: Station) -> None:
    station.begin("Light", "optics")
    before = station.calibration.cameras
    station.lay(Flat.WHITE_CARD)
    cards = [_white_card(station, number, camera) for number, camera in enumerate(before)]
    station.dialogue.conclude()
    station.lay(Flat.OFFICE_PAPER)
    glows = [_office_paper(station, n, camera.geometry) for n, camera in enumerate(before)]
    station.lay(None)
    cameras = []
    for number, (camera, card, glow) in enumerate(zip(before, cards, glows, strict=True)):
        white, uv = (station.frame(number, lamp) for lamp in (Output.WHITE_LAMP, Output.UV_LAMP))
        station.dialogue.section.pictures[named("Empty, under ultraviolet", number)] = rgb_of(uv)
        bed = _bed(station, number, camera.geometry, white)
        patches = find_patches(station.dialogue, number, camera.geometry, white, uv)
        red, green, blue = card.flat
        lit = Light((red, green, blue), bed, glow, LEAST_LIMIT, *patches)
        cameras.append(CameraCalibration(card.settings, camera.geometry, lit))
    station.dialogue.conclude()
    station.lay(Flat.GENUINE_NOTE)
    cameras = [_with_limit(station, number, camera) for number, camera in enumerate(cameras)]
    station.lay(None)
    station.save("light", replace(station.calibration, cameras=tuple(cameras)))


def _spots(geometry: Geometry, frame: U8) -> F32:
    """The red, green and blue of a 4 mm square at each of `_SPOTS`."""
    squares = _SPOTS.reshape(-1, 1, 2) + grid((2, 2), 9, 9).reshape(-1, 2)
    levels = levels_at(words_of(geometry, frame), indices_of(geometry, squares))
    return levels.reshape(*_SPOTS.shape[:2], 3)


def _as_map(levels: F32) -> tuple[float, ...]:
    """A smooth surface through levels at `_SPOTS`, which leaves out the paper's own mottling."""

    def terms(points: Points) -> Points:
        x, y = (points / STAGE_HALF_MM).reshape(-1, 2).T
        return np.asarray(legvander2d(x, y, _DEGREES))

    weights = np.linalg.lstsq(terms(_SPOTS), np.log(levels.clip(1)).ravel(), rcond=None)[0]
    nodes = np.exp(terms(grid(STAGE_HALF_MM, GRID_ROWS, GRID_COLUMNS)) @ weights)
    return tuple(nodes.clip(20, 255).round(2).tolist())


def _white_card(station: Station, number: int, camera: CameraCalibration) -> _Card:
    dialogue, geometry = station.dialogue, camera.geometry

    def brightest(frame: U8) -> F32:
        return np.asarray(np.quantile(_spots(geometry, frame), 0.99, axis=(0, 1)), np.float32)

    settings = expose(station, number, camera.settings, brightest)
    dialogue.check(
        named("White balance", number),
        f"red gain {settings.red_gain:.2f}, blue gain {settings.blue_gain:.2f}",
    )
    levels = _spots(geometry, station.frame(number, Output.WHITE_LAMP))
    flat = [_as_map(levels[..., channel]) for channel in range(3)]
    fall_off = 1 - (levels[..., 1].min() / levels[..., 1].max()) ** GAMMA
    dialogue.check(
        named("Fall-off", number),
        f"{fall_off:.0%} from the brightest place to the darkest",
        fall_off <= MOST_FALL_OFF,
        "Cover the whole stage with the card. Then spread the light: add a diffuser or more LEDs.",
    )
    check_flatness(station, number, geometry, flat, FLAT_WITHIN)
    leak = float(((_spots(geometry, station.frame(number)) / levels.clip(1)) ** GAMMA).max())
    dialogue.check(
        named("Light leaks", number),
        f"{leak:.1%} of the white lamp's light, with the lamps off",
        leak < LEAK_SERVICE,
        "Close the box, and cover its gaps and any indicator lights with black tape.",
    )
    return _Card(settings, flat)


def check_flatness(
    station: Station,
    number: int,
    geometry: Geometry,
    flat: Sequence[tuple[float, ...]],
    most: float,
) -> None:
    """How even a fresh frame of the white card is, once `flat` has corrected it."""
    card = _spots(geometry, station.frame(number, Output.WHITE_LAMP))
    corrected = card / np.dstack([read_map(channel, _SPOTS) for channel in flat])
    corrected /= np.maximum(corrected.mean(axis=(0, 1)), 1e-3)
    uneven = float(abs(corrected**GAMMA - 1).max())
    station.dialogue.check(
        named("Flat field", number),
        f"within {uneven:.1%} of flat after correction",
        uneven <= most,
        "Use a clean, uncreased card and clean the glass. Look for a dead LED, or a lamp that "
        "glares in the glass or is dimmed by PWM. Then run `notegate-calibrate light`.",
    )
    for caption, levels in (("as seen", card), ("corrected", corrected * CARD_LEVEL)):
        picture = np.asarray(cv2.resize(cv2.convertScaleAbs(levels), None, fx=10, fy=10), np.uint8)
        station.dialogue.section.pictures[named(f"White card {caption}", number)] = picture


def _office_paper(station: Station, number: int, geometry: Geometry) -> tuple[float, ...]:
    blue = _spots(geometry, station.frame(number, Output.UV_LAMP))[..., 2]
    low, high = OFFICE_LEVELS
    if blue.max() > high:
        remedy = "Dim the ultraviolet lamp, and check the ultraviolet-cut filter on the lens."
    else:
        remedy = (
            "Use bright white office paper, not recycled. Check that the ultraviolet lamp lights "
            "the whole stage and that the glass passes 365 nm."
        )
    station.dialogue.require(
        named("Office paper", number),
        f"glows at {blue.min():.0f} to {blue.max():.0f} (aim {low} to {high})",
        bool(low <= blue.min() and blue.max() <= high),
        remedy,
    )
    return _as_map(blue)


def _bed(station: Station, number: int, geometry: Geometry, white: U8) -> tuple[float, ...]:
    bed = levels_at(words_of(geometry, white), bed_groups(geometry)).mean(axis=1)
    station.dialogue.require(
        named("Empty bed", number),
        f"reads up to {bed.max():.0f} (aim under {LIGHTEST_BED})",
        bed.max() < LIGHTEST_BED,
        "Clear the stage, clean the glass, and line the bed with matte black flock.",
    )
    return tuple(bed.astype(float).round(2).tolist())


def _with_limit(station: Station, number: int, camera: CameraCalibration) -> CameraCalibration:
    """The limit lies half way, as a ratio, between a genuine note's glow and office paper's."""
    dialogue, reader = station.dialogue, StageReader(camera)
    white, uv = (station.frame(number, lamp) for lamp in (Output.WHITE_LAMP, Output.UV_LAMP))
    reader.take(white, uv)
    glow = reader.glow() if reader.locate() else None
    dialogue.require(
        named("Genuine note", number),
        "not found" if glow is None else f"glows at {glow:.0%} of office paper",
        glow is not None and glow <= MOST_GENUINE_GLOW,
        "Lay a real, unwashed banknote flat in the middle: a printed test note will not do. If a "
        "real one glows, the lamp's own light reaches the camera: fit an ultraviolet-cut filter.",
    )
    limit = round(max(math.sqrt(glow or 0), LEAST_LIMIT), 3)
    dialogue.check(named("Ultraviolet limit", number), f"{limit:.0%} of office paper's glow")
    return replace(camera, light=replace(camera.light, uv_limit=limit))
