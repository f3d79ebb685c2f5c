"""Both papers from enrolment to verdict: alone, and as proposers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from notegate.money import Size
from notegate.pictures import read_picture
from notegate.recognition.matcher import Matcher
from notegate.recognition.pack import Pack
from notegate.recognition.picture import view_of_picture
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.verdict import Refusal
from notegate.simulator.xts import XTS_SIZES, xts_picture
from notegate_calibration.enrolment.build import Example, enrol, without
from notegate_calibration.papers.published import AS_PUBLISHED, PublishedSlcrec
from notegate_calibration.papers.slcrec import sides_of_faces
from notegate_calibration.papers.training import remarks

VALUES = list(XTS_SIZES)[:4]
each_method = pytest.mark.parametrize("method", ["slcrec", "markov"])


@cache
def side(value, back=False, turned=False):
    picture = xts_picture(value, back=back)
    return view_of_picture(np.ascontiguousarray(picture[::-1, ::-1]) if turned else picture)


@cache
def pack_by(method):
    examples = [Example("", value, side(value, back)) for value in VALUES for back in (False, True)]
    return enrol(examples, XTS_SIZES, method).pack


def judges(pack):
    return AS_PUBLISHED[pack.method](pack), Recogniser(pack)


@each_method
def test_a_saved_pack_names_every_note_all_four_ways_round(method, tmp_path):
    pack_by(method).save(tmp_path / "a.pack")
    for judge in judges(Pack.load(tmp_path / "a.pack")):
        for value in VALUES:
            views = [
                side(value, back, turned) for back in (False, True) for turned in (False, True)
            ]
            assert [judge.judge(view).denomination for view in views] == [value] * 4


@each_method
def test_both_sides_must_agree(method):
    for judge in judges(pack_by(method)):
        assert judge.judge(side(VALUES[0]), side(VALUES[0], True)).denomination == VALUES[0]
        assert judge.judge(side(VALUES[0]), side(VALUES[1], True)).refusal is Refusal.SIDES_DISAGREE


@each_method
def test_strangers_pass_the_method_alone_and_never_the_verifier(method, notes):
    paths = sorted((notes / "strangers").rglob("*.jpg"))[::20]
    views = [view_of_picture(read_picture(path)) for path in paths]
    alone, verified = (sum(j.judge(v).accepted for v in views) for j in judges(pack_by(method)))
    assert alone > len(views) / 2
    assert verified == 0


@each_method
def test_a_value_can_be_removed_without_the_pictures(method):
    recogniser = Recogniser(without(pack_by(method), VALUES[:1]))
    assert [recogniser.judge(side(value)).denomination for value in VALUES] == [None, *VALUES[1:]]


@each_method
def test_a_method_that_has_not_learnt_its_pictures_says_so(method):
    pack = pack_by(method)
    assert remarks(pack) == []
    blank = replace(pack, arrays={name: array * 0 for name, array in pack.arrays.items()})
    assert "of the 8 enrolled pictures" in remarks(blank)[0]


def test_slcrec_checks_the_size_last():
    judge, view = PublishedSlcrec(pack_by("slcrec")).judge, side(VALUES[0])
    assert judge(replace(view, size=XTS_SIZES[VALUES[0]])).accepted
    assert judge(replace(view, size=Size(150, 62))).refusal is Refusal.WRONG_SIZE


def test_slcrecs_winner_must_exceed_a_half():
    pack = pack_by("slcrec")
    silent = replace(pack, arrays={name: array * 0 for name, array in pack.arrays.items()})
    for judge in judges(silent):
        assert judge.judge(side(VALUES[0])).refusal is Refusal.UNKNOWN


def test_slcrecs_network_is_21_by_12_by_the_values():
    arrays = pack_by("slcrec").arrays
    thresholds = 1
    assert arrays["published_hidden"].shape == (12, 21 + thresholds)
    assert arrays["published_output"].shape == (len(VALUES), 12 + thresholds)


def test_side_first_names_both_sides():
    judge = PublishedSlcrec(pack_by("slcrec"), side_first=True).judge
    for back in (False, True):
        assert [judge(side(value, back)).denomination for value in VALUES] == VALUES


def test_real_faces_sort_themselves_into_fronts_and_backs(notes):
    paths = sorted((notes / "lkr" / "enrol").rglob("*-scan-*"))
    matcher, faces = Matcher(), []
    for path in paths:
        matcher.load(view_of_picture(read_picture(path)).patch)
        faces.append(matcher.note.copy())
    sides = sides_of_faces(faces, np.arange(len(paths)) // 2)
    assert len({(path.name[0], own) for path, own in zip(paths, sides, strict=True)}) == 2
