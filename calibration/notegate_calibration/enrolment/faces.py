"""Sorting one value's pictures into faces, and merging each face's pictures into one reference.

Averaging keeps the print and wears away what differs from note to note: soil, creases and serial
numbers. File names play no part.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from notegate.recognition.features import USUAL_COLOURS, Features
from notegate.recognition.matcher import WORTH_STUDY, Matcher
from notegate_kernels.jit import F32, U8

SAME_FACE = 0.55
"""The correlation of edges from which two pictures show the same face."""
_COLOUR_ALLOWANCE = 0.05
_ROUNDS = 3
_SEED_TRIALS = 24


@dataclass(frozen=True)
class Merged:
    """One face's reference, and which of the value's pictures went into it."""

    features: Features
    pictures: tuple[int, ...]
    worst_score: float = 0.0


@dataclass(frozen=True)
class _Member:
    picture: int
    patch: U8
    mesh: F32


def find_faces(patches: Sequence[U8], matcher: Matcher) -> list[Merged]:
    """The faces among `patches`, the most often seen first."""
    features = []
    for patch in patches:
        matcher.load(patch)
        features.append(matcher.note.copy())
    left = list(range(len(patches)))
    likeness: dict[int, F32] = {}
    faces = []
    while left:
        trials = left[:: -(-len(left) // _SEED_TRIALS)]
        for trial in trials:
            if trial not in likeness:
                likeness[trial] = _likeness(features[trial], features, left, matcher)
        seed = max(trials, key=lambda trial: float(likeness[trial][left].sum()))
        faces.append(_grow(seed, features[seed], {i: patches[i] for i in left}, matcher))
        left = [i for i in left if i not in faces[-1].pictures]
    return faces


def _likeness(one: Features, features: list[Features], among: list[int], matcher: Matcher) -> F32:
    likeness = np.zeros(len(features), np.float32)
    for way in (one, one.turned()):
        matcher.load_features(way)
        for i in among:
            likeness[i] = max(likeness[i], matcher.place(features[i])[0] - WORTH_STUDY)
    return likeness


def _grow(seed: int, reference: Features, patches: dict[int, U8], matcher: Matcher) -> Merged:
    """Gather the pictures that match, merge them, and gather again against the cleaner merge."""
    alone = Merged(reference, (seed,))
    merged = alone
    for _ in range(_ROUNDS):
        found = (_lay_over(merged.features, i, patch, matcher) for i, patch in patches.items())
        members = [member for member in found if member]
        if len(members) < 2:
            return alone
        merged = _merge(members, matcher)
    return merged


def _lay_over(reference: Features, picture: int, patch: U8, matcher: Matcher) -> _Member | None:
    matcher.load(patch)
    rough, mesh = matcher.place(reference)
    if matcher.place(reference.turned())[0] > rough:
        patch = np.ascontiguousarray(patch[:, ::-1, ::-1])
        matcher.load(patch)
        rough, mesh = matcher.place(reference)
    if rough > WORTH_STUDY and matcher.study(reference, mesh).edges > SAME_FACE:
        return _Member(picture, patch, mesh)
    return None


def _merge(members: list[_Member], matcher: Matcher) -> Merged:
    # The reference lies where the pictures do on average, so that none is far from it.
    centre = np.mean([member.mesh for member in members], axis=0)
    moved, masks, contrasts = [], [], []
    for member in members:
        matcher.load(member.patch)
        matcher.move(member.mesh - centre)
        masks.append(matcher.seen[..., None].astype(np.int32))
        moved.append(np.dstack([matcher.moved.edges, matcher.moved.colours]) * masks[-1])
        contrasts.append(matcher.note.colour_contrast)
    total, weight = np.sum(moved, axis=0), np.sum(masks, axis=0)

    def mean(total: np.ndarray, weight: np.ndarray, count: int) -> Features:
        cells = np.rint(total / np.maximum(weight, count / 2)).astype(np.int8)
        # The palest picture, bar outliers, says how little colour a true note may show.
        contrast = float(np.quantile(contrasts, 0.1))
        return Features(cells[..., :-2].copy(), cells[..., -2:].copy(), contrast)

    trials = []  # Each picture against the merge of the others.
    for member, cells, mask in zip(members, moved, masks, strict=True):
        matcher.load(member.patch)
        others = mean(total - cells, weight - mask, len(members) - 1)
        trials.append(matcher.study(others, member.mesh - centre))
    # Print of one hue has hardly any pattern, and the face's own pictures show it.
    colours = float(np.quantile([match.colours for match in trials], 0.05))
    usual = min(colours - _COLOUR_ALLOWANCE, USUAL_COLOURS)
    return Merged(
        replace(mean(total, weight, len(members)), usual_colours=usual),
        tuple(member.picture for member in members),
        min(match._replace(usual_colours=usual).score for match in trials),
    )
