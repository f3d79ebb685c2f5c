import cv2
import numpy as np
import pytest

from notegate_kernels.silhouette import NODE_PIXELS, find_edges

SIDE = 320
BED, PAPER, LIMIT = 20, 200, 30
LINEAR = (np.arange(256) / 255).astype(np.float32)


def edges_down_columns(grey):
    """The kernel's first and last row of paper in each column."""
    frame = np.repeat(grey.astype(np.uint8)[..., None], 4, axis=2).view(np.uint32).reshape(-1)
    lines = np.array([(x, grey.shape[1], SIDE) for x in range(grey.shape[1])], np.int32)
    nodes = np.full((len(lines), SIDE // NODE_PIXELS + 1, 3), 3 * LIMIT, np.float32)
    nodes[..., 1] = np.arange(nodes.shape[1]) * NODE_PIXELS
    edges = np.empty((len(lines), 2, 2), np.float32)
    find_edges(frame, lines, nodes, 1.0, LINEAR, edges)
    return edges[..., 1]


def plain_edges(column):
    """Where the second difference first falls through zero, from each end."""

    def first(levels):
        bend = np.diff(levels, 2)
        at = np.flatnonzero((bend[:-1] > 0) & (bend[1:] <= 0))[0]
        return at + 1 + bend[at] / (bend[at] - bend[at + 1])

    return [first(column), len(column) - 1 - first(column[::-1])]


def strip(top, bottom):
    rows = np.arange(SIDE)[:, None]
    cover = np.clip(np.minimum(rows - top, bottom - rows) + 0.5, 0, 1)
    return np.rint(BED + (PAPER - BED) * cover)


def test_matches_its_twin():
    rng = np.random.default_rng(0)
    grey = strip(rng.uniform(10, 120, 50), rng.uniform(190, 310, 50))
    assert np.allclose(edges_down_columns(grey), [plain_edges(c) for c in grey.T], atol=0.01)


def test_blur_does_not_move_an_edge():
    grey = cv2.GaussianBlur(strip(np.full(3, 100.3), np.full(3, 200.6)), (0, 0), 1.5)
    assert edges_down_columns(grey.round())[0] == pytest.approx([100.3, 200.6], abs=0.1)


def test_an_empty_line_has_no_edge_and_a_speck_is_passed_over():
    grey = strip(np.array([100, 999]), np.array([200, 999]))
    grey[36:38] = PAPER
    found, empty = edges_down_columns(grey)
    assert found == pytest.approx([100, 200], abs=0.01)
    assert np.isnan(empty).all()


def test_a_thin_margin_around_black_print_is_the_edge():
    grey = strip(np.full(3, 45), np.full(3, 280))
    grey[57:160, 1:] = BED
    assert edges_down_columns(grey)[:, 0] == pytest.approx([45] * 3, abs=0.01)


def test_a_line_that_leaves_the_frame_is_not_read():
    edges, nodes = np.zeros((1, 2, 2), np.float32), np.zeros((1, 9, 3), np.float32)
    frame, lines = np.full(100, 0xFFFFFF, np.uint32), np.array([[0, 10, 64]], np.int32)
    find_edges(frame, lines, nodes, 1.0, LINEAR, edges)
    assert np.isnan(edges).all()
