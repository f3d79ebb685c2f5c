import cv2
import numpy as np
import pytest

from notegate_kernels.canny import GAUSSIAN, GRADIENT_PER_SLOPE, Canny, Thresholds, share_by_band

THRESHOLDS = Thresholds(2.5, 10, 11.5)


def around(picture):
    """The picture as seen from each of a pixel's neighbours, by row and column offset."""
    padded, (rows, columns) = np.pad(picture, 1), picture.shape
    steps = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    return {(y, x): padded[1 + y : 1 + y + rows, 1 + x : 1 + x + columns] for y, x in steps}


def plain_edges(grey, rows, thresholds):
    place = ((2 * np.arange(rows) + 1) * len(grey) * 128 // rows - 128).clip(
        0, 256 * len(grey) - 256
    )
    row, share = place // 256, place[:, None] % 256
    smooth = (
        grey[row] * (256 - share) + grey[np.minimum(row + 1, len(grey) - 1)] * share + 128
    ) >> 8
    taps = GAUSSIAN[:0:-1] + GAUSSIAN
    for axis in (0, 1):
        smooth = np.apply_along_axis(
            lambda line: np.convolve(np.pad(line, 3, "edge"), taps, "valid"), axis, smooth
        )
    near = around((smooth + 2048) >> 12)
    across = sum(x * (2 - abs(y)) * values for (y, x), values in near.items())
    along = sum(y * (2 - abs(x)) * values for (y, x), values in near.items())
    square = np.pad((across**2 + along**2)[1:-1, 1:-1], 1)
    way = np.rint(np.degrees(np.arctan2(along, across)) / 45) % 4
    near = around(square)
    ridge = np.zeros(square.shape, bool)
    for index, (y, x) in enumerate([(0, 1), (1, 1), (1, 0), (1, -1)]):
        ridge |= (way == index) & (square > near[-y, -x]) & (square >= near[y, x])
    slope = np.where(ridge, np.sqrt(square) / GRADIENT_PER_SLOPE, 0)
    _, chains = cv2.connectedComponents((slope > thresholds.lower).astype(np.uint8))
    return np.isin(chains, chains[slope > thresholds.upper]) & (slope > thresholds.suppression)


def blotches(seed, shape, top):
    coarse = np.random.default_rng(seed).integers(0, top + 1, (20, 40), np.uint8)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("top", [125, 255])
def test_matches_its_twin_whatever_came_before(top):
    canny = Canny(160, 256, THRESHOLDS)
    for rows in (160, 128, 3, 97):
        grey = blotches(rows, (128, 256), top)
        assert np.array_equal(canny.edges(grey, rows), plain_edges(grey, rows, THRESHOLDS))


def test_the_steepest_edges_do_not_overflow():
    grey = np.kron(np.indices((4, 8)).sum(axis=0) % 2 * 255, np.ones((8, 8))).astype(np.uint8)
    edges = Canny(32, 64, THRESHOLDS).edges(grey, 32)
    assert edges.any()
    assert np.array_equal(edges, plain_edges(grey, 32, THRESHOLDS))


def test_finds_the_edges_that_opencv_does():
    grey = blotches(0, (128, 256), 125)
    ours = Canny(128, 256, Thresholds(2.5, 2.5, 11.5)).edges(grey, 128)[2:-2, 2:-2] > 0
    # In floating point, since OpenCV would round the smoothed picture to whole grey levels.
    smooth = cv2.GaussianBlur(grey * 16.0, (15, 15), 1.2)
    gradients = (cv2.Sobel(smooth, -1, *order).astype(np.int16) for order in [(1, 0), (0, 1)])
    theirs = cv2.Canny(*gradients, 2.5 * 128, 11.5 * 128, L2gradient=True)[2:-2, 2:-2] > 0
    assert (ours & theirs).sum() > 0.95 * (ours | theirs).sum()


def test_the_taps_are_the_papers_gaussian():
    taps = cv2.getGaussianKernel(15, 1.2).ravel()[7:] * 256
    assert np.rint(taps).tolist() == [*GAUSSIAN, 0, 0, 0, 0]


def test_bands_share_out_every_edge():
    edges = np.random.default_rng(0).integers(0, 2, (117, 256), np.uint8)
    counts = np.full(20, 99, np.float32)
    share_by_band(edges, counts)
    band = ((np.arange(117) + 0.5) * 20 / 117).astype(int)
    twin = np.bincount(band, edges.sum(axis=1))
    assert counts == pytest.approx(twin / twin.max())


@pytest.mark.parametrize(
    ("shape", "rows"), [((8, 24), 8), ((0, 16), 8), ((8, 16), 9), ((8, 16), 2)]
)
def test_refuses_shapes_that_it_has_no_room_for(shape, rows):
    with pytest.raises(ValueError, match=r"shape|rows"):
        Canny(8, 16, THRESHOLDS).edges(np.zeros(shape, np.uint8), rows)
