import numpy as np
import pytest

from notegate.errors import NotegateError
from notegate.money import Size
from notegate.recognition.papers import markov
from notegate.recognition.view import PATCH_SHAPE, View

# The paper's Table 2, backs then fronts. It repeats one row with a slip and garbles another, so it
# says nothing about real notes. It serves to test the distance rule.
TABLE_2 = {
    "USD 20 back": [22, 863, 3913, 8480, 10431, 12408, 46574, 44053, 74, 0],
    "USD 50 back": [0, 399, 3020, 6708, 9483, 7676, 15642, 63371, 23012, 0],
    "EUR 5 back": [55, 806, 1252, 2192, 6838, 5148, 1267, 12668, 304, 0],
    "EUR 50 back": [0, 770, 663, 2142, 5451, 8240, 9487, 27912, 31068, 0],
    "AED 10 back": [22, 58, 330, 684, 1567, 4123, 8848, 14439, 983, 0],
    "AED 20 back": [41, 300, 450, 782, 1361, 3733, 5081, 27814, 2521, 1],
    "IRR 1000 back": [7, 21, 74, 1866, 4239, 3716, 3564, 34123, 3068, 0],
    "IRR 10000 back": [0, 51, 2403, 3326, 2727, 4228, 11950, 10488, 19868, 0],
    "USD 20 front": [0, 95, 4616, 8808, 10112, 11860, 36505, 65997, 2550, 0],
    "USD 50 front": [0, 0, 0, 47, 508, 4653, 12968, 24605, 7591, 0],
    "EUR 5 front": [5, 121, 1242, 2867, 3746, 7288, 5846, 10954, 167, 0],
    "EUR 50 front": [3, 23, 448, 1523, 7027, 9603, 16062, 26328, 23621, 1],
    "AED 10 front": [0, 0, 108, 954, 2499, 3541, 11242, 14063, 6278, 0],
    "AED 20 front": [0, 5, 304, 525, 1227, 2291, 6940, 34987, 3783, 0],
    "IRR 1000 front": [0, 0, 0, 47, 508, 4653, 19968, 24605, 7591, 0],
    "IRR 10000 front": [0, 12, 61, 498, 2429, 5035, 14631, 12657, 21796, 0],
}
COUNTS = np.array(list(TABLE_2.values()))


def features(rows, columns=None):
    counts = np.hstack([rows, rows if columns is None else columns])
    return (counts / markov.pixels_in(markov.USUAL_SIZE)).astype(np.float32)


METHOD = markov.Markov({"references": features(COUNTS)}, [None] * len(COUNTS))


def test_table_2s_distances_are_euclidean_in_raw_counts():
    for row in COUNTS:
        expected = np.linalg.norm(COUNTS - row, axis=1)
        assert METHOD.distances(features(row), None) == pytest.approx(expected, abs=0.1)


def test_each_row_of_table_2_finds_itself_though_its_counts_are_off():
    rng = np.random.default_rng(0)
    for index, row in enumerate(COUNTS):
        assert METHOD.matches(features(row * rng.uniform(0.95, 1.05, 10)), None)[0] == index


def test_both_distances_must_be_under_the_threshold():
    row, last = COUNTS[0], np.eye(10)[9]
    near, far = row + last * (markov.THRESHOLD - 1), row + last * (markov.THRESHOLD + 1)
    assert METHOD.matches(features(near, near), None) == [0]
    assert METHOD.matches(features(row, far), None) == []
    assert METHOD.matches(features(far, row), None) == []


def test_counts_carry_the_size_only_where_both_are_known():
    small, large, note = Size(120, 62), Size(160, 82), features(COUNTS[2])
    method = markov.Markov({"references": np.array([note] * 3)}, [small, large, None])
    assert (method.distances(note, large) > 1).tolist() == [True, False, False]
    assert method.distances(note, None).max() < 1


@pytest.mark.parametrize(("grey", "level"), [(0, 0), (110, 5), (124, 5), (125, 4), (255, 9)])
def test_dirt_is_lightened_below_125_and_then_there_are_ten_levels(grey, level):
    diagonals = markov.Diagonals().describe(View(np.full(PATCH_SHAPE, grey, np.uint8), 2))
    assert np.flatnonzero(diagonals).tolist() == [level, markov.LEVELS + level]


def test_references_that_do_not_fit_the_faces_are_refused():
    with pytest.raises(NotegateError, match="damaged"):
        markov.Markov({"references": features(COUNTS)}, [None])
