import numpy as np
import pytest
from PIL import Image

from notegate.recognition.scans import box_on_white_page
from notegate.simulator.xts import XTS_SIZES, xts_picture

NOTE = Image.fromarray(xts_picture(min(XTS_SIZES)))
A4 = (1050, 1485)


def page(size, *places, white=255, turn=0):
    sheet = Image.new("RGB", size, (white,) * 3)
    for place in places:
        note = NOTE.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=(white,) * 3)
        sheet.paste(note, place)
    return np.asarray(sheet)


@pytest.mark.parametrize(
    "picture",
    [
        page(A4, (0, 0)),
        page(A4, (200, 900), white=236),
        page(A4, (100, 100), turn=4),
        page((NOTE.width + 16, NOTE.height + 16), (8, 8), white=244),
    ],
    ids=["against the corner", "grey lid", "askew", "thin margin"],
)
def test_finds_the_notes_own_edges(picture):
    _, sides, _ = box_on_white_page(picture)
    assert sorted(sides) == pytest.approx(sorted(NOTE.size), abs=4)


@pytest.mark.parametrize(
    "picture",
    [np.asarray(NOTE), page(A4), page(A4, (50, 50), (50, 700)), page((620, 330), (0, 0))],
    ids=["cropped", "empty page", "two notes", "a note's own margin on two sides"],
)
def test_leaves_other_pictures_alone(picture):
    assert box_on_white_page(picture) is None
