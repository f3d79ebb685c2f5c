"""Which faces resemble each other, and the threshold that each face therefore needs."""

from collections.abc import Iterator, Sequence

import numpy as np

from notegate.recognition.matcher import WORTH_STUDY, Matcher
from notegate.recognition.pack import Face, Rival
from notegate_kernels import edges

NEIGHBOURS = 48
"""How many of the nearest faces, by their pooled edges, each face is compared with."""
USUAL = 0.5


def find_rivals(faces: Sequence[Face]) -> Iterator[tuple[Rival, ...]]:
    """For each face in turn: other values' faces and its own mirror image, the likest first."""
    pooled = np.empty((len(faces), 2, edges.POOLED), np.uint8)
    for face, out in zip(faces, pooled, strict=True):
        edges.pool(face.features.edges, out)
    ways = pooled.reshape(-1, edges.POOLED).astype(np.float32)
    ways -= ways.mean(axis=1, keepdims=True)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1
    matcher = Matcher()
    for index, face in enumerate(faces):
        poses = [
            (way // 2, way % 2 == 1, False)
            for way in np.argsort(-(ways @ ways[2 * index]), kind="stable")[:NEIGHBOURS].tolist()
            if faces[way // 2].denomination != face.denomination
        ]
        matcher.load_features(face.features)
        rivals = []
        for other, turned, mirrored in [*poses, (index, False, True), (index, True, True)]:
            reference = faces[other].features.posed(turned=turned, mirrored=mirrored)
            rough, mesh = matcher.place(reference)
            if rough > WORTH_STUDY:
                likeness = round(matcher.study(reference, mesh).score, 3)
                rivals.append(Rival(other, turned, mirrored, likeness))
        yield tuple(sorted(rivals, key=lambda rival: -rival.likeness))


def thresholds(faces: Sequence[Face]) -> list[float]:
    return [USUAL for face in faces]
