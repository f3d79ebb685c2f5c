"""Which faces resemble each other, and the threshold that each face therefore needs."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from notegate.recognition import rules
from notegate.recognition.matcher import WORTH_STUDY, Matcher
from notegate.recognition.pack import Face, Rival
from notegate_kernels import edges

OF_ITS_CURRENCY, OF_OTHERS = 128, 24
"""How many of the nearest faces, by their pooled edges, each face is compared with. A face counts
twice, once each way round."""

LOWEST = 0.5
"""No threshold is lower. Faces of one series but different values mostly score less."""
PER_DOUBLING, FEW_FACES = 0.028, 50
"""Each face is another chance for a stranger to match one, so a large pack asks for more."""
OVER_RIVAL, HIGHEST = 0.06, 0.7
"""A face with a look-alike may have others that were not enrolled, so it asks for more than the
look-alike scores; but not for more than a good note can give."""
UNDER_OWN, ENOUGH_PICTURES, HIGHEST_FROM_OWN = 0.15, 5, 0.62
"""A face whose many pictures all score well can ask for nearly as much."""


def find_rivals(faces: Sequence[Face]) -> Iterator[tuple[Rival, ...]]:
    """For each face in turn: other values' faces and its own mirror image, the likest first."""
    pooled = np.empty((len(faces), 2, edges.POOLED), np.uint8)
    for face, out in zip(faces, pooled, strict=True):
        edges.pool(face.features.edges, out)
    ways = pooled.reshape(-1, edges.POOLED).astype(np.float32)
    ways -= ways.mean(axis=1, keepdims=True)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1
    currencies = np.array([face.denomination.currency for face in faces])
    matcher = Matcher()
    for index, face in enumerate(faces):
        nearest = np.argsort(-(ways @ ways[2 * index]), kind="stable")
        related = currencies[nearest // 2] == face.denomination.currency
        chosen = np.concatenate([nearest[related][:OF_ITS_CURRENCY], nearest[~related][:OF_OTHERS]])
        poses = [
            (way // 2, way % 2 == 1, False)
            for way in chosen.tolist()
            if faces[way // 2].denomination != face.denomination
        ]
        rivals = []
        for other, turned, mirrored in [*poses, (index, False, True), (index, True, True)]:
            matcher.load_features(faces[other].features.posed(turned=turned, mirrored=mirrored))
            rough, mesh = matcher.place(face.features)
            if rough > WORTH_STUDY:
                match = matcher.study(face.features, mesh)
                if match.edges >= rules.SAME_DESIGN:
                    rivals.append(Rival(other, turned, mirrored, match.likeness, match.score))
        yield tuple(sorted(rivals, key=lambda rival: -rival.likeness))


def threshold(face: Face, faces_in_pack: int) -> float:
    """The score that a note needs. It comes from the enrolment pictures and the figures above."""
    needs = [LOWEST + PER_DOUBLING * math.log2(max(faces_in_pack / FEW_FACES, 1))]
    needs += [min(r.score + OVER_RIVAL, HIGHEST) for r in face.rivals if not r.mirrored]
    if face.pictures >= ENOUGH_PICTURES:
        needs.append(min(face.worst_score - UNDER_OWN, HIGHEST_FROM_OWN))
    return round(max(needs), 3)
