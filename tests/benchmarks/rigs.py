"""Calibrate carelessly built simulated rigs with the wizard, then feed real photographs to each.

By default the photographs are dealt out among the rigs. With --all, each calibrated rig gets all.
"""

import argparse
import contextlib
import io
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from notegate.config.calibration import GAMMA, load_calibration, nominal_calibration
from notegate.money import Size
from notegate.pictures import raise_error
from notegate.recognition.geometry import to_frame, to_stage
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import Pack
from notegate.recognition.stage import StageReader
from notegate.simulator.fakes import blank_paper
from notegate.simulator.flaws import hidden_flaws
from notegate.simulator.offers import photographs
from notegate.simulator.photographs import Photographs
from notegate.simulator.renderer import Renderer
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.session import feed_through
from notegate.simulator.sheet import Pose
from notegate_calibration.bench.patches import read_patch
from notegate_calibration.cli import main as calibrate
from tests.benchmarks import sets
from tests.benchmarks.table import print_table

BLANKS = [
    (Size(length, width), Pose(x, y, skew))
    for length, width in ((115, 60), (143, 67), (170, 85))
    for x, y, skew in ((0, 0, 0), (4, 1.5, 5), (-4, -1.5, -5))
]


@dataclass
class Result:
    """The worst errors, in millimetres and as a share of the light, and what became of notes."""

    length: float = 0.0
    width: float = 0.0
    sensor: float = 0.0
    light: float = 0.0
    counts: Counter = field(default_factory=Counter)

    def measured(self, seen, true):
        self.length = max(self.length, abs(seen.length_mm - true.length_mm))
        self.width = max(self.width, abs(seen.width_mm - true.width_mm))

    def cells(self):
        n = self.counts
        return [
            *(f"{error:.2f}" for error in (self.length, self.width, self.sensor)),
            f"{self.light:.1%}",
            f"{n['credited']} of {n['genuine']}",
            n["wrong"],
            f"{n['false']} of {n['strangers']}",
        ]


def worst(results):
    errors = (
        max(getattr(r, name) for r in results) for name in ("length", "width", "sensor", "light")
    )
    return Result(*errors, sum((result.counts for result in results), Counter()))


def wizard(seed, state, *options):
    words = ["wizard", "--simulate", "--yes", "--seed", str(seed), "--state", str(state), *options]
    with contextlib.redirect_stdout(io.StringIO()) as said:
        if calibrate(words):
            sys.exit(f"{said.getvalue()}\nthe wizard failed on rig {seed}")
    return load_calibration(state / "calibration.json", simulated=True)


def uncalibrated(flaws, measured):
    """The drawings' figures, and only where the patches show and what they read.

    Without even that, the machine would report a dead lamp and take nothing.
    """
    nominal, renderer, patches = nominal_calibration(), Renderer(flaws), {}
    (camera,), (true,) = nominal.cameras, measured.cameras
    frames = renderer.render(white=True), renderer.render(uv=True)
    for name in ("white_patch", "fluorescent_patch"):
        patch = getattr(true.light, name)
        place = to_stage(
            camera.geometry, to_frame(true.geometry, np.array([patch.x_mm, patch.y_mm]))
        )
        patches[name] = read_patch(camera.geometry, place, *frames)
    return replace(nominal, cameras=(replace(camera, light=replace(camera.light, **patches)),))


def measure_blanks(flaws, calibration):
    """Sizes and evenness as the acceptor's views have them, against the simulator's truth."""
    result, camera = Result(), calibration.cameras[0]
    renderer, reader = Renderer(flaws), StageReader(camera)
    uv = renderer.render(uv=True, settings=camera.settings)
    for size, pose in BLANKS:
        blank = blank_paper(size)
        reader.take(renderer.render([(blank, pose)], white=True, settings=camera.settings), uv)
        if not (outline := reader.locate()):
            continue
        result.measured(outline.size, size)
        inner = reader.view(outline).patch[:, 4:-4, 4:-4].transpose(1, 2, 0).astype(np.float32)
        light = cv2.resize(inner, (31, 15), interpolation=cv2.INTER_AREA) ** GAMMA
        result.light = max(result.light, float(abs(light / light.mean() - 1).max()))
        rig = SimulatedRig(flaws=flaws)
        ((start, end),) = blank.beam_spans(pose.y_mm, pose.skew_deg)
        sensed = calibration.feed.length_mm(round((end - start) / rig.world.mm_per_count))
        result.sensor = max(result.sensor, abs(sensed - (end - start)))
    return result


def try_rig(seed, calibration, pack, pictures):
    """Run the real loop. A note that a faulted machine never takes counts as not credited."""
    flaws = hidden_flaws(seed)
    result, rig = measure_blanks(flaws, calibration), SimulatedRig(flaws=flaws, seed=seed)
    rig.cameras[0].apply(calibration.cameras[0].settings)
    values = {str(path): value for path, value in pictures}
    sizing = Photographs(sets.sizes("lkr"))
    offers = photographs([path for path, _ in pictures], sizing, seed, raise_error)
    with tempfile.TemporaryDirectory() as state:
        inspector = Inspector(pack, calibration)
        records = feed_through(
            rig, inspector, calibration.feed, pack.denominations, offers, Path(state)
        )
    result.counts.update("genuine" if value else "strangers" for value in values.values())
    for record in records:
        value = values[record.file]
        if value and record.size:
            result.measured(record.size, sets.sizes("lkr")[value])
        if record.outcome == "credited":
            right = record.denomination == value
            result.counts["credited" if right else "wrong" if value else "false"] += 1
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", type=int, default=20)
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    pictures = sets.labelled("lkr", "test") + sets.strangers()
    enrolled, results = Pack.load(sets.pack_file("lkr")), {}
    with tempfile.TemporaryDirectory() as folder:
        wizard(args.rigs, Path(folder), "--notes", str(sets.NOTES / "lkr" / "enrol"))
        captured = Pack.load(Path(folder) / "notes.pack")
        for seed in range(args.rigs):
            calibration, share = wizard(seed, Path(folder) / str(seed)), pictures[seed :: args.rigs]
            for name, arguments in {
                "calibrated, pack of lkr/enrol": (
                    calibration,
                    enrolled,
                    pictures if args.all else share,
                ),
                "calibrated, pack captured on another rig": (calibration, captured, share),
                "uncalibrated, pack of lkr/enrol": (
                    uncalibrated(hidden_flaws(seed), calibration),
                    enrolled,
                    share,
                ),
            }.items():
                results.setdefault(name, []).append(result := try_rig(seed, *arguments))
                print(f"rig {seed}, {name}:", *result.cells(), sep="  ", file=sys.stderr)
    header = ["length, mm", "width, mm", "sensor, mm", "light", "credited", "wrong", "strangers"]
    print(f"\nThe worst error and the total count over {args.rigs} simulated rigs:\n")
    print_table(["", *header], [[name, *worst(own).cells()] for name, own in results.items()])
    calibrated = results["calibrated, pack of lkr/enrol"]
    total, fewest = (
        worst(calibrated),
        min(r.counts["credited"] / r.counts["genuine"] for r in calibrated),
    )
    print(f"The worst calibrated rig credited {fewest:.1%} of the genuine notes.")
    accepted = fewest if args.all else total.counts["credited"] / total.counts["genuine"]
    exact = max(total.length, total.width) <= 0.3 and total.light <= 0.03
    met = exact and accepted >= 0.995 and not total.counts["wrong"] + total.counts["false"]
    print("Targets (0.3 mm, 3%, 99.5%, no false credit):", "met" if met else "SHORT")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
