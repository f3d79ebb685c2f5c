import numpy as np
import pytest

from notegate_kernels.compare import RIM, Comparer
from notegate_kernels.ranking import rank


def pair(depth, seed):
    """A reference, and a note that agrees with it less and less towards the right."""
    rng = np.random.default_rng(seed)
    reference, noise = rng.normal(0, 25, (2, 32, 64, depth))
    turn = np.linspace(0.2, 1.3, 64)[:, None]
    note = reference * np.cos(turn) + noise * np.sin(turn)
    return note.astype(np.int8), reference.astype(np.int8)


def plain_correlation(note, reference, mask):
    a, b = note[mask].astype(float).ravel(), reference[mask].astype(float).ravel()
    return a @ b / np.sqrt((a @ a) * (b @ b))


def test_matches_its_twin():
    edges, colours = pair(8, 0), pair(2, 1)
    seen = np.random.default_rng(2).random((32, 64)) < 0.9
    rows, columns = np.indices(seen.shape)
    counted = seen & (np.abs(rows - 15.5) < 16 - RIM) & (np.abs(columns - 31.5) < 32 - RIM)
    comparer = Comparer()
    assert comparer.compare(*edges, *colours, seen.astype(np.uint8)) == pytest.approx(
        (plain_correlation(*edges, counted), plain_correlation(*colours, counted), seen.mean()),
        abs=1e-3,
    )
    halves = [counted & half for half in (columns < 32, columns >= 32, rows < 16, rows >= 16)]
    expected = [[plain_correlation(*kind, half) for half in halves] for kind in (edges, colours)]
    assert np.allclose(comparer.halves, expected, atol=1e-3)
    regions = np.reshape(comparer.regions(4, 8), (4, 8))
    assert (np.diff(regions.mean(axis=0)) < 0).all()


def test_missing_print_counts_against_a_note():
    (_, edges), (_, colours) = pair(8, 0), pair(2, 1)
    half_edges, half_colours = edges.copy(), colours.copy()
    half_edges[:, 32:] //= 20
    half_colours[:, 32:] //= 20
    seen = np.ones((32, 64), np.uint8)
    comparer = Comparer()
    comparer.compare(half_edges, edges, half_colours, colours, seen)
    assert (comparer.halves[:, 1] < 0.2).all()


@pytest.mark.parametrize(("size", "count"), [(1, 2), (3, 4), (900, 16)])
def test_ranking_matches_its_twin(size, count):
    values = np.random.default_rng(size).normal(-3, 1, (2, size)).astype(np.float32)
    best = np.empty(count, np.int32)
    rank(values, best)
    assert np.array_equal(best, np.argsort(-values.ravel())[:count])
