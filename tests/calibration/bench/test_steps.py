"""`optics`, `light`, `feed` and `check`, against the truth of a carelessly built rig."""

import numpy as np
import pytest

from notegate.config.calibration import backup_of, nominal_calibration, read_calibration
from notegate.config.machine import Machine
from notegate.errors import NotegateError
from notegate.rig import Input, Output, RigError
from notegate.simulator.flaws import hidden_flaws, neglected
from notegate.simulator.renderer import Renderer
from notegate_calibration.bench.check import check
from notegate_calibration.bench.dialogue import Dialogue, StepFailed
from notegate_calibration.bench.feed import feed
from notegate_calibration.bench.light import light
from notegate_calibration.bench.optics import optics
from notegate_calibration.bench.patches import find_patches
from notegate_calibration.bench.pieces import GAUGES, Flat
from tests.benchmarks.rigs import measure_blanks, uncalibrated
from tests.calibration.bench.conftest import SEED, station_at

TRUTH = hidden_flaws(SEED)


def failures(station, step):
    """The checks that a step fails. It must say how to mend each, and leave all as it was."""
    before = station.path.read_bytes()
    with pytest.raises(StepFailed):
        step(station)
    assert station.path.read_bytes() == before
    assert not backup_of(station.path).exists()
    assert not station.rig.world.on
    failed = [finding for finding in station.dialogue.section.findings if not finding.well]
    assert all(finding.remedy for finding in failed)
    return [finding.name for finding in failed]


def mistaking(station, method, swaps):
    """The person picks up the wrong piece."""
    do = getattr(station.hands, method)
    setattr(station.hands, method, lambda piece: do(swaps.get(piece, piece)))
    return station


def test_calibration_brings_sizes_and_light_within_the_targets(calibrated):
    after = measure_blanks(TRUTH, calibrated)
    assert max(after.length, after.width, after.sensor) < 0.3
    assert after.light < 0.03
    assert calibrated.cameras[0].settings.lens_position == pytest.approx(TRUTH.focus, abs=0.2)
    before = measure_blanks(TRUTH, uncalibrated(TRUTH, calibrated))
    assert min(before.length, before.width, before.sensor) > 3
    assert before.light > 0.1


def test_a_camera_mounted_the_other_way_round_and_one_below_are_calibrated(tmp_path):
    station = station_at(tmp_path / "calibration.json", cameras=2, turn_deg=182.0)
    for step in (optics, light, check):
        step(station)
    above, below = station.calibration.cameras
    assert above.geometry.homography[0] < 0
    assert below.geometry.mm_per_pixel == pytest.approx(0.21 / TRUTH.scale, rel=0.003)
    assert measure_blanks(station.rig.flaws, station.calibration).length < 0.3


def test_optics_allows_for_the_printer_keeps_a_backup_and_outdates_the_light(
    bench, answers, calibrated
):
    station = answers(bench(), {"ruler": ["two hundred", "199,0 mm"]})
    optics(station)
    saved = read_calibration(station.path)
    scales = [one.cameras[0].geometry.mm_per_pixel for one in (saved, calibrated)]
    assert scales[0] / scales[1] == pytest.approx(199 / 200, abs=2e-4)
    assert saved.missing == ("light",)
    assert read_calibration(backup_of(station.path)) == calibrated


@pytest.mark.parametrize("ruler", ["194", "nan"])
def test_a_rescaled_print_is_caught(bench, answers, ruler):
    assert failures(answers(bench(), {"ruler": [ruler]}), optics) == ["Printed ruler"]


@pytest.mark.parametrize(
    ("step", "flaws", "name"),
    [
        (optics, {"white_lamp": 0.0}, "Exposure"),
        (optics, {"focus": 13.4}, "Focus"),
        (optics, {"scale": 1.25}, "Stage"),
        (light, {"leak": 0.03}, "Light leaks"),
        (light, {"uv_lamp": 0.0}, "Office paper"),
        (light, {"uv_lamp": 3.0}, "Office paper"),
        (light, {"fall_off": 0.75}, "Fall-off"),
        (light, {"dirt": 0.5}, "Flat field"),
        (light, {"shift_mm": (0.0, 12.0)}, "Fall-off"),
        (feed, {"wheel": -1.0}, "Encoder"),
        (feed, {"wheel": 1e6}, "Encoder"),
    ],
)
def test_a_bad_rig_fails_the_check_that_names_its_fault(bench, step, flaws, name):
    assert name in failures(bench(**flaws), step)


@pytest.mark.parametrize(
    ("step", "method", "swaps", "name"),
    [
        (optics, "lay", {Flat.TARGET: Flat.WHITE_CARD}, "Target"),
        (light, "lay", {Flat.OFFICE_PAPER: Flat.WHITE_CARD}, "Office paper"),
        (light, "lay", {None: Flat.GENUINE_NOTE}, "Empty bed"),
        (light, "lay", {Flat.GENUINE_NOTE: None}, "Genuine note"),
        (light, "lay", {Flat.GENUINE_NOTE: Flat.OFFICE_PAPER}, "Genuine note"),
        (feed, "insert", {GAUGES[1]: GAUGES[2]}, "140 mm gauge"),
    ],
)
def test_the_wrong_piece_is_noticed(bench, step, method, swaps, name):
    assert failures(mistaking(bench(), method, swaps), step) == [name]


@pytest.mark.parametrize(
    ("dead", "name"),
    [
        (Output.FEED_FORWARD, "Motor"),
        (Output.FEED_REVERSE, "Return gate"),
        (Output.RETURN_GATE, "Return gate"),
        (Output.ACCEPT_GATE, "Accept gate"),
    ],
)
def test_feed_names_a_dead_actuator(bench, dead, name):
    station = bench()
    drive = station.rig.set
    station.rig.set = lambda output, on: drive(output, on and output is not dead)
    assert failures(station, feed) == [name]


@pytest.mark.parametrize(
    ("beam", "name"), [(Input.STAGE, "Stage beam"), (Input.EXIT, "Accept gate")]
)
def test_feed_names_a_blind_beam(bench, beam, name):
    station = bench()
    station.rig.world.troubles.stuck[beam] = False
    assert failures(station, feed) == [name]


def test_feed_measures_an_encoder_and_beams_that_are_far_from_the_drawings(bench):
    station = bench(wheel=0.4, built=Machine(stage_mm=165.0, exit_mm=275.0))
    feed(station)
    measured = read_calibration(station.path).feed
    assert measured.mm_per_count == pytest.approx(0.02, rel=0.002)
    places = [measured.stage_beam_mm, measured.stage_centre_mm, measured.exit_beam_mm]
    assert np.allclose(places, [165, 165, 275], atol=0.8)


def test_nobody_at_the_inlet_ends_the_step(bench):
    station = bench()
    station.hands.insert = lambda _: None
    with pytest.raises(RigError, match="saw nothing go in within 60 s"):
        feed(station)


def test_declining_to_save_changes_nothing(bench, answers):
    assert failures(answers(bench(), {"Save": ["perhaps", "n"]}), feed) == []


def test_an_interruption_stops_the_motor_and_changes_nothing(bench):
    station = bench()
    before = station.path.read_bytes()

    def interrupt(world):
        if Output.FEED_REVERSE in world.on:
            raise KeyboardInterrupt

    station.rig.before_sense = interrupt
    with pytest.raises(KeyboardInterrupt):
        feed(station)
    assert not station.rig.world.on
    assert station.path.read_bytes() == before


def test_a_step_names_the_one_that_must_come_first(tmp_path):
    with pytest.raises(NotegateError, match="run `notegate-calibrate optics` first"):
        light(station_at(tmp_path / "calibration.json"))


def test_check_passes_a_sound_rig_and_names_each_drift_of_a_neglected_one(bench):
    station = bench()
    check(station, card=True)
    assert station.dialogue.section.findings[-1].name == "Flat field"
    station.rig.flaws = neglected(TRUTH)
    assert failures(station, check) == ["White lamp", "Ultraviolet lamp", "Camera", "Glass"]


@pytest.mark.parametrize(
    ("lamp", "level", "name"),
    [("white", 23, "Patches"), ("uv", 5, "Fluorescent patch"), ("white", 255, "White patch")],
    ids=["both missing", "neither glows", "too bright"],
)
def test_unusable_reference_patches_are_refused(lamp, level, name):
    frames = {one: Renderer().render(**{one: True}) for one in ("white", "uv")}
    beside_the_stage = frames[lamp][:75]
    beside_the_stage[beside_the_stage > 40] = level
    geometry = nominal_calibration().cameras[0].geometry
    with pytest.raises(StepFailed, match=name):
        find_patches(Dialogue(yes=True), 0, geometry, frames["white"], frames["uv"])
