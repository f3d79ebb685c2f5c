import numpy as np
import pytest

from notegate_kernels import edges
from notegate_kernels.cells import MOST_RADIUS, box_mean, box_scratch
from tests.kernels.cells import edges_of, plain_box_mean, print_like


def plain_edges(grey):
    wide = np.pad(grey.astype(int), 1, mode="edge")
    lines = wide[:-2] + 2 * wide[1:-1] + wide[2:]
    smooth = np.pad(lines[:, :-2] + 2 * lines[:, 1:-1] + lines[:, 2:], 1, mode="edge")
    x, y = smooth[1:-1, 2:] - smooth[1:-1, :-2], smooth[2:, 1:-1] - smooth[:-2, 1:-1]
    parts = []
    for along, other in ((x, y), (y, -x), (-x, -y), (-y, x)):
        parts += [along - abs(other), np.minimum(along, other) * 2**0.5]
    counts = np.stack(parts, -1).clip(min=0).reshape(32, 4, 64, 4, 8).sum((1, 3))
    total = counts.sum(-1)
    around = plain_box_mean(total, edges.CONTRAST_RADIUS) + edges.CONTRAST_FLOOR * total.mean() + 1
    roots = edges.GAIN * np.sqrt(counts / around[..., None])
    return np.trunc(roots - plain_box_mean(roots, edges.MEAN_RADIUS)).clip(-127, 127)


def plain_pool(cells):
    sums = cells.clip(min=0).reshape(8, 4, 16, 4, 8).sum((1, 3))
    return (sums // 4).clip(max=255).ravel()


HARSHEST = np.indices((128, 256)).sum(0).astype(np.uint8) // 3 % 2 * 255


@pytest.mark.parametrize("grey", [print_like(0), HARSHEST, np.zeros((128, 256), np.uint8)])
def test_counting_matches_its_twin(grey):
    assert np.abs(edges_of(grey) - plain_edges(grey)).max() <= 1


def test_turning_or_mirroring_the_cells_is_turning_or_mirroring_the_note():
    grey = print_like(1)
    cells = edges_of(grey).astype(int)
    assert np.abs(edges.turned(edges_of(grey[::-1, ::-1])) - cells).max() <= 1
    assert np.abs(edges.mirrored(edges_of(grey[:, ::-1])) - cells).max() <= 1


@pytest.mark.parametrize("mirrored", [False, True])
def test_pooling_matches_its_twin_both_ways_round(mirrored):
    cells = np.random.default_rng(2).integers(-100, 128, edges.EDGES_SHAPE, np.int8)
    cells[:4, :4] = 127
    pooled = np.empty((2, edges.POOLED), np.uint8)
    edges.pool(cells, pooled, mirrored=mirrored)
    posed = edges.mirrored(cells) if mirrored else cells
    assert np.array_equal(pooled, [plain_pool(posed), plain_pool(edges.turned(posed))])


@pytest.mark.parametrize("radius", [1, MOST_RADIUS])
def test_box_mean_matches_its_twin(radius):
    plane = np.random.default_rng(3).random((32, 64), np.float32)
    expected = plain_box_mean(plane, radius)
    box_mean(plane, radius, box_scratch(), plane)
    assert np.allclose(plane, expected, atol=1e-4)


def test_a_patch_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="shape"):
        edges_of(np.zeros((64, 256), np.uint8))
