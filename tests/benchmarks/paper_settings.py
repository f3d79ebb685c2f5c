"""The two settings that the papers leave open, measured on enrolment pictures alone."""

import numpy as np

from notegate.recognition.papers import markov, slcrec
from notegate.recognition.picture import view_of_picture
from notegate.simulator.sheet import sheet_of_picture
from notegate.simulator.wear import worn
from notegate_calibration.papers.slcrec import train_network
from notegate_kernels.canny import Thresholds
from tests.benchmarks import sets
from tests.benchmarks.staging import Stage
from tests.benchmarks.table import print_table

UNITS = {
    8: "OpenCV's",
    12: "",
    16: "",
    20: "the Java detector's",
    32: "a quarter of OpenCV's",
    64: "",
}
FOLDS = 4


def held_out_accuracy(features, classes, folds):
    right = 0
    for fold in set(folds):
        out = folds == fold
        layers = train_network(features[~out], classes[~out], classes.max() + 1)
        arrays = dict(zip(("only_hidden", "only_output"), layers, strict=True))
        network = slcrec.Network(arrays, "only", slcrec.INPUTS, classes.max() + 1)
        right += sum(
            network.best(f)[0] == c for f, c in zip(features[out], classes[out], strict=True)
        )
    return right / len(classes)


def canny_units():
    columns = []
    for name in ("lkr", "irr", "bdt"):
        paths, values = zip(*sets.labelled(name, "enrol"), strict=True)
        views = [view_of_picture(sets.lying(path)) for path in paths]
        classes = np.array([sorted(set(values)).index(value) for value in values], np.int32)
        # In lkr the scans teach the photographs, and the photographs the scans.
        folds = np.arange(len(paths)) % (2 if name == "lkr" else FOLDS)
        columns.append([])
        for units in UNITS:
            rows = slcrec.EdgeRows(Thresholds(*(t / units for t in slcrec.PUBLISHED_THRESHOLDS)))
            features = np.array([rows.published(view) for view in views])
            edgeless = np.mean(features[:, : slcrec.BANDS].max(axis=1) == 0)
            accuracy = held_out_accuracy(features, classes, folds)
            columns[-1].append(f"{accuracy:.1%} ({edgeless:.0%})")
    print("SLCRec on held-out enrolment pictures: named right (and with no edge at all)\n")
    print_table(
        ["Units to a slope of 1", "", "lkr", "irr", "bdt"],
        zip(UNITS, UNITS.values(), *columns, strict=True),
    )


def markov_threshold():
    rng, diagonals, distances = np.random.default_rng(1), markov.Diagonals(), []
    stage = Stage(rng)
    for path, value in sets.labelled("world", "enrol")[::7]:
        sheet = sheet_of_picture(sets.lying(path), sets.sizes("world")[value])
        intact, used = stage.view(sheet), stage.view(worn(sheet, rng))
        method = markov.Markov({"references": diagonals.describe(intact)[None]}, [sheet.size])
        distances.append(method.distances(diagonals.describe(used), used.size)[0])
    print(f"Markov distance from {len(distances)} intact scans to themselves with simulated wear\n")
    shares = (50, 90, 95, 99)
    print_table(
        [f"{share}% under" for share in shares], [np.percentile(distances, shares).astype(int)]
    )


if __name__ == "__main__":
    canny_units()
    markov_threshold()
