"""Texture as a Markov chain: how often each grey level follows each other."""

import numpy as np

from notegate_kernels.jit import F32, I32, U8, kernel, reads, require, writes


def count_transitions(levels: U8, counts: I32) -> None:
    """Fill ``counts[0, a, b]`` with how often `b` follows `a` along a row, and ``counts[1]``
    likewise down a column. A level past the end of the matrices counts as the last."""
    states = max(counts.shape[-1], 1)
    require(counts, (2, states, states))
    _count_transitions(levels, counts)


def distances(
    shares: F32, pixels: F32, reference_shares: F32, reference_pixels: F32, out: F32
) -> None:
    """The larger of the two Euclidean distances, rows' and columns', to each reference.

    A note's counts are its `shares` (2 x levels) times its `pixels`, which are given for each
    comparison because a note of unknown size borrows the reference's.
    """
    require(reference_shares, (out.size, *shares.shape))
    require(pixels, out.shape)
    require(reference_pixels, out.shape)
    _distances(shares, pixels, reference_shares, reference_pixels, out)


@kernel(reads("uint8", 2), writes("int32", 3))
def _count_transitions(levels: U8, counts: I32) -> None:
    rows, columns = levels.shape
    last = np.uint8(min(counts.shape[1] - 1, 255))
    counts[:] = 0
    for y in range(rows):
        for x in range(columns):
            level = min(levels[y, x], last)
            if x + 1 < columns:
                counts[0, level, min(levels[y, x + 1], last)] += 1
            if y + 1 < rows:
                counts[1, level, min(levels[y + 1, x], last)] += 1


@kernel(
    reads("float32", 2),
    reads("float32", 1),
    reads("float32", 3),
    reads("float32", 1),
    writes("float32", 1),
)
def _distances(
    shares: F32, pixels: F32, reference_shares: F32, reference_pixels: F32, out: F32
) -> None:
    for note in range(out.size):
        ours, theirs = pixels[note], reference_pixels[note]
        worst = np.float32(0)
        for way in range(len(shares)):
            total = np.float32(0)
            for level in range(shares.shape[1]):
                gap = ours * shares[way, level] - theirs * reference_shares[note, way, level]
                total += gap * gap
            worst = np.maximum(worst, total)
        out[note] = np.sqrt(worst)
