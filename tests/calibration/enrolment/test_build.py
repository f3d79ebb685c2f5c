from dataclasses import replace

import numpy as np
import pytest

from notegate.errors import NotegateError
from notegate.recognition.pack import shipped_pack
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.view import PATCH_SHAPE, View
from notegate.simulator.xts import XTS_SIZES
from notegate_calibration.enrolment import shipped
from notegate_calibration.enrolment.build import Example, enrol, without
from tests.views import examples_in, xts_view

ONE, TWO, THREE, *_ = XTS_SIZES


def sides(*values):
    return [Example(f"{v} {back}", v, xts_view(v, back)) for v in values for back in (False, True)]


def saved(pack, folder):
    pack.save(folder / "it.pack")
    return (folder / "it.pack").read_bytes()


@pytest.fixture(scope="module")
def three():
    return enrol(sides(ONE, TWO, THREE), XTS_SIZES).pack


def test_order_and_names_do_not_change_the_pack(three, tmp_path):
    renamed = [replace(one, name="x") for one in reversed(sides(ONE, TWO, THREE))]
    assert saved(enrol(renamed, XTS_SIZES).pack, tmp_path) == saved(three, tmp_path)


def test_adding_and_removing_give_the_pack_that_enrolling_would(three, tmp_path):
    two = without(three, [TWO])
    assert saved(two, tmp_path) == saved(enrol(sides(ONE, THREE), XTS_SIZES).pack, tmp_path)
    again = enrol(sides(TWO), {TWO: XTS_SIZES[TWO]}, base=two).pack
    assert saved(again, tmp_path) == saved(three, tmp_path)


def test_removing_what_is_not_there_or_everything(three):
    with pytest.raises(NotegateError, match="has no XTS"):
        without(three, [max(XTS_SIZES)])
    with pytest.raises(NotegateError, match="empty"):
        without(three, [ONE, TWO, THREE])


def test_a_blank_picture_is_named_and_left_out():
    blank = Example("lid.png", ONE, View(np.full(PATCH_SHAPE, 200, np.uint8), 2))
    enrolment = enrol([*sides(ONE), blank], {})
    assert len(enrolment.pack.faces) == 2
    assert "lid.png is left out" in enrolment.warnings[0]


def test_one_picture_under_two_values_is_credited_as_neither():
    enrolment = enrol([*sides(ONE, TWO), Example("stray.png", TWO, xts_view(ONE))], {})
    assert any("stray.png" in line and str(ONE) in line for line in enrolment.warnings)
    assert Recogniser(enrolment.pack).judge(xts_view(ONE)).refusal == "ambiguous"


def test_sides_and_orientations_are_sorted_and_a_misfiled_photograph_is_left_out(notes):
    examples = [
        replace(one, view=View(one.view.patch[:, ::-1, ::-1].copy(), 2)) if index % 3 else one
        for index, one in enumerate(examples_in(notes / "lkr" / "enrol"))
    ]
    genuine = examples_in(notes / "lkr" / "test")[0]
    stray = replace(genuine, denomination=examples[-1].denomination)
    enrolment = enrol([*examples, stray], {})
    assert enrolment.warnings == (
        f"{stray.name} looks misfiled, and is left out: it shows {genuine.denomination}.",
    )
    assert [face.pictures for face in enrolment.pack.faces] == [2] * 12
    assert Recogniser(enrolment.pack).judge(stray.view).denomination == genuine.denomination


@pytest.mark.parametrize("copies", [1, 4])
def test_a_misfiled_picture_among_single_ones_never_gives_its_value(notes, copies):
    enrolled = examples_in(notes / "lkr" / "enrol")
    photographs = [one for one in enrolled if "-photo-" in one.name]
    for scan in [one for one in enrolled if "-scan-" in one.name][copies // 4 : 8 : 3]:
        enrolment = enrol(
            photographs + copies * [replace(scan, denomination=enrolled[-1].denomination)], {}
        )
        assert any(scan.name in line for line in enrolment.warnings)
        judge = Recogniser(enrolment.pack).judge
        for one in examples_in(notes / "lkr" / "test"):
            if one.denomination == scan.denomination:
                assert judge(one.view).denomination in (one.denomination, None)


def assert_same_measurements(built, stored):
    assert (built.denominations, built.sizes) == (stored.denominations, stored.sizes)
    # Another JPEG decoder may order a value's faces differently, and round differently.
    for face in built.faces:
        gaps = [
            np.abs(face.features.edges - one.features.edges.astype(int)) for one in stored.faces
        ]
        nearest = int(np.argmin([gap.mean() for gap in gaps]))
        assert gaps[nearest].mean() < 0.5
        assert stored.faces[nearest].denomination == face.denomination
        assert stored.faces[nearest].threshold == pytest.approx(face.threshold, abs=0.01)


def test_the_shipped_xts_pack_is_current():
    assert_same_measurements(shipped.xts_pack(), shipped_pack("XTS"))


def test_the_shipped_lkr_pack_is_current(notes):
    assert_same_measurements(shipped.lkr_pack(notes), shipped_pack("LKR"))
