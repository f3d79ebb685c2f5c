"""Proposing: which few faces a note might show, and which way round."""

from typing import Protocol

import numpy as np

from notegate.recognition.features import Features
from notegate.recognition.pack import Pack
from notegate.recognition.view import View
from notegate_kernels import edges
from notegate_kernels.mlp import LINEAR, RELU, dense, dense_int8
from notegate_kernels.ranking import rank

Proposal = tuple[int, bool]
"""A face's index in the pack, and whether the note shows it end for end."""

FEWEST_PROPOSALS, MOST_PROPOSALS = 6, 16
"""Between these, a third of the pack's faces are proposed."""


class Proposer(Protocol):
    patience: int
    """A note that is nothing like this many proposals need not be shown the rest."""

    def propose(self, view: View, note: Features, *, mirrored: bool = False) -> list[Proposal]:
        """The likeliest first. With `mirrored`, the faces whose mirror image the note might be."""


def proposer_of(pack: Pack) -> Proposer:
    return _EdgeProposer(pack) if pack.method == "edges" else _PaperProposer(pack)


class _EdgeProposer:
    """A perceptron on the pooled edge counts, run on the note both ways round."""

    def __init__(self, pack: Pack) -> None:
        arrays = pack.arrays
        self._first = arrays["hidden_weights"], arrays["hidden_scales"], arrays["hidden_biases"]
        self._second = arrays["output_weights"], arrays["output_biases"]
        self._pooled = np.zeros((2, edges.POOLED), np.uint8)
        self._hidden = np.zeros(len(arrays["hidden_biases"]), np.float32)
        self._odds = np.zeros((2, len(pack.faces)), np.float32)
        self._ways = list(zip(self._pooled, self._odds, strict=True))
        count = min(max(len(pack.faces) // 3, FEWEST_PROPOSALS), MOST_PROPOSALS)
        self._best = np.zeros(min(count, self._odds.size), np.int32)
        self.patience = count // 2

    def propose(self, view: View, note: Features, *, mirrored: bool = False) -> list[Proposal]:
        edges.pool(note.edges, self._pooled, mirrored=mirrored)
        for pooled, odds in self._ways:
            dense_int8(pooled, *self._first, RELU, self._hidden)
            dense(self._hidden, *self._second, LINEAR, odds)
        rank(self._odds, self._best)
        count = self._odds.shape[1]
        return [(index % count, index >= count) for index in self._best.tolist()]


class _PaperProposer:
    """The papers' features are the same in a mirror, and do not say which way round a note is."""

    patience = 2 * MOST_PROPOSALS

    def __init__(self, pack: Pack) -> None:
        from notegate.recognition.papers.proposers import proposer  # Compiles their kernels.

        self._faces = proposer(pack)

    def propose(self, view: View, note: Features, *, mirrored: bool = False) -> list[Proposal]:
        faces = self._faces(view)[:MOST_PROPOSALS]
        return [(face, turned) for face in faces for turned in (False, True)]
