"""What is measured on one side of a note: its edges by direction, and its colour pattern."""

from dataclasses import dataclass, replace

import numpy as np

from notegate_kernels import edges as edge_kernels
from notegate_kernels.colours import COLOURS_SHAPE
from notegate_kernels.edges import EDGES_SHAPE
from notegate_kernels.jit import I8, zeros

LOG_CURVE = np.rint(255 * np.log1p(np.arange(256) / 16) / np.log1p(255 / 16)).astype(np.uint8)
"""The grey-scale transform. Soil and shade multiply the light; its logarithm's slope stays."""
USUAL_COLOURS = 0.7


@dataclass(slots=True)
class Features:
    """Cells of a note or of an enrolled face. No picture is kept in them."""

    edges: I8
    colours: I8
    colour_contrast: float = 0.0
    """How strong the colour pattern was before it was scaled to a common strength."""
    usual_colours: float = USUAL_COLOURS
    """Of a face: how well, at the least, a true note's colours correlate with these."""

    @classmethod
    def empty(cls) -> "Features":
        return cls(zeros(EDGES_SHAPE, np.int8), zeros(COLOURS_SHAPE, np.int8))

    def copy(self) -> "Features":
        return replace(self, edges=self.edges.copy(), colours=self.colours.copy())

    def turned(self) -> "Features":
        """The same note end for end."""
        colours = self.colours.view(np.uint16)[::-1, ::-1].copy().view(np.int8)
        return replace(self, edges=edge_kernels.turned(self.edges), colours=colours)

    def mirrored(self) -> "Features":
        colours = self.colours.view(np.uint16)[:, ::-1].copy().view(np.int8)
        return replace(self, edges=edge_kernels.mirrored(self.edges), colours=colours)

    def posed(self, *, turned: bool, mirrored: bool) -> "Features":
        """Turned if asked, and then mirrored if asked."""
        features = self.turned() if turned else self
        return features.mirrored() if mirrored else features
