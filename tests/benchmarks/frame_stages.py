"""The time of each stage from a frame to a view, on frames that are read from memory."""

import statistics

import numpy as np

from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import shipped_pack
from notegate.simulator.photographs import Photographs
from tests.benchmarks import sets
from tests.benchmarks.staging import Stage
from tests.benchmarks.table import print_table

STAGES = ("light", "locate", "resample", "ultraviolet")


def main():
    pack, stage = shipped_pack("LKR"), Stage(np.random.default_rng(0))
    inspector, sheet = Inspector(pack, stage.calibration), Photographs(pack.sizes).sheet
    shots = [stage.shoot(sheet(path)) for path, _ in sets.labelled("lkr", "test")[::12]]
    inspector.warm_up()
    times = [inspector.inspect(*shot).times_ms for shot in shots * 30]
    columns = [[one[name] for one in times] for name in STAGES]
    columns.append([sum(own) for own in zip(*columns, strict=True)])
    medians = [f"{statistics.median(column) * 1000:.0f}" for column in columns]
    print_table(["", *STAGES, "together"], [["median, µs", *medians]])


if __name__ == "__main__":
    main()
