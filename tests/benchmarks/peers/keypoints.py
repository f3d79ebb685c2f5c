"""ORB and SIFT with RANSAC in OpenCV, set up for speed.

The note is scaled down, all references share one approximate index, and only the few with the
most matches are fitted. The score is the best fit's count of inliers.
"""

import cv2
import numpy as np

REFERENCES_PER_VALUE = 8

KD_TREES = {"algorithm": 1, "trees": 2}
HASHING = {"algorithm": 6, "table_number": 6, "key_size": 16, "multi_probe_level": 1}


class Keypoints:
    """Detection, matching and fitting are timed. Cropping, scaling and greying are not."""

    passes = 1

    def __init__(self, name, pictures, labels):
        # The quickest settings tried that still told every sampled lkr note from the strangers.
        if name == "ORB":
            self.length, self.shortlist = 320, 6
            self.detector = cv2.ORB_create(500, nlevels=4, edgeThreshold=15, fastThreshold=7)
        else:
            self.length, self.shortlist = 256, 3
            self.detector = cv2.SIFT_create(300, contrastThreshold=0.02)
        self.labels, self.points, descriptors = [], [], []
        for label in sorted(set(labels)):
            own = [p for p, other in zip(pictures, labels, strict=True) if other == label]
            spread = np.linspace(0, len(own) - 1, min(len(own), REFERENCES_PER_VALUE)).astype(int)
            for index in spread:
                points, found = self.describe(self.prepare(own[index]))
                if len(points):
                    self.labels.append(label)
                    self.points.append(points)
                    descriptors.append(found)
        cv2.setRNGSeed(0)
        self.matcher = cv2.FlannBasedMatcher(HASHING if name == "ORB" else KD_TREES, {"checks": 32})
        self.matcher.add(descriptors)
        self.matcher.train()

    def prepare(self, picture):
        shape = self.length, round(self.length * picture.shape[0] / picture.shape[1])
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, shape, interpolation=cv2.INTER_AREA)

    def describe(self, grey):
        keypoints, descriptors = self.detector.detectAndCompute(grey, None)
        return cv2.KeyPoint_convert(keypoints), descriptors

    def run(self, grey):
        points, descriptors = self.describe(grey)
        pairs = {}
        for match in self.matcher.match(descriptors) if len(points) else ():
            pairs.setdefault(match.imgIdx, {})[match.trainIdx] = match.queryIdx
        best = None, 0
        for index in sorted(pairs, key=lambda index: -len(pairs[index]))[: self.shortlist]:
            if len(pairs[index]) >= 4:
                theirs, ours = list(pairs[index]), list(pairs[index].values())
                _, inliers = cv2.estimateAffine2D(
                    points[ours], self.points[index][theirs], ransacReprojThreshold=5, maxIters=500
                )
                if inliers is not None and inliers.sum() > best[1]:
                    best = self.labels[index], int(inliers.sum())
        return best

    def answer(self, result):
        return result
