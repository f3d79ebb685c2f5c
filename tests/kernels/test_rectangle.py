import numpy as np
import pytest

from notegate_kernels.rectangle import FIT_FIELDS, fit_rectangle

ALONG, ACROSS = np.linspace(-0.49, 0.49, 44), np.linspace(-0.48, 0.48, 26)


def outline(length=150.0, width=70.0):
    """Points as complex numbers: both ends of each column, then of each row."""
    columns = ALONG[:, None] * length + 0.5j * width * np.array([-1, 1])
    rows = 1j * ACROSS[:, None] * width + 0.5 * length * np.array([-1, 1])
    return np.concatenate([columns, rows])


def fitted(points):
    edges = np.stack([points.real, points.imag], axis=-1).astype(np.float32)
    fit, scratch = np.zeros(FIT_FIELDS, np.float32), np.empty((2, 2, len(edges)), np.float32)
    return fit if fit_rectangle(edges, len(ALONG), scratch, fit) else None


def plain_fit(points):
    """Least squares, which is right for an undamaged outline."""
    long = points[: len(ALONG)].T
    angle = np.arctan(np.mean([np.polyfit(side.real, side.imag, 1)[0] for side in long]))
    upright = points * np.exp(-1j * angle)
    top, bottom = upright[: len(ALONG)].imag.mean(axis=0)
    left, right = upright[len(ALONG) :].real.mean(axis=0)
    centre = complex(left + right, top + bottom) / 2 * np.exp(1j * angle)
    return centre.real, centre.imag, angle, right - left, bottom - top


@pytest.mark.parametrize("degrees", [-5, 0, 2, 8])
def test_matches_its_twin(degrees):
    noise = np.random.default_rng(0).normal(0, 0.03, (70, 2, 2)) @ [1, 1j]
    points = outline() * np.exp(1j * np.radians(degrees)) + (3 - 2j) + noise
    fit, expected = fitted(points), plain_fit(points)
    assert fit[:5] == pytest.approx(expected, abs=0.02)
    assert fit[2] == pytest.approx(expected[2], abs=0.002)
    assert list(fit[5:7]) == [1, 0]


def test_a_missing_corner_is_measured_and_does_not_move_the_sides():
    points = outline()
    points[: len(ALONG), 0] += 1j * np.clip(-55 - ALONG * 150, 0, None)
    fit = fitted(points)
    assert fit[:5] == pytest.approx([0, 0, 0, 150, 70], abs=0.02)
    assert fit[7:] == pytest.approx([20 * 20 / 2, 0, 0, 0], abs=5)


def test_dark_print_along_half_a_side_does_not_draw_it_in():
    points = outline()
    points[len(ALONG) :: 2, 0] += 0.3
    assert fitted(points)[3] == pytest.approx(150, abs=0.02)


def test_no_points_are_no_rectangle():
    assert fitted(outline() * np.nan) is None
