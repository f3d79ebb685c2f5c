from decimal import Decimal

import pytest

from notegate.errors import NotegateError
from notegate.folders import find_labelled
from notegate.money import Denomination
from notegate.pictures import raise_error, read_picture
from notegate.recognition.pack import shipped_pack
from notegate.recognition.picture import view_of_picture
from notegate.recognition.recogniser import Recogniser
from notegate.simulator import fakes
from notegate.simulator.xts import XTS_SIZES, xts_note
from notegate.sizes import sizes_in
from notegate_calibration.bench.capture import capture, parse_values
from notegate_calibration.bench.dialogue import StepFailed
from notegate_calibration.bench.simulated import wallet_of
from notegate_calibration.bench.trial import trial
from notegate_calibration.enrolment.build import enrol_folder

ONE, FIVE, TEN, *_ = XTS_SIZES


def holding(value, *sheets):
    return {value: [lambda sheet=sheet: sheet for sheet in sheets]}


def said(capsys):
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("LKR 20 50 1,000", "LKR 20, LKR 50, LKR 1000"),
        ("lkr20, 50; usd 0.50 0.5", "LKR 20, LKR 50, USD 0.5"),
    ],
)
def test_values_as_people_type_them(text, values):
    assert ", ".join(map(str, parse_values(text))) == values


@pytest.mark.parametrize(
    "text", ["", "LKR", "20 50", "rupees 20", "LKR -5", "LKR ../5", "LKR 20,50,100"]
)
def test_other_answers_are_refused(text):
    with pytest.raises(NotegateError):
        parse_values(text)


def test_real_notes_come_back_and_their_pack_works_off_the_rig(bench, notes, tmp_path):
    station, folder = bench(wallet=wallet_of(notes / "lkr/enrol")), tmp_path / "captured"
    values = capture(station, folder, "LKR 100 1000")
    assert not station.rig.world.papers
    assert not station.rig.world.stacked
    true = sizes_in(notes / "lkr/enrol")
    for value, size in sizes_in(folder).items():
        assert size.length_mm == pytest.approx(true[value].length_mm, abs=0.3)
        assert size.width_mm == pytest.approx(true[value].width_mm, abs=0.3)
    pack = enrol_folder(folder, raise_error).pack
    assert [face.denomination for face in pack.faces] == sorted(values * 2)
    recogniser = Recogniser(pack)
    for picture in find_labelled(notes / "lkr/test")[::9]:
        verdict = recogniser.judge(view_of_picture(read_picture(picture.path)))
        assert verdict.denomination == (
            picture.denomination if picture.denomination in values else None
        )


def test_a_missing_face_is_named_and_a_second_run_adds_it(bench, tmp_path, capsys):
    folder, note = tmp_path / "captured", xts_note(FIVE)
    capture(bench(wallet=holding(FIVE, note)), folder, "XTS 5")
    text = said(capsys)
    assert "That was the same side again" in text
    assert "Still missing: the other side of XTS 5" in text
    capture(bench(wallet=holding(FIVE, note.flipped())), folder, "XTS 5")
    assert "No face is missing" in said(capsys)
    assert (folder / "sizes.csv.bak").exists()
    assert len(enrol_folder(folder, raise_error).pack.faces) == 2


def test_another_value_is_not_filed_as_the_back(bench, tmp_path, capsys):
    wallet = holding(FIVE, xts_note(FIVE), xts_note(TEN), xts_note(FIVE).flipped())
    capture(bench(wallet=wallet), tmp_path / "captured", "XTS 5")
    assert "Not used: it measures 134.0 x 68.0 mm" in said(capsys)
    assert len(find_labelled(tmp_path / "captured")) == 2


def test_a_photocopy_is_not_captured_as_money(bench, tmp_path, capsys):
    wallet = holding(Denomination("LKR", Decimal(5)), fakes.photocopy(xts_note(FIVE)))
    with pytest.raises(StepFailed):
        capture(bench(wallet=wallet), tmp_path / "captured", "LKR 5")
    assert "so the acceptor would refuse it" in said(capsys)
    assert not (tmp_path / "captured").exists()


def test_printed_test_notes_serve_with_their_glow_shown(bench, tmp_path, capsys):
    printed = fakes.photocopy(xts_note(ONE))
    station = bench(wallet=holding(ONE, printed, printed.flipped()))
    capture(station, tmp_path / "captured", "XTS 1")
    assert "serves only on the bench" in said(capsys)
    trial(station, enrol_folder(tmp_path / "captured", raise_error).pack, [ONE])
    assert said(capsys).count("too high to credit") == 3
    assert not station.rig.world.stacked


def test_the_trial_fails_on_a_note_that_reads_as_another_value(bench):
    with pytest.raises(StepFailed):
        trial(bench(wallet=holding(ONE, xts_note(FIVE))), shipped_pack("XTS"), [ONE])


def test_an_interrupted_capture_leaves_nothing(bench, answers, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        capture(answers(bench(), {"Save": [KeyboardInterrupt()]}), tmp_path / "captured", "XTS 1")
    assert not (tmp_path / "captured").exists()
