"""Real photographs, rendered through the simulated camera, from frame to verdict."""

import tracemalloc
from dataclasses import replace
from decimal import Decimal

import cv2
import numpy as np
import pytest
from msgspec import structs

from notegate.config.calibration import nominal_calibration
from notegate.folders import find_labelled
from notegate.money import Denomination, Size
from notegate.recognition.inspection import LightFault
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import shipped_pack
from notegate.recognition.verdict import Refusal
from notegate.rig import CameraError, CameraSettings
from notegate.simulator import fakes, wear
from notegate.simulator.flaws import Flaws, neglected
from notegate.simulator.pen import Pen
from notegate.simulator.photographs import Photographs
from notegate.simulator.renderer import Renderer
from notegate.simulator.sheet import Pose, Side
from notegate.simulator.xts import XTS_SIZES, xts_note

POSE = Pose(2.0, -1.5, 3.0)


@pytest.fixture(scope="module")
def inspector():
    return Inspector(shipped_pack("LKR"), nominal_calibration())


@pytest.fixture(scope="module")
def photographs(notes):
    """Every eleventh test photograph, as its value and a sheet of its true size."""
    sheet = Photographs(shipped_pack("LKR").sizes).sheet
    return [(one.denomination, sheet(one.path)) for one in find_labelled(notes / "lkr/test")[::11]]


@pytest.fixture(scope="module")
def wallet(photographs):
    """One of each value."""
    return list(dict(photographs).items())


def shoot(sheet, pose=POSE, flaws=None, settings=None, cameras=1):
    renderers = [Renderer(flaws, below=bool(number)) for number in range(cameras)]
    lying = [(sheet, pose)] if sheet else []
    white, uv = (
        [renderer.render(lying, settings=settings, **{lamp: True}) for renderer in renderers]
        for lamp in ("white", "uv")
    )
    spans = sheet.beam_spans(pose.y_mm, pose.skew_deg) if sheet else [(0, 0)]
    return white, uv, spans[-1][1] - spans[0][0]


def refusals(inspector, wallet, change, **conditions):
    shots = (shoot(change(sheet), **conditions) for _, sheet in wallet)
    return {inspector.inspect(*shot).verdict.refusal for shot in shots}


def test_photographs_are_measured_and_accepted_at_any_skew_and_either_end_first(
    inspector, photographs
):
    rng = np.random.default_rng(0)
    for index, (value, sheet) in enumerate(photographs):
        pose = Pose(*rng.uniform(-4, 4, 2), rng.uniform(-5, 5))
        seen = inspector.inspect(*shoot(sheet.turned() if index % 2 else sheet, pose))
        assert seen.verdict.denomination == value
        assert seen.size.length_mm == pytest.approx(sheet.size.length_mm, abs=0.2)
        assert seen.size.width_mm == pytest.approx(sheet.size.width_mm, abs=0.2)


def with_window(sheet, _rng):
    """Clear polymer across the beam's line."""
    opacity = Pen(sheet.opacity.copy())
    opacity.disc((sheet.size.length_mm - 22, sheet.size.width_mm / 2), 8, 0)
    return replace(sheet, opacity=opacity.pixels)


def dark_at_the_edges(sheet, _rng):
    pen, size = Pen(sheet.front.picture.copy()), sheet.size
    pen.box((0, 0), (3, size.width_mm), 0)
    pen.box((0, size.width_mm - 2), (size.length_mm, size.width_mm), 0)
    return sheet.with_pictures(pen.pixels, sheet.back.picture)


def with_fluorescent_marks(sheet, _rng):
    """A quarter of the note glows more than office paper does."""
    glow = sheet.front.glow.copy()
    glow[:, : glow.shape[1] // 4] = 255
    return replace(sheet, front=Side(sheet.front.picture, glow))


@pytest.mark.parametrize(
    "change", [wear.dog_eared, wear.torn, with_window, dark_at_the_edges, with_fluorescent_marks]
)
def test_still_accepted_at_its_true_size(inspector, wallet, change):
    rng = np.random.default_rng(1)
    for value, sheet in wallet:
        seen = inspector.inspect(*shoot(change(sheet, rng)))
        assert seen.verdict.denomination == value, seen.verdict
        assert seen.size.length_mm == pytest.approx(sheet.size.length_mm, abs=0.3)


def scaled(share):
    return lambda s: fakes.resized(s, Size(s.size.length_mm * share, s.size.width_mm * share))


def corner_folded(sheet):
    opacity = Pen(sheet.opacity.copy())
    opacity.shape([(-1, -1), (42, -1), (-1, 42)], 0)
    return replace(sheet, opacity=opacity.pixels)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (fakes.folded, Refusal.FOLDED),
        (corner_folded, Refusal.FOLDED),
        (lambda sheet: fakes.overlapping(sheet, sheet), Refusal.OVERLAPPING),
        (lambda sheet: fakes.overlapping(sheet, sheet, 35, 0), Refusal.OVERLAPPING),
        (lambda sheet: fakes.overlapping(sheet, sheet, 70, 2), Refusal.OVERLAPPING),
        (scaled(0.96), Refusal.WRONG_SIZE),
        (scaled(1.04), Refusal.WRONG_SIZE),
        (fakes.photocopy, Refusal.UV_GLOW),
    ],
)
def test_refused_with_its_own_reason(inspector, wallet, change, reason):
    assert refusals(inspector, wallet, change) == {reason}


def test_a_small_fold_is_refused_though_it_leaves_the_size_of_another_value(inspector, wallet):
    assert None not in refusals(inspector, wallet, lambda sheet: fakes.folded(sheet, 0.07))


@pytest.mark.parametrize("error_mm", [-3.0, 3.0, float("nan")])
def test_sensor_and_camera_must_agree_on_the_length(inspector, wallet, error_mm):
    white, uv, length = shoot(wallet[0][1])
    assert inspector.inspect(white, uv, length + 1).verdict.accepted
    verdict = inspector.inspect(white, uv, length + error_mm).verdict
    assert verdict.refusal is Refusal.LENGTH_MISMATCH


@pytest.mark.parametrize(
    ("conditions", "reason", "fault"),
    [
        ({"settings": CameraSettings(exposure_us=100)}, Refusal.TOO_DARK, LightFault.WHITE_LAMP),
        ({"settings": CameraSettings(gain=8)}, Refusal.TOO_BRIGHT, LightFault.WHITE_LAMP),
        ({"flaws": Flaws(white_lamp=0)}, Refusal.TOO_DARK, LightFault.WHITE_LAMP),
        ({"flaws": Flaws(uv_lamp=0)}, Refusal.TOO_DARK, LightFault.UV_LAMP),
        ({"flaws": Flaws(uv_lamp=0.5)}, Refusal.TOO_DARK, LightFault.UV_LAMP),
        ({"flaws": Flaws(uv_lamp=0, leak=0.6)}, Refusal.TOO_BRIGHT, LightFault.LIGHT_LEAK),
    ],
)
def test_bad_light_is_a_fault_and_passes_neither_note_nor_photocopy(
    inspector, wallet, conditions, reason, fault
):
    note = wallet[0][1]
    for sheet in (note, fakes.photocopy(note)):
        seen = inspector.inspect(*shoot(sheet, **conditions))
        assert (seen.verdict.refusal, seen.fault) == (reason, fault)


def test_a_white_frame_cannot_stand_in_for_the_ultraviolet_one(inspector, wallet):
    white, _, length = shoot(wallet[0][1])
    assert inspector.inspect(white, white, length).fault is LightFault.LIGHT_LEAK


def test_an_empty_frame_is_no_note_and_no_fault(inspector):
    seen = inspector.inspect(*shoot(None))
    assert (seen.verdict.refusal, seen.fault) == (Refusal.NO_NOTE, None)


def test_glow_is_judged_against_the_lamp_as_it_is_now(inspector, wallet):
    copy = fakes.photocopy(wallet[-1][1])
    glows = [inspector.inspect(*shoot(copy, flaws=Flaws(uv_lamp=s))).glow for s in (0.65, 1, 1.3)]
    assert glows == pytest.approx([1, 1, 1], abs=0.1)


def test_a_sound_rig_shows_no_drift(inspector):
    drift = inspector.drift(*shoot(None)[:2])
    assert (drift.fault, drift.service) == (None, ())


@pytest.mark.parametrize(
    ("flaws", "part"),
    [
        (Flaws(white_lamp=0.75), "White lamp"),
        (Flaws(uv_lamp=0.75), "Ultraviolet lamp"),
        (Flaws(leak=0.025), "Stray light"),
        (Flaws(shift_mm=(0.7, 0.0)), "Camera"),
        (Flaws(turn_deg=0.7), "Camera"),
        (Flaws(scale=1.01), "Camera"),
        (Flaws(dirt=0.06), "Glass"),
    ],
)
def test_service_is_asked_for_before_acceptance_falls(inspector, wallet, flaws, part):
    drift = inspector.drift(*shoot(None, flaws=flaws)[:2])
    assert [line.split(":")[0] for line in drift.service] == [part]
    assert refusals(inspector, wallet, lambda sheet: sheet, flaws=flaws) == {None}


def test_a_neglected_rig_still_refuses_photocopies(inspector, wallet):
    flaws = neglected(Flaws())
    assert refusals(inspector, wallet, lambda sheet: sheet, flaws=flaws) == {None}
    assert refusals(inspector, wallet, fakes.photocopy, flaws=flaws) == {Refusal.UV_GLOW}


def test_two_cameras_need_both_sides_of_one_value():
    inspector = Inspector(shipped_pack("XTS"), nominal_calibration(2))
    value = Denomination("XTS", Decimal(20))
    note = xts_note(value)
    assert inspector.inspect(*shoot(note, cameras=2)).verdict.denomination == value
    two_fronts = note.with_pictures(note.front.picture, note.front.picture)
    assert (
        inspector.inspect(*shoot(two_fronts, cameras=2)).verdict.refusal is Refusal.SIDES_DISAGREE
    )
    glowing_back = replace(note, back=fakes.photocopy(note).back)
    assert inspector.inspect(*shoot(glowing_back, cameras=2)).verdict.refusal is Refusal.UV_GLOW


def test_worn_test_notes_pass_and_their_fakes_do_not():
    inspector, rng = Inspector(shipped_pack("XTS"), nominal_calibration()), np.random.default_rng(2)
    for value in XTS_SIZES:
        sheet = wear.worn(xts_note(value), rng).any_way_round(rng)
        assert inspector.inspect(*shoot(sheet)).verdict.denomination == value
    reasons = [inspector.inspect(*shoot(sheet)).verdict.refusal for _, sheet in fakes.xts_fakes()]
    assert None not in reasons
    assert len(set(reasons)) == len(reasons), reasons


@pytest.mark.parametrize(("zoom", "way"), [(2, 1), (1, -1)], ids=["finer", "mounted the other way"])
def test_other_cameras_read_the_same(wallet, zoom, way):
    camera = nominal_calibration().cameras[0]
    width, height = camera.geometry.width * zoom, camera.geometry.height * zoom
    scale = way * zoom * camera.geometry.homography[0]
    homography = (scale, 0, (width - 1) / 2, 0, scale, (height - 1) / 2, 0, 0, 1)
    geometry = structs.replace(camera.geometry, width=width, height=height, homography=homography)
    cameras = (structs.replace(camera, geometry=geometry),)
    inspector = Inspector(
        shipped_pack("LKR"), structs.replace(nominal_calibration(), cameras=cameras)
    )
    value, sheet = wallet[2]
    *frames, length = shoot(sheet)
    white, uv = ([cv2.resize(frame[::way, ::way], (width, height))] for (frame,) in frames)
    seen = inspector.inspect(white, uv, length)
    assert seen.verdict.denomination == value
    assert seen.size.length_mm == pytest.approx(sheet.size.length_mm, abs=0.2)


def test_frames_of_another_size_name_the_step_to_run(inspector):
    frames = [np.zeros((480, 640, 4), np.uint8)]
    with pytest.raises(CameraError, match=r"640 x 480.*notegate-calibrate optics"):
        inspector.inspect(frames, frames, 140.0)


def test_no_picture_sized_array_is_allocated_for_a_note(inspector, wallet):
    shot = shoot(wallet[0][1])
    inspector.warm_up()
    inspector.inspect(*shot)
    tracemalloc.start()
    inspector.inspect(*shot)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16_000
