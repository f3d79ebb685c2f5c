from dataclasses import replace

import numpy as np
import pytest

from notegate.money import Size
from notegate.recognition.pack import shipped_pack
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.verdict import Refusal
from notegate.recognition.view import PATCH_SHAPE, View
from notegate.simulator.xts import XTS_SIZES
from tests.views import xts_view

ONE, OTHER, *_ = XTS_SIZES


@pytest.fixture(scope="module")
def judge():
    return Recogniser(shipped_pack("XTS")).judge


def turned(view):
    return replace(view, patch=view.patch[:, ::-1, ::-1].copy())


def test_every_face_is_accepted_alike_either_way_round(judge):
    for note in XTS_SIZES:
        for view in (xts_view(note), xts_view(note, back=True)):
            upright, upside_down = judge(view), judge(turned(view))
            assert upright.denomination == upside_down.denomination == note
            assert upright.score == pytest.approx(upside_down.score, abs=0.01)


def test_only_proposed_faces_are_verified():
    pack = shipped_pack("XTS")
    weights = pack.arrays["hidden_weights"]
    scrambled = np.random.default_rng(0).permuted(weights, axis=1)
    judge = Recogniser(replace(pack, arrays={**pack.arrays, "hidden_weights": scrambled})).judge
    given = [(judge(xts_view(n, back)).denomination, n) for n in XTS_SIZES for back in (0, 1)]
    assert sum(value == note for value, note in given) <= len(given) // 2
    assert all(value in (note, None) for value, note in given)


@pytest.mark.parametrize(
    ("longer", "wider", "refusal"),
    [
        (1.5, -1.5, None),
        (2.5, 0, Refusal.WRONG_SIZE),
        (0, -2.5, Refusal.WRONG_SIZE),
        (float("nan"), 0, Refusal.WRONG_SIZE),
    ],
)
def test_a_measured_size_must_be_the_values(judge, longer, wider, refusal):
    size = Size(XTS_SIZES[ONE].length_mm + longer, XTS_SIZES[ONE].width_mm + wider)
    assert judge(replace(xts_view(ONE), size=size)).refusal == refusal


def test_both_sides_must_be_the_two_sides_of_one_value(judge):
    front, back = xts_view(ONE), xts_view(ONE, back=True)
    assert judge(front, back).denomination == judge(turned(back), front).denomination == ONE
    assert judge(front, xts_view(OTHER, back=True)).refusal == Refusal.SIDES_DISAGREE
    assert judge(front, turned(front)).refusal == Refusal.SIDES_DISAGREE
    unprinted = judge(front, View(np.full(PATCH_SHAPE, 220, np.uint8), 2))
    assert (unprinted.refusal, unprinted.detail[:14]) == (Refusal.BLANK, "the other side")


@pytest.mark.parametrize(
    ("level", "refusal"), [(4, Refusal.TOO_DARK), (200, Refusal.BLANK), (254, Refusal.TOO_BRIGHT)]
)
def test_a_picture_with_nothing_to_read(judge, level, refusal):
    grain = np.random.default_rng(0).normal(level, 2, PATCH_SHAPE)
    assert judge(View(grain.clip(0, 255).astype(np.uint8), 2)).refusal == refusal


@pytest.mark.parametrize("upside_down", [False, True])
def test_failed_regions_are_those_of_the_view(judge, upside_down):
    view = turned(xts_view(ONE)) if upside_down else xts_view(ONE)
    patch = view.patch.copy()
    patch[:, :, 128:] = 220
    verdict = judge(View(patch, 2))
    assert verdict.refusal == Refusal.PARTIAL
    assert len(verdict.failed_regions) > 8
    assert all(region % 8 >= 4 for region in verdict.failed_regions)
