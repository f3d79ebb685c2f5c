"""The PDF, as an independent renderer draws it."""

import cv2
import numpy as np
import pypdfium2
import pytest

from notegate.recognition.pack import shipped_pack
from notegate.recognition.picture import view_of_note
from notegate.recognition.recogniser import Recogniser
from notegate.simulator.xts import XTS_SIZES
from notegate_calibration.bench import target
from notegate_calibration.bench.pieces import GAUGES, RULER_MM
from notegate_calibration.bench.printing import sheet_pdf

PIXELS_PER_MM = 8


@pytest.fixture(scope="module")
def pages():
    scale = PIXELS_PER_MM * 25.4 / 72
    document = pypdfium2.PdfDocument(sheet_pdf())
    return [np.array(page.render(scale=scale).to_pil().convert("RGB")) for page in document]


def large_shapes(page):
    """The left, top, width and height in pixels of each, from the top."""
    ink = (page.min(axis=2) < 245).astype(np.uint8)
    outlines = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [box for box in map(cv2.boundingRect, outlines) if box[3] > 50 * PIXELS_PER_MM]
    return sorted(boxes, key=lambda box: box[1])


def test_the_target_is_at_true_scale_and_the_right_way_round(pages):
    places, pixels = target.find_corners(pages[0][..., 1].copy())
    assert len(places) == target.CORNERS
    assert np.allclose((pixels - pixels.mean(axis=0)) / PIXELS_PER_MM, places, atol=0.1)


def test_the_ruler_is_at_true_scale(pages):
    ticks = np.flatnonzero(pages[0][len(pages[0]) // 2 + 69 * PIXELS_PER_MM, :, 1] < 200)
    assert np.ptp(ticks) / PIXELS_PER_MM == pytest.approx(RULER_MM, abs=0.3)


def test_the_gauges_are_their_length(pages):
    lengths = [width / PIXELS_PER_MM for _, _, width, _ in large_shapes(pages[2])]
    assert lengths == pytest.approx([gauge.size.length_mm for gauge in GAUGES], abs=0.4)


def test_both_sides_of_each_test_note_are_there_at_its_size(pages):
    recogniser, found = Recogniser(shipped_pack("XTS")), []
    for page in pages[3:]:
        for x, y, width, height in large_shapes(page):
            value = recogniser.judge(view_of_note(page[y : y + height, x : x + width])).denomination
            assert width / PIXELS_PER_MM == pytest.approx(XTS_SIZES[value].length_mm, abs=0.4)
            found.append(recogniser.best.face)
    assert sorted(found) == list(range(2 * len(XTS_SIZES)))


def test_everything_fits_on_letter_paper_too(pages):
    for page in pages:
        rows, columns = np.nonzero(page[..., 1] < 200)
        along = rows if len(page) > page.shape[1] else columns
        assert abs(along - max(page.shape) / 2).max() / PIXELS_PER_MM < 279.4 / 2 - 6
