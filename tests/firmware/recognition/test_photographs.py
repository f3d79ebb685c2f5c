"""Real photographs: the zeros of the target table on a quick subset, fakes, and wear."""

from collections import Counter

import cv2
import numpy as np
import pytest

from notegate.recognition.pack import shipped_pack
from notegate.recognition.picture import view_of_note, view_of_picture
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.verdict import Refusal
from notegate.simulator.wear import WEAR, worn_picture
from notegate_calibration.enrolment.build import enrol, without
from tests.benchmarks.sets import lying
from tests.views import examples_in, pack_of, strangers_in


def outcomes(pack, examples):
    judge = Recogniser(pack).judge
    given = [(judge(one.view).denomination, one.denomination) for one in examples]
    return Counter(value == truth if value else None for value, truth in given)


@pytest.mark.parametrize(
    ("name", "share"), [("shipped", 0.99), ("lkr", 0.995), ("irr", 0.995), ("bdt", 0.96)]
)
def test_genuine_notes_are_accepted_and_nothing_else(notes, name, share):
    pack = shipped_pack("LKR") if name == "shipped" else pack_of(notes / name / "enrol")
    counts = outcomes(pack, examples_in(notes / name.replace("shipped", "lkr") / "test"))
    assert counts[False] == 0
    assert counts[True] >= share * counts.total()
    judge = Recogniser(pack).judge
    assert not any(judge(view).accepted for view in strangers_in(notes))


@pytest.mark.parametrize(("name", "step"), [("lkr", 1), ("irr", 3)])
def test_a_value_left_out_is_not_taken_for_another(notes, name, step):
    pack = pack_of(notes / name / "enrol")
    for value in pack.denominations[::step]:
        own = [one for one in examples_in(notes / name / "test") if one.denomination == value]
        assert outcomes(without(pack, [value]), own) == {None: len(own)}


def test_faces_that_share_a_picture_are_named_and_refused(notes):
    falklands = [one for one in examples_in(notes / "world" / "enrol", "FKP") if "back" in one.name]
    enrolment = enrol(examples_in(notes / "world" / "enrol", "FKP"), {})
    assert outcomes(enrolment.pack, falklands) == {None: 5}
    for back in falklands:
        assert any(back.name in line and "told apart" in line for line in enrolment.warnings)


@pytest.fixture(scope="module", params=["lkr", "irr"])
def sample(request, notes):
    """A judge, and some of its test pictures with their values, all the same way up."""
    recogniser = Recogniser(pack_of(notes / request.param / "enrol"))
    pictures = []
    for one in examples_in(notes / request.param / "test")[::20]:
        picture = cv2.resize(lying(one.name), (512, 256), interpolation=cv2.INTER_AREA)
        assert recogniser.judge(view_of_note(picture)).accepted
        pictures.append((np.rot90(picture, 2 * recogniser.best.turned).copy(), one.denomination))
    return lambda picture: recogniser.judge(view_of_picture(picture.copy())), pictures


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None].repeat(3, axis=2)


@pytest.mark.parametrize(
    ("fake", "refusal"),
    [
        (grey, Refusal.NO_COLOUR),
        (lambda p: (grey(p) * (1, 0.9, 0.7)).astype(np.uint8), Refusal.NO_COLOUR),
        (lambda p: p[:, ::-1], Refusal.MIRRORED),
        (lambda p: p[::-1], Refusal.MIRRORED),
        (lambda p: np.hstack([p[:, :256], np.full_like(p[:, 256:], 215)]), Refusal.PARTIAL),
        (lambda p: np.vstack([np.full_like(p[:128], 215), p[128:]]), Refusal.PARTIAL),
        (lambda p: p // 25, Refusal.TOO_DARK),
        (lambda p: 255 - (255 - p) // 40, Refusal.TOO_BRIGHT),
    ],
    ids=["grey", "sepia", "mirror", "mirror down", "half", "lower half", "dark", "blown out"],
)
def test_each_fake_is_refused_for_its_own_reason(sample, fake, refusal):
    judge, pictures = sample
    assert {judge(fake(picture)).refusal for picture, _ in pictures} == {refusal}


def test_halves_of_two_values_are_refused(sample):
    judge, pictures = sample
    reasons = Counter(
        judge(np.hstack([left[:, :256], right[:, 256:]])).refusal
        for left, one in pictures
        for right, other in pictures
        if one != other
    )
    assert None not in reasons
    assert reasons[Refusal.PARTIAL] > 0.85 * reasons.total()


@pytest.mark.parametrize("kind", WEAR)
def test_a_worn_note_is_still_accepted(sample, kind):
    judge, pictures = sample
    rng = np.random.default_rng(0)
    for picture, value in pictures:
        assert judge(worn_picture(picture, rng, WEAR[kind])).denomination == value


@pytest.mark.parametrize("ground", [(20, 20, 22), (255, 255, 255), (40, 90, 160), (150, 110, 70)])
def test_a_note_on_a_plain_background_is_found(sample, ground):
    judge, pictures = sample
    rng = np.random.default_rng(0)
    for picture, value in pictures:
        matrix = cv2.getRotationMatrix2D((256, 128), rng.uniform(0, 360), 1)
        matrix[:, 2] += rng.normal((194, 222), 15)
        scene = cv2.warpAffine(picture, matrix, (900, 700), borderValue=ground)
        assert judge(scene).denomination == value


@pytest.mark.parametrize(("margin", "noise"), [(50, 0), (120, 6)])
def test_a_middling_margin_or_a_noisy_ground_is_cut_off(sample, margin, noise):
    judge, pictures = sample
    rng = np.random.default_rng(0)
    for picture, value in pictures[::3]:
        scene = cv2.copyMakeBorder(
            picture, *[margin] * 4, cv2.BORDER_CONSTANT, value=(120, 160, 220)
        )
        scene = (scene + noise * rng.standard_normal(scene.shape, np.float32)).clip(0, 255)
        assert judge(scene.astype(np.uint8)).denomination == value


def test_one_side_twice_is_refused_even_as_two_faces(notes):
    folder = notes / "bdt" / "test" / "BDT" / "1"
    views = [view_of_picture(lying(folder / f"note-{number}.jpg")) for number in ("003", "016")]
    judge = Recogniser(pack_of(notes / "bdt" / "enrol")).judge
    assert all(judge(view).accepted for view in views)
    assert judge(*views).refusal == Refusal.SIDES_DISAGREE
