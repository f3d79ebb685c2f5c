import cv2
import numpy as np
import pytest

from notegate_kernels.align import BLOCK, MESH_SHAPE, REACH_ACROSS, REACH_DOWN, Aligner
from tests.kernels.cells import edges_of, print_like

GREY = print_like(0)
REFERENCE = edges_of(GREY)
CORNERS = np.indices(MESH_SHAPE[1:]) * BLOCK


def plain_dots(note, reference):
    padded = np.pad(note, [(REACH_DOWN,) * 2, (REACH_ACROSS,) * 2, (0, 0)]).astype(float)
    shifted = np.lib.stride_tricks.sliding_window_view(padded, reference.shape)[:, :, 0]
    dots = (shifted * reference).reshape(*shifted.shape[:2], 4, BLOCK, 8, BLOCK, 8).sum((3, 5, 6))
    energy = np.linalg.norm(padded) * np.linalg.norm(reference.astype(float))
    return dots.transpose(2, 3, 0, 1) * 32 / (energy + 1)


def displaced(shift):
    """The note in which what the reference has at (y, x) lies `shift(y, x)` cells further on."""
    pixels = places = np.indices(GREY.shape).astype(float)
    for _ in range(8):
        places = pixels - 4 * np.array(shift(*places / 4))
    y, x = places.astype(np.float32)
    return edges_of(cv2.remap(GREY, x, y, cv2.INTER_LINEAR, borderValue=128))


def fit(note, **options):
    aligner, mesh = Aligner(), np.empty(MESH_SHAPE, np.float32)
    aligner.load(note)
    return aligner, aligner.fit(REFERENCE, mesh, **options), mesh


def test_the_block_search_matches_its_twin():
    note = edges_of(np.roll(GREY, 9, axis=1))
    assert np.allclose(fit(note)[0]._dots, plain_dots(note, REFERENCE), atol=1e-4)


@pytest.mark.parametrize(
    ("widely", "shift"),
    [
        (False, lambda y, x: (0 * y + 0.5, 0 * x - 1)),
        (True, lambda y, x: (0 * y - 3, 0 * x + 5)),
        (True, lambda y, x: (0.08 * (x - 32), -0.08 * (y - 16))),
        (True, lambda y, x: (-0.1 * (y - 16), -0.12 * (x - 32))),
    ],
    ids=["near", "shifted", "skewed", "loosely cropped"],
)
def test_finds_where_a_note_lies(widely, shift):
    _, rough, mesh = fit(displaced(shift), widely=widely)
    assert rough > 0.5
    assert np.abs(mesh - shift(*CORNERS)).mean() < 0.25


def test_bending_follows_a_crease_that_a_quadratic_cannot():
    def shift(y, x):
        return np.sin(x / 7), 0 * x

    aligner, mesh = Aligner(), np.zeros(MESH_SHAPE, np.float32)
    aligner.load(displaced(shift))
    aligner.bend(REFERENCE, mesh)
    assert np.abs(mesh - shift(*CORNERS)).mean() < 0.4 * np.abs(shift(*CORNERS)).mean()


@pytest.mark.parametrize("grey", [print_like(1), np.zeros_like(GREY)])
def test_another_note_fits_nowhere(grey):
    _, rough, mesh = fit(edges_of(grey))
    assert rough < 0.2
    assert np.isfinite(mesh).all()
