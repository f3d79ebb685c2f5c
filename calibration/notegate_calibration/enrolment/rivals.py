"""Which faces resemble each other, and the threshold that each face therefore needs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from notegate.recognition import rules
from notegate.recognition.matcher import WORTH_STUDY, Matcher
from notegate.recognition.pack import Face, Rival
from notegate_calibration.enrolment import review
from notegate_kernels import edges
from notegate_kernels.jit import F32, I8

OF_ITS_CURRENCY, OF_OTHERS = 128, 24
"""How many of the nearest faces, by their pooled edges, each face is compared with. A face counts
twice, once each way round."""
PLAYED_DOWN = 0.55
"""The share of the common design that is taken out of a reference. The numerals and words that
are left then weigh more, which also keeps out values of the series that were not enrolled."""

LOWEST = 0.5
"""No threshold is lower. Faces of one series but different values mostly score less."""
PER_DOUBLING, FEW_FACES = 0.028, 50
"""Each face is another chance for a stranger to match one, so a large pack asks for more."""
OVER_RIVAL, HIGHEST = 0.1, 0.7
"""A face with a look-alike may have others that were not enrolled, so it asks for more than the
look-alike scores; but not for more than a good note can give."""
UNDER_OWN, ENOUGH_PICTURES, HIGHEST_FROM_OWN = 0.15, 5, 0.62
"""A face whose many pictures all score well can ask for nearly as much."""


def with_rivals(faces: Sequence[Face]) -> Iterator[Face]:
    """Each face in turn, with its rivals and with what it shares with them played down."""
    matcher, counts = Matcher(), Counter(face.denomination for face in faces)
    for face, poses in zip(faces, _neighbours(faces), strict=True):
        found, shared = [], np.zeros(face.features.edges.shape, np.float32)
        for other, turned, mirrored in poses:
            matcher.load_features(faces[other].features.posed(turned=turned, mirrored=mirrored))
            rough, mesh = matcher.place(face.features)
            match = matcher.study(face.features, mesh) if rough > WORTH_STUDY else None
            if match and match.edges >= rules.SAME_DESIGN:
                found.append((other, turned, mirrored, match, mesh))
                if not mirrored:
                    shared += matcher.moved.edges * matcher.seen[..., None]
        face = replace(face, own_edges=_without(face.features.edges, shared))
        rivals = []
        for other, turned, mirrored, match, mesh in found:
            matcher.load_features(faces[other].features.posed(turned=turned, mirrored=mirrored))
            left = matcher.glance(face.reference, mesh).edges
            twin = not mirrored and review.may_be_one_face(face, faces[other], match, counts)
            measures = round(match.likeness, 3), round(left, 3)
            rivals.append(Rival(other, turned, mirrored, *measures, twin))
        yield replace(face, rivals=tuple(sorted(rivals, key=lambda rival: -rival.likeness)))


def threshold(face: Face, faces_in_pack: int) -> float:
    """The score that a note needs. It comes from the enrolment pictures and the figures above."""
    needs = [LOWEST + PER_DOUBLING * math.log2(max(faces_in_pack / FEW_FACES, 1))]
    if face.pictures >= ENOUGH_PICTURES:
        needs.append(min(face.worst_score - UNDER_OWN, HIGHEST_FROM_OWN))
    # Playing down what is shared lowers a true note's score too, by this factor.
    whole, own = (one.edges.astype(np.float64).ravel() for one in (face.features, face.reference))
    kept = float(whole @ own / (np.linalg.norm(whole) * np.linalg.norm(own) + 1))
    rivals = [min(r.edges + OVER_RIVAL, HIGHEST) for r in face.rivals if not r.mirrored]
    return round(max(LOWEST, kept * max(needs), *rivals), 3)


def _without(own: I8, shared: F32) -> I8 | None:
    if not shared.any():
        return None
    part = shared * (own * shared).sum() / (shared * shared).sum()
    return np.asarray(np.rint(own - PLAYED_DOWN * part).clip(-127, 127), np.int8)


def _neighbours(faces: Sequence[Face]) -> Iterator[list[tuple[int, bool, bool]]]:
    """For each face, those to compare it with, and whether turned and mirrored."""
    pooled = np.empty((len(faces), 2, edges.POOLED), np.uint8)
    for face, out in zip(faces, pooled, strict=True):
        edges.pool(face.features.edges, out)
    ways = pooled.reshape(-1, edges.POOLED).astype(np.float32)
    ways -= ways.mean(axis=1, keepdims=True)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1
    currencies = np.array([face.denomination.currency for face in faces])
    for index, face in enumerate(faces):
        nearest = np.argsort(-(ways @ ways[2 * index]), kind="stable")
        related = currencies[nearest // 2] == face.denomination.currency
        chosen = np.concatenate([nearest[related][:OF_ITS_CURRENCY], nearest[~related][:OF_OTHERS]])
        others = [
            (way // 2, way % 2 == 1, False)
            for way in chosen.tolist()
            if faces[way // 2].denomination != face.denomination
        ]
        yield [*others, (index, False, True), (index, True, True)]
