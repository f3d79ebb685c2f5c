import numpy as np
import pytest

from notegate.recognition.papers import slcrec
from notegate.recognition.view import PATCH_SHAPE, View


def plain(colour, aspect=2.0):
    patch = np.empty(PATCH_SHAPE, np.uint8)
    patch[:] = np.reshape(colour, (-1, 1, 1))
    return View(patch, aspect)


def test_the_curve_maps_75_to_146_onto_0_to_125():
    assert slcrec.CURVE[[0, 74, 75, 100, 145, 146, 255]].tolist() == [0, 0, 1, 45, 123, 125, 125]


@pytest.mark.parametrize("aspect", [1.7, 2.0, 2.4])
def test_edges_are_counted_in_their_band_whatever_the_shape(aspect):
    view = plain(200, aspect)
    view.patch[:, :35] = 50  # An edge at 27% of the height.
    features = slcrec.EdgeRows().published(view)
    assert features.tolist() == [float(index in (5, slcrec.BANDS)) for index in range(21)]


def test_print_above_the_curves_range_leaves_no_edges():
    view = plain(250)
    view.patch[:, :35] = 150
    assert not slcrec.EdgeRows().published(view)[: slcrec.BANDS].any()


def test_the_colour_indicator_follows_the_published_features():
    view = plain((200, 100, 50))
    assert slcrec.colour_indicator(view) == 200 + 50 - 2 * 100
    assert slcrec.EdgeRows().describe(view)[slcrec.INPUTS :] == [50 / slcrec.INDICATOR_SCALE]
