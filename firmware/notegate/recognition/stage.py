"""Reading a note on the stage through one calibrated camera."""

import math

import numpy as np
from numpy.typing import NDArray

from notegate.config.calibration import (
    GAMMA,
    STAGE_LENGTH_MM,
    STAGE_WIDTH_MM,
    CameraCalibration,
)
from notegate.recognition.geometry import STAGE_HALF_MM, grid, read_map, to_frame, words_of
from notegate.recognition.outline import Locator, Outline
from notegate.recognition.references import Lamps, References, Wear
from notegate.recognition.view import PATCH_SHAPE, View
from notegate_kernels.photometry import glow_ratios
from notegate_kernels.resample import CELL, MESH_FIELDS, halve, lay_mesh, resample, scratch_for

WHITE_LEVEL = 240.0
"""What the white card reads in a view, everywhere and in every colour."""
MARKED_SHARE = 0.35
"""So much of a genuine note may be covered by its own fluorescent marks."""

_TABLE_PITCH_MM = 4
_DARKEST_PAPER = 36.0
"""Below this level of blue there is a window, a hole, or ink that hides the paper."""
_FEWEST_SPOTS = 32
_FINEST_MM_PER_PIXEL = 0.15
"""The frame is halved until its pixels are this coarse: over a quarter of a view's."""


class StageReader:
    """Call `take`, then `locate`, then `view` and `glow`. No array is allocated along the way."""

    def __init__(self, camera: CameraCalibration) -> None:
        self.camera = camera
        geometry, light = camera.geometry, camera.light
        self._references = References(camera)
        self._locator = Locator(camera)

        nodes = (round(mm / _TABLE_PITCH_MM) + 1 for mm in (STAGE_WIDTH_MM, STAGE_LENGTH_MM))
        points = grid(STAGE_HALF_MM, *nodes)
        gains = [WHITE_LEVEL / read_map(m, points) for m in (*light.flat, light.office_glow)]
        self._table = np.ascontiguousarray(np.dstack([to_frame(geometry, points), *gains]), "f4")

        _, rows, columns = PATCH_SHAPE
        self._mesh = np.zeros((rows // CELL + 1, columns // CELL + 1, MESH_FIELDS), np.float32)
        self._scratch = scratch_for(self._mesh)
        self._ratios = np.zeros(rows * columns // CELL**2, np.float32)
        self._patch = np.zeros(PATCH_SHAPE, np.uint8)
        self._gains = np.ones(4, np.float32)
        halvings = math.ceil(math.log2(_FINEST_MM_PER_PIXEL / geometry.mm_per_pixel))
        self._halves = [
            np.zeros((geometry.height >> n, geometry.width >> n), np.uint32)
            for n in range(1, halvings + 1)
        ]

    def take(self, white: NDArray[np.uint8], uv: NDArray[np.uint8]) -> Lamps:
        """Start on a pair of frames, and say how they were lit."""
        self._white = words_of(self.camera.geometry, white)
        self._uv = words_of(self.camera.geometry, uv)
        self._lamps = lamps = self._references.lamps(self._white, self._uv)
        self._gains[:] = [max(share, 0.1) ** (-1 / GAMMA) for share in (*lamps.white, lamps.uv)]
        return lamps

    def wear(self) -> Wear:
        """What the frames show of the rig, if the stage is empty."""
        return self._references.wear(self._white, self._lamps)

    def locate(self) -> Outline | None:
        """Find the note, if there is one."""
        outline = self._locator.locate(self._white, 1 / float(self._gains[1]))
        if outline:
            fit = self._locator.fit
            self._box = lay_mesh(self._table, _TABLE_PITCH_MM, fit, self._gains, self._mesh)
        return outline

    def view(self, outline: Outline) -> View:
        """The located note, upright and evenly lit. The next call overwrites its patch."""
        source, (left, top, right, bottom) = self._white, self._box
        for half in self._halves:
            left, top, right, bottom = left // 2 - 1, top // 2 - 1, right // 2 + 2, bottom // 2 + 2
            halve(source, (left, top, right, bottom), half)
            source = half
        resample(source, 1 << len(self._halves), self._mesh, self._scratch, self._patch)
        return View(self._patch, outline.length_mm / outline.width_mm, outline.size)

    def glow(self) -> float | None:
        """The located note's glow over office paper's. None if too little paper shows to tell.

        Ink dims a glow as it dims blue light, so each spot is taken over its own blue in the white
        frame: a dark photocopy then reads as high as a pale one.
        """
        count = glow_ratios(self._white, self._uv, self._mesh, _DARKEST_PAPER, self._ratios)
        if count < _FEWEST_SPOTS:
            return None
        ratios = self._ratios[:count]
        ratios.sort()
        return float(float(ratios[int(count * (1 - MARKED_SHARE))]) ** GAMMA)
