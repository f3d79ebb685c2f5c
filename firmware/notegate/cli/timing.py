"""`notegate doctor --timing`: where a note's 200 ms go, on this board."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from notegate.acceptor.journal import Evidence, Journal, driving
from notegate.acceptor.note import Note
from notegate.acceptor.sight import picture_of
from notegate.cli.loading import calibrated_settings
from notegate.config import Config
from notegate.config.calibration import nominal_calibration
from notegate.hardware.pi import open_rig
from notegate.hardware.probes import Probes
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import shipped_pack
from notegate.rig import RigError, SystemClock
from notegate.simulator.renderer import Renderer
from notegate.simulator.sheet import Pose
from notegate.simulator.wear import worn
from notegate.simulator.xts import XTS_SIZES, xts_note

BUDGET_MS = 200.0
NOTES = 48

Times = dict[str, list[float]]


def print_budget(config: Config, state: Path | None) -> int:
    """Time each stage, with a scratch journal under `state`. Fails if the budget is missed."""
    times: Times = defaultdict(list)
    try:
        _time_cameras(config, times)
        frames = "The frames were timed on this machine's camera, with the lamps off."
    except RigError as error:
        times.clear()
        # A frame that is already under way is of no use, and then the next must be read out.
        times["frames (calculated)"] = [2 * 2000 / config.camera.frame_rate]
        frames = f"The frames are taken as two periods each, as no camera was timed: {error}."
    times["settling (config)"] = [1000 * (config.machine.settle_s + config.machine.lamp_s)]
    with tempfile.TemporaryDirectory(dir=state) as folder, driving(Path(folder)):
        accepted = _time_notes(len(config.camera.numbers), Path(folder), times)

    rows = {stage: (float(np.median(ms)), max(ms)) for stage, ms in times.items()}
    rows["total"] = sum(row[0] for row in rows.values()), sum(row[1] for row in rows.values())
    print(f"{'From note stopped to verdict recorded':<38}{'median':>11}{'slowest':>11}")
    for stage, (median, slowest) in rows.items():
        print(f"{stage:<38}{median:>8.2f} ms{slowest:>8.2f} ms")
    fits = rows["total"][1] <= BUDGET_MS
    print(f"\nThe slowest total is {'within' if fits else 'OVER'} the budget of {BUDGET_MS:g} ms.")
    print(f"{NOTES} simulated test notes were judged, and {accepted} accepted. {frames}")
    return 0 if fits else 1


def _time_cameras(config: Config, times: Times) -> None:
    with closing(open_rig(config, calibrated_settings(config))) as rig:
        probes = Probes(rig, SystemClock())
        probes.frames(rig.cameras)  # The first waits for the cameras to start.
        for number in range(NOTES):
            time.sleep(number / NOTES / config.camera.frame_rate)  # A note stops at any phase.
            for stage in ("white frame", "ultraviolet frame"):
                with _timing(times[stage]):
                    probes.frames(rig.cameras)


def _time_notes(cameras: int, state: Path, times: Times) -> int:
    inspector = Inspector(shipped_pack("XTS"), nominal_calibration(cameras))
    inspector.warm_up()
    renderers = [Renderer(below=bool(number)) for number in range(cameras)]
    rng, values, accepted = np.random.default_rng(0), list(XTS_SIZES), 0
    with Journal(state, SystemClock(), picture_cap=10**8) as journal:
        for number in range(NOTES):
            sheet = worn(xts_note(values[number % len(values)]), rng).any_way_round(rng)
            lying = [(sheet, Pose(*rng.uniform(-2, 2, 3)))]
            white = [renderer.render(lying, white=True) for renderer in renderers]
            uv = [renderer.render(lying, uv=True) for renderer in renderers]
            journal.admit(note := Note(number + 1), None)
            inspection = inspector.inspect(white, uv, sheet.size.length_mm)
            for stage, ms in inspection.times_ms.items():
                times[stage].append(ms)
            accepted += inspection.verdict.accepted
            note.denomination = inspection.verdict.denomination
            with _timing(times["picture and journal"]):
                journal.judged(note, Evidence(inspection.size, 0, (), picture_of(inspection)))
    return accepted


@contextmanager
def _timing(times_ms: list[float]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    times_ms.append(1000 * (time.perf_counter() - start))
