import numpy as np
import pytest

from notegate_kernels import colours
from tests.kernels.cells import plain_box_mean, print_like

PATCH = np.stack([print_like(seed) for seed in range(3)])


def plain_pattern(patch):
    sums = patch.reshape(3, 32, 4, 64, 4).sum((2, 4)).astype(float)
    r, g, b = sums / sums.mean((1, 2), keepdims=True)
    hues = np.stack([(r - b) / 2**0.5, (r + b - 2 * g) / 6**0.5], -1)
    hues *= 3 / (r + g + b + colours.DARK)[..., None]
    hues = plain_box_mean(hues, colours.SMOOTH_RADIUS) - plain_box_mean(
        hues, colours.SURROUND_RADIUS
    )
    strength = np.linalg.norm(hues, axis=-1)
    around = plain_box_mean(strength, colours.CONTRAST_RADIUS)
    around += colours.CONTRAST_FLOOR * strength.mean() + 1e-4
    return np.trunc(colours.GAIN * hues / around[..., None]).clip(-127, 127), strength.mean()


def read(patch):
    cells = np.empty(colours.COLOURS_SHAPE, np.int8)
    return cells, *colours.ColourReader().read(patch, cells)


def test_matches_its_twin():
    cells, level, contrast = read(PATCH)
    expected, expected_contrast = plain_pattern(PATCH)
    assert np.abs(cells - expected).max() <= 1
    assert (level, contrast) == pytest.approx((PATCH.mean(), expected_contrast), rel=1e-3)


def test_a_cast_drops_out():
    cast = np.rint(PATCH * np.array([1, 0.8, 0.5])[:, None, None]).astype(np.uint8)
    assert np.abs(read(cast)[0].astype(int) - read(PATCH)[0]).max() <= 2


def test_grey_has_no_contrast():
    assert read(np.stack([PATCH[0]] * 3))[2] < 1e-5
