"""A simulated rig and a simulated person at it. Only this part of the bench knows their truth."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from notegate.config.calibration import STAGE_LENGTH_MM, STAGE_WIDTH_MM
from notegate.errors import NotegateError
from notegate.folders import find_labelled
from notegate.money import Denomination, Size
from notegate.simulator.fakes import blank_paper
from notegate.simulator.photographs import Photographs
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.sheet import (
    NOTE_GLOW,
    OFFICE_GLOW,
    PAPER_LEVEL,
    PIXELS_PER_MM,
    Pose,
    Sheet,
    shape_of,
    sheet_of_picture,
)
from notegate.simulator.xts import XTS_SIZES, xts_note
from notegate_calibration.bench import target
from notegate_calibration.bench.pieces import Flat, Gauge

Wallet = Mapping[Denomination, Sequence[Callable[[], Sheet]]]
"""For each value, the ways in which the person can offer it."""

_STAGE = Size(STAGE_LENGTH_MM, STAGE_WIDTH_MM)
_LAID_WITHIN = np.array([0.5, 0.3, 0.15])
"""Millimetres along and across the stage, and degrees."""
_CUT_WITHIN_MM = 0.5


def wallet_of(folder: Path | None) -> Wallet:
    """The photographs under `folder`, or else both sides of each test note."""
    if folder is None:
        return {note: [partial(_test_note, note, back) for back in (0, 1)] for note in XTS_SIZES}
    photographs, paths = Photographs({}), dict[Denomination, list[Path]]()
    for picture in find_labelled(folder):
        paths.setdefault(picture.denomination, []).append(picture.path)

    def two_sided(own: list[Path], index: int) -> Sheet:
        """A value's pictures of one side tend to stand together, so the back comes from afar."""
        sheet, back = (photographs.sheet(own[i % len(own)]) for i in (index, index + len(own) // 2))
        return sheet_of_picture(sheet.front.picture, sheet.size, back.front.picture)

    return {
        note: [
            partial(two_sided, own, turn // 2 + turn % 2 * len(own) // 2)
            for turn in range(len(own))
        ]
        for note, own in paths.items()
    }


def _test_note(note: Denomination, back: int) -> Sheet:
    return xts_note(note).flipped() if back else xts_note(note)


def _target() -> Sheet:
    zoom = round(target.MODULE_MM * PIXELS_PER_MM)
    board = np.minimum(target.modules(), PAPER_LEVEL).repeat(zoom, axis=0).repeat(zoom, axis=1)
    margins = [
        ((whole - part) // 2,) * 2
        for whole, part in zip(shape_of(_STAGE), board.shape, strict=True)
    ]
    page = cv2.merge([np.pad(board, margins, constant_values=PAPER_LEVEL)] * 3)
    return sheet_of_picture(np.asarray(page, np.uint8), _STAGE, glow=OFFICE_GLOW)


_FLAT: dict[Flat, Callable[[], Sheet]] = {
    Flat.TARGET: _target,
    Flat.TARGET_DOWN: lambda: _target().flipped(),
    Flat.WHITE_CARD: partial(blank_paper, _STAGE, NOTE_GLOW),
    Flat.OFFICE_PAPER: partial(blank_paper, _STAGE),
    Flat.GENUINE_NOTE: partial(xts_note, max(XTS_SIZES)),
}


class SimulatedHands:
    """`pieces.Hands` that do as they are asked, about as exactly as a careful person."""

    def __init__(self, rig: SimulatedRig, wallet: Wallet, seed: int = 0) -> None:
        self._rig, self._wallet = rig, wallet
        self._rng = np.random.default_rng([seed, 7])
        self._turns = Counter[Denomination]()

    def lay(self, piece: Flat | None) -> None:
        pose = Pose(*self._rng.uniform(-_LAID_WITHIN, _LAID_WITHIN).tolist())
        self._rig.lay(_FLAT[piece]() if piece else None, pose)

    def insert(self, piece: Gauge | Denomination) -> None:
        if isinstance(piece, Gauge):
            length = piece.size.length_mm + self._rng.uniform(-_CUT_WITHIN_MM, _CUT_WITHIN_MM)
            sheet = blank_paper(Size(length, piece.size.width_mm))
        elif ways := self._wallet.get(piece):
            sheet = ways[self._turns[piece] % len(ways)]()
            self._turns[piece] += 1
        else:
            raise NotegateError(f"the simulated person has no {piece}: give pictures with --notes")
        self._rig.insert(sheet.turned() if self._rng.random() < 0.5 else sheet)
