import cv2
import numpy as np
import pytest

from notegate_kernels.resample import CELL, halve, lay_mesh, resample, scratch_for

PITCH = 4.0


def words(pixels):
    return pixels.view(np.uint32)[..., 0]


def between(grid, rows, columns):
    """Bilinear values of a grid of vectors at fractional rows and columns."""
    i = np.clip(rows.astype(int), 0, grid.shape[0] - 2)
    j = np.clip(columns.astype(int), 0, grid.shape[1] - 2)
    down, on = (rows - i)[..., None], (columns - j)[..., None]
    upper = grid[i, j] * (1 - on) + grid[i, j + 1] * on
    return upper * (1 - down) + (grid[i + 1, j] * (1 - on) + grid[i + 1, j + 1] * on) * down


def plain_resample(pixels, shrink, mesh):
    rows, columns = (np.indices([(n - 1) * CELL for n in mesh.shape[:2]]) + 0.5) / CELL
    fields = between(mesh.astype(float), rows, columns)
    places = np.floor((fields[..., :2] + 0.5) / shrink - 0.5).astype(int)
    x = np.clip(places[..., 0], 0, pixels.shape[1] - 2)
    y = np.clip(places[..., 1], 0, pixels.shape[0] - 2)
    mean = sum(pixels[y + i, x + j, :3] / 4 for i in (0, 1) for j in (0, 1))
    return np.minimum(mean * fields[..., 2:5], 255).transpose(2, 0, 1)


def a_mesh(rng, step, start):
    y, x = np.indices((4, 6)) * step
    places = np.dstack([x + 0.07 * y, y - 0.07 * x]) + start + rng.uniform(-1, 1, (4, 6, 2))
    return np.dstack([places, rng.uniform(0.8, 1.6, (4, 6, 4))]).astype(np.float32)


@pytest.mark.parametrize(
    ("shrink", "step", "start"),
    [(1, 41, 20), (2, 83, 40), (1, -41, 230), (1, 90, -70)],
    ids=["upright", "reduced", "turned", "over the frame's edges"],
)
def test_resample_matches_its_twin(shrink, step, start):
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (240, 260, 4), np.uint8)
    mesh, patch = a_mesh(rng, step, start), np.zeros((3, 48, 80), np.uint8)
    resample(words(pixels), shrink, mesh, scratch_for(mesh), patch)
    # Fixed-point places fall on the other side of a pixel's border now and then.
    assert np.mean(abs(patch - plain_resample(pixels, shrink, mesh)) > 1.5) < 0.01


def test_halve_matches_its_twin_and_stays_in_its_box():
    pixels = np.random.default_rng(1).integers(0, 256, (41, 67, 4), np.uint8)
    half = np.zeros((20, 33, 4), np.uint8)
    halve(words(pixels), (5, -3, 99, 12), words(half))
    expected = np.zeros_like(half)
    expected[:12, 5:, :3] = cv2.resize(pixels[:40, :66], (33, 20))[:12, 5:, :3]
    assert np.array_equal(half, expected)


def test_lay_mesh_matches_its_twin():
    table = np.random.default_rng(2).uniform(1, 900, (27, 51, 6)).astype(np.float32)
    x, y, skew, length, width = fit = np.array([3, -2, 0.08, 150, 70], np.float32)
    gains, mesh = np.array([1, 2, 3, 4], np.float32), np.zeros((9, 17, 6), np.float32)
    box = lay_mesh(table, PITCH, fit, gains, mesh)
    u, v = np.meshgrid(np.linspace(-0.5, 0.5, 17) * length, np.linspace(-0.5, 0.5, 9) * width)
    places = (x + 1j * y + (u + 1j * v) * np.exp(1j * skew)) / PITCH
    expected = between(table, places.imag + 13, places.real + 25) * [1, 1, *gains]
    assert np.allclose(mesh, expected, atol=0.05)
    corners = expected[..., :2].reshape(-1, 2)
    assert box == (*corners.min(axis=0).astype(int), *corners.max(axis=0).astype(int) + 1)


def test_refuses_a_patch_that_does_not_fit_the_mesh():
    mesh = a_mesh(np.random.default_rng(0), 41, 20)
    source, patch = np.zeros((9, 9), np.uint32), np.zeros((3, 48, 81), np.uint8)
    with pytest.raises(ValueError, match="shape"):
        resample(source, 1, mesh, scratch_for(mesh), patch)
