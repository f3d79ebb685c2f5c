"""Verification: lay one note over a reference and measure how well they agree."""

from typing import NamedTuple

import numpy as np

from notegate.recognition.features import LOG_CURVE, USUAL_COLOURS, Features
from notegate.recognition.verdict import REGION_COLUMNS, REGION_ROWS, Refusal
from notegate.recognition.view import PATCH_SHAPE
from notegate_kernels.align import MESH_SHAPE, Aligner
from notegate_kernels.cells import COLUMNS, ROWS
from notegate_kernels.colours import ColourReader
from notegate_kernels.compare import Comparer
from notegate_kernels.edges import EdgeCounter
from notegate_kernels.grey import to_grey
from notegate_kernels.jit import F32, U8, zeros
from notegate_kernels.warp import Warper

DARKEST, BRIGHTEST = 12, 250
"""Mean levels beyond which a picture holds too little to read."""
FAINTEST_PRINT = 0.35
"""The mean slope, in transformed grey levels a pixel, of bare paper and sensor noise."""
MONOCHROME = 0.002
"""A face with less colour contrast was enrolled in black and white."""
WORTH_STUDY = 0.25
"""The rough correlation from which a note may show a face."""

_BENDS = 2
_HALVES = np.s_[:, : COLUMNS // 2], np.s_[:, COLUMNS // 2 :], np.s_[: ROWS // 2], np.s_[ROWS // 2 :]


class Match(NamedTuple):
    """One comparison. Correlations run from about 0, unrelated, to 1, identical."""

    edges: float
    colours: float
    halves: list[list[float]]
    """Those two again, in the left, right, top and bottom half."""
    coverage: float
    """The share of the reference that lies within the picture."""
    usual_colours: float
    """The reference's."""

    @property
    def colour_shortfall(self) -> float:
        return max(self.usual_colours - self.colours, 0.0)

    @property
    def score(self) -> float:
        """The edges decide. A middling colour pattern proves nothing, since a soiled rim or a
        table top has one too, so only a poor or a very good one counts."""
        merit = min(max(self.colours - USUAL_COLOURS, 0.0), 0.2)
        return self.edges + 0.5 * merit - 0.3 * self.colour_shortfall

    @property
    def balance(self) -> float:
        """The worse half's agreement over the better half's, whichever way the note is cut."""
        left, right, top, bottom = (
            max(e + 0.5 * c, 0.01) for e, c in zip(*self.halves, strict=True)
        )
        return min(left / right, right / left, top / bottom, bottom / top)

    @property
    def likeness(self) -> float:
        """For choosing between references, so the same measure for all of them."""
        return 0.9 * self.edges + 0.1 * self.colours


class Matcher:
    """Holds one note, and the working memory to compare it with references."""

    def __init__(self) -> None:
        self.note = Features.empty()
        self.grey = zeros(PATCH_SHAPE[1:], np.uint8)
        self.moved = Features.empty()
        """The note as last laid over a reference."""
        self._moved_grey = zeros(PATCH_SHAPE[1:], np.uint8)
        self._has_pixels = False
        self._counter, self._colours = EdgeCounter(), ColourReader()
        self._aligner, self._bender = Aligner(), Aligner()
        self._warper, self._comparer = Warper(), Comparer()

    @property
    def seen(self) -> U8:
        """Which cells of `moved` came from within the note."""
        return self._warper.seen

    def load(self, patch: U8) -> tuple[Refusal, str] | None:
        """Measure a note. Returns why it cannot be read, if it cannot."""
        to_grey(patch, LOG_CURVE, self.grey)
        slope = self._counter.count(self.grey, self.note.edges)
        level, self.note.colour_contrast = self._colours.read(patch, self.note.colours)
        self._aligner.load(self.note.edges)
        self._has_pixels = True
        if not DARKEST <= level <= BRIGHTEST:
            refusal = Refusal.TOO_DARK if level < DARKEST else Refusal.TOO_BRIGHT
            return refusal, f"its mean level is {level:.0f} of 255"
        if slope < FAINTEST_PRINT:
            return Refusal.BLANK, f"its level changes by {slope:.2f} a pixel"
        return None

    def load_features(self, features: Features) -> None:
        """Take an enrolled face as the note, to compare faces with each other."""
        self.note.edges[:], self.note.colours[:] = features.edges, features.colours
        self._aligner.load(self.note.edges)
        self._has_pixels = False

    def place(self, reference: Features, *, widely: bool = True) -> tuple[float, F32]:
        """A rough correlation of the edges, and the mesh that gives it."""
        mesh = np.empty(MESH_SHAPE, np.float32)
        return self._aligner.fit(reference.edges, mesh, widely=widely), mesh

    def place_half(self, reference: Features, half: int) -> tuple[float, F32]:
        """As `place`, led by one of `Match.halves` alone."""
        self.moved.edges[:] = 0
        self.moved.edges[_HALVES[half]] = self.note.edges[_HALVES[half]]
        self._bender.load(self.moved.edges)
        mesh = np.empty(MESH_SHAPE, np.float32)
        return self._bender.fit(reference.edges, mesh), mesh

    def move(self, mesh: F32, *, sharply: bool = True) -> None:
        """Fill `moved` and `seen`."""
        self._warper.follow(mesh)
        self._warper.colours(self.note.colours, self.moved.colours)
        if sharply and self._has_pixels:
            self._warper.pixels(self.grey, self._moved_grey)
            self._counter.count(self._moved_grey, self.moved.edges)
        else:
            self._warper.edges(self.note.edges, self.moved.edges)

    def glance(self, reference: Features, mesh: F32) -> Match:
        """Compare through `mesh` as it is. This is enough for a flat note in good state."""
        self.move(mesh, sharply=False)
        return self._compare(reference)

    def study(self, reference: Features, mesh: F32) -> Match:
        """Bend `mesh`, in place, to follow creases, and then compare."""
        for _ in range(_BENDS):
            self.move(mesh, sharply=False)
            self._bender.load(self.moved.edges)
            self._bender.bend(reference.edges, mesh)
        self.move(mesh)
        return self._compare(reference)

    def regions(self) -> list[float]:
        """The last comparison's edge correlation in each of the verdict's regions."""
        return self._comparer.regions(REGION_ROWS, REGION_COLUMNS)

    def _compare(self, reference: Features) -> Match:
        moved = self.moved
        edges, colours, coverage = self._comparer.compare(
            moved.edges, reference.edges, moved.colours, reference.colours, self.seen
        )
        halves = self._comparer.halves.tolist()
        if reference.colour_contrast < MONOCHROME:
            colours, halves[1] = edges, halves[0]
        return Match(edges, colours, halves, coverage, reference.usual_colours)
