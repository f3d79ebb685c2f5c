"""Finding the two reference patches beside the empty stage."""

import cv2
import numpy as np

from notegate.config.calibration import (
    CARD_LEVEL,
    GAMMA,
    PATCH_LENGTH_MM,
    PATCH_WIDTH_MM,
    STAGE_WIDTH_MM,
    Geometry,
    Patch,
)
from notegate.recognition.geometry import Points, indices_of, to_stage, words_of
from notegate.recognition.references import PATCH_MIDDLE, PATCH_SURROUND, levels_at, patch_offset
from notegate_calibration.bench.dialogue import Dialogue
from notegate_calibration.bench.station import named
from notegate_kernels.jit import U8

LEVELS = (80, 240)
"""A patch must read well above the noise, with room for its lamp to grow brighter."""
MOST_WHITE_GLOW = 0.25
"""The white patch's glow over the fluorescent one's. It must stay dark to show stray light."""


def find_patches(
    dialogue: Dialogue, camera: int, geometry: Geometry, white: U8, uv: U8
) -> tuple[Patch, Patch]:
    """The white patch and the fluorescent one, wherever they were stuck."""
    centres = _centres(geometry, white)
    dialogue.require(
        named("Patches", camera),
        f"{len(centres)} of 2 found beside the stage",
        len(centres) == 2,
        f"Stick both, {PATCH_LENGTH_MM:g} x {PATCH_WIDTH_MM:g} mm, lengthwise beside the stage and "
        "clear of it, wholly in the camera's view. Black out anything else that is light.",
    )
    patches = [read_patch(geometry, centre, white, uv) for centre in centres]
    plain, glowing = sorted(patches, key=lambda patch: patch.under_uv[2])
    low, high = LEVELS
    dialogue.require(
        named("White patch", camera),
        f"reads {plain.under_white[1]:.0f}, and {plain.under_uv[2]:.0f} under ultraviolet",
        low <= min(plain.under_white)
        and max(plain.under_white) <= high
        and plain.under_uv[2] ** GAMMA <= MOST_WHITE_GLOW * glowing.under_uv[2] ** GAMMA,
        f"It must read {low} to {high} and not glow: use PTFE tape or unbrightened cotton paper "
        "for one patch and office paper for the other, where both lamps reach them.",
    )
    dialogue.require(
        named("Fluorescent patch", camera),
        f"glows at {glowing.under_uv[2]:.0f}",
        low <= glowing.under_uv[2] <= high,
        f"It must glow at {low} to {high}: cut it from office paper, and light it like the stage.",
    )
    return plain, glowing


def _centres(geometry: Geometry, white: U8) -> list[Points]:
    light = (white[..., 1] > CARD_LEVEL / 3).view(np.uint8)
    _, _, boxes, middles = cv2.connectedComponentsWithStats(light)
    area = PATCH_LENGTH_MM * PATCH_WIDTH_MM / geometry.mm_per_pixel**2
    fits = np.abs(boxes[:, cv2.CC_STAT_AREA] / area - 1) < 0.5
    centres = []
    for centre in to_stage(geometry, middles)[fits]:
        for _ in range(5):  # Until the drift check, which looks for it this way, finds no drift.
            around = indices_of(geometry, centre + PATCH_SURROUND)
            centre += patch_offset(words_of(geometry, white), around)
        if abs(centre[1]) > (STAGE_WIDTH_MM + PATCH_WIDTH_MM) / 2:
            centres.append(centre)
    return centres


def read_patch(geometry: Geometry, centre: Points, white: U8, uv: U8) -> Patch:
    middle = indices_of(geometry, centre + PATCH_MIDDLE)[None]
    lit, glowing = (
        tuple(levels_at(words_of(geometry, frame), middle)[0].tolist()) for frame in (white, uv)
    )
    return Patch(float(centre[0]), float(centre[1]), lit, glowing)
