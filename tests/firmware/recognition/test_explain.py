import io

import numpy as np
import pytest
from PIL import Image

from notegate.recognition.explain import explain, marked_note
from notegate.recognition.pack import shipped_pack
from notegate.recognition.picture import view_of_note
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.verdict import REGION_COLUMNS, Refusal, Verdict
from notegate.simulator.xts import XTS_SIZES, xts_picture

NOTE = xts_picture(min(XTS_SIZES))


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(shipped_pack("XTS"))


@pytest.mark.parametrize("way", [1, -1], ids=["upright", "end for end"])
def test_the_marks_fall_on_the_half_that_is_wrong(recogniser, way):
    picture = NOTE[::way, ::way].copy()
    picture[:, picture.shape[1] // 2 :] = 235
    view = view_of_note(picture)
    verdict = recogniser.judge(view)
    marked, clean = (
        np.asarray(marked_note(view, one, 512)) for one in (verdict, Verdict(None, Refusal.BLANK))
    )
    changed = (
        (marked != clean).any(axis=2).reshape(len(clean), REGION_COLUMNS, -1).mean(axis=(0, 2))
    )
    assert not changed[:3].any()
    assert changed[4:].mean() > 0.4


def test_shows_only_the_stages_that_were_reached(recogniser):
    heights = []
    for picture in (NOTE, NOTE * 0):
        view = view_of_note(picture)
        image = Image.open(io.BytesIO(explain(recogniser, view, recogniser.judge(view))))
        assert image.format == "PNG"
        heights.append(image.height)
    assert heights[0] > 1.5 * heights[1]


def test_does_not_depend_on_what_was_judged_last(recogniser):
    view = view_of_note(NOTE)
    verdict = recogniser.judge(view)
    first = explain(recogniser, view, verdict)
    recogniser.judge(view_of_note(xts_picture(max(XTS_SIZES))))
    assert explain(recogniser, view, verdict) == first
