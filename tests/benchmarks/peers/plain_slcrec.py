"""SLCRec written plainly in OpenCV and NumPy, and beside it the same method on the kernels.

Both start from the note in colour, 256 pixels long, and end with the network's answer.
"""

import cv2
import numpy as np

from notegate.recognition.papers import slcrec
from notegate.recognition.view import PATCH_SHAPE, View
from notegate_calibration.papers.slcrec import train_network

SOBEL_GAIN = 8


class _Slcrec:
    passes = 3

    def __init__(self, pictures, labels):
        self.values = sorted(set(labels))
        features = np.array([self.describe(self.prepare(picture)) for picture in pictures])
        classes = np.array([self.values.index(label) for label in labels], np.int32)
        self.layers = train_network(features.astype(np.float32), classes, len(self.values))

    def answer(self, result):
        return self.values[result[0]], float(result[1])


class PlainSlcrec(_Slcrec):
    def prepare(self, picture):
        shape = PATCH_SHAPE[2], round(PATCH_SHAPE[2] * picture.shape[0] / picture.shape[1])
        return cv2.resize(picture, shape, interpolation=cv2.INTER_AREA)

    def describe(self, picture):
        grey = cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), slcrec.CURVE)
        smooth = cv2.GaussianBlur(grey, (15, 15), 1.2)
        # OpenCV has two thresholds. Nothing under the paper's third counts, so it is the lower.
        limits = slcrec.CANNY.suppression * SOBEL_GAIN, slcrec.CANNY.upper * SOBEL_GAIN
        edges = cv2.Canny(smooth, *limits, L2gradient=True)
        by_row = cv2.reduce(edges, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
        counts = np.add.reduceat(by_row, np.arange(slcrec.BANDS) * len(edges) // slcrec.BANDS)
        return np.append(counts / max(counts.max(), 1), 1)

    def run(self, picture):
        signal = self.describe(picture)
        for layer in self.layers:
            signal = 1 / (1 + np.exp(-(layer[:, :-1] @ signal + layer[:, -1])))
        return signal.argmax(), signal.max()


class KernelSlcrec(_Slcrec):
    def __init__(self, pictures, labels):
        self.rows = slcrec.EdgeRows()
        super().__init__(pictures, labels)
        arrays = dict(zip(("only_hidden", "only_output"), self.layers, strict=True))
        self.network = slcrec.Network(arrays, "only", slcrec.INPUTS, len(self.values))

    def prepare(self, picture):
        small = cv2.resize(picture, PATCH_SHAPE[:0:-1], interpolation=cv2.INTER_AREA)
        return View(small.transpose(2, 0, 1).copy(), picture.shape[1] / picture.shape[0])

    def describe(self, view):
        return self.rows.published(view)

    def run(self, view):
        return self.network.best(self.describe(view))
