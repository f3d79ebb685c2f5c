import cv2
import numpy as np
import pytest

from notegate_kernels.grey import to_grey


def plain_grey(planes, curve):
    return curve[(np.tensordot([77, 150, 29], planes.astype(int), 1) + 128) // 256]


@pytest.mark.parametrize("shape", [(128, 256), (1, 1), (7, 33)])
def test_matches_its_twin(shape):
    rng = np.random.default_rng(0)
    planes = rng.integers(0, 256, (3, *shape), np.uint8)
    curve = rng.permutation(256).astype(np.uint8)
    out = np.empty(shape, np.uint8)
    to_grey(planes, curve, out)
    assert np.array_equal(out, plain_grey(planes, curve))


def test_is_within_a_level_of_opencv_and_keeps_white():
    rgb = np.random.default_rng(1).integers(0, 256, (40, 50, 3), np.uint8)
    rgb[0, 0] = 255
    out = np.empty((40, 50), np.uint8)
    to_grey(rgb.transpose(2, 0, 1).copy(), np.arange(256, dtype=np.uint8), out)
    assert np.abs(out.astype(int) - cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)).max() <= 1
    assert out[0, 0] == 255


@pytest.mark.parametrize(("rows", "entries"), [(5, 256), (4, 255)])
def test_refuses_shapes_that_would_read_out_of_bounds(rows, entries):
    planes, out = np.zeros((3, 4, 4), np.uint8), np.zeros((rows, 4), np.uint8)
    with pytest.raises(ValueError, match="cannot turn"):
        to_grey(planes, np.zeros(entries, np.uint8), out)
