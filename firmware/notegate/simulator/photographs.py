"""Photographs of notes as sheets of their true size."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from notegate.folders import denomination_of
from notegate.money import Denomination, Size
from notegate.pictures import read_picture
from notegate.recognition.pack import Pack
from notegate.recognition.picture import view_of_note
from notegate.recognition.recogniser import Recogniser
from notegate.simulator.sheet import Pixels, Sheet, sheet_of_picture
from notegate.sizes import sizes_in

_USUAL_LENGTH_MM, _WIDTHS_MM = 145.0, (60.0, 85.0)
_FOLDERS_UP = 3
"""sizes.csv may lie with the picture, with its value's folder or with its currency's."""


class Photographs:
    """Gives each picture the size in the sizes.csv beside it, else the pack's for its folder.

    Any other picture gets the size of the value that it shows in `pack`, so that size alone cannot
    refuse it, or failing that the enrolled size nearest its own shape.
    """

    def __init__(self, enrolled: Mapping[Denomination, Size], pack: Pack | None = None) -> None:
        self._enrolled, self._pack = enrolled, pack
        self._listed: dict[Path, Mapping[Denomination, Size]] = {}

    def sheet(self, path: Path) -> Sheet:
        """The picture on note paper, with an unprinted back. Raises `NotegateError`."""
        return self._sheet(read_picture(path), self._true_size(path))

    def upload(self, data: bytes) -> Sheet:
        """The same for a picture that has no folder."""
        return self._sheet(read_picture(data), None)

    def _sheet(self, picture: Pixels, size: Size | None) -> Sheet:
        short, long = sorted(picture.shape[:2])
        size = size or self._shown_size(picture) or self._likely_size(long / short)
        return sheet_of_picture(picture, size)

    @cached_property
    def _recogniser(self) -> Recogniser | None:
        """Not the loop's, whose buffers belong to another thread."""
        return Recogniser(self._pack) if self._pack else None

    def _shown_size(self, picture: Pixels) -> Size | None:
        """A picture's shape is too rough to tell apart values that differ by 5 mm."""
        shown = self._recogniser and self._recogniser.judge(view_of_note(picture)).denomination
        return self._enrolled.get(shown) if shown else None

    def _true_size(self, path: Path) -> Size | None:
        denomination = denomination_of(path)
        if denomination is None:
            return None
        for folder in path.absolute().parents[:_FOLDERS_UP]:
            if folder not in self._listed:
                self._listed[folder] = sizes_in(folder)
            if denomination in self._listed[folder]:
                return self._listed[folder][denomination]
        return self._enrolled.get(denomination)

    def _likely_size(self, aspect: float) -> Size:
        width = min(max(_USUAL_LENGTH_MM / aspect, _WIDTHS_MM[0]), _WIDTHS_MM[1])
        return min(
            self._enrolled.values(),
            key=lambda size: abs(math.log(size.length_mm / size.width_mm / aspect)),
            default=Size(_USUAL_LENGTH_MM, width),
        )
