import numpy as np
import pytest

from notegate_kernels.align import MESH_SHAPE
from notegate_kernels.warp import Warper
from tests.kernels.cells import edges_of, print_like

GREY = print_like(0)


def bilinear(values, y, x):
    y, x = y.clip(0, len(values) - 1.0001), x.clip(0, values.shape[1] - 1.0001)
    i, j, values = y.astype(int), x.astype(int), np.atleast_3d(values).astype(float)
    down, on = (y - i)[..., None], (x - j)[..., None]
    above = values[i, j] * (1 - on) + values[i, j + 1] * on
    below = values[i + 1, j] * (1 - on) + values[i + 1, j + 1] * on
    return (above * (1 - down) + below * down).squeeze()


def plain_places(mesh, per_cell):
    here = np.indices((32 * per_cell, 64 * per_cell))
    return [here[k] + per_cell * bilinear(mesh[k], *(here + 0.5) / (8 * per_cell)) for k in (0, 1)]


@pytest.fixture
def mesh():
    return np.random.default_rng(1).normal(0, 1.5, MESH_SHAPE).astype(np.float32)


def moved(mesh, kind, values):
    warper, out = Warper(), np.empty_like(values)
    warper.follow(mesh)
    getattr(warper, kind)(values, out)
    return out, warper.seen


def test_pixels_match_their_twin(mesh):
    expected = bilinear(GREY, *plain_places(mesh, 4))
    assert np.abs(moved(mesh, "pixels", GREY)[0] - expected).max() < 1.5


def test_edges_match_their_twin(mesh):
    cells, (y, x) = edges_of(GREY), plain_places(mesh, 1)
    out, seen = moved(mesh, "edges", cells)
    # Places are kept to a sixteenth of a cell.
    assert np.abs(out - bilinear(cells, y, x)).mean() < 1
    inside = (np.abs(y - 15.5) < 16) & (np.abs(x - 31.5) < 32)
    assert np.mean(~inside) > 0 and np.mean(seen != inside) < 0.01


def test_colours_come_from_the_nearest_cell(mesh):
    cells = np.moveaxis(np.indices((32, 64)), 0, -1).astype(np.int8, order="C")
    expected = bilinear(cells, *plain_places(mesh, 1))
    assert np.abs(moved(mesh, "colours", cells)[0] - expected).max() < 0.55


@pytest.mark.parametrize("shift", [1e4, -1e4])
def test_a_wild_mesh_stays_inside_the_note(shift):
    out, seen = moved(np.full(MESH_SHAPE, shift, np.float32), "pixels", GREY)
    assert np.abs(out - float(GREY[(-1, -1) if shift > 0 else (0, 0)])).max() <= 1
    assert not seen.any()
