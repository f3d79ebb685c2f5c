from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from notegate.hardware.encoder import STEPS, Travel


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, STEPS - 1), st.lists(st.integers(-30000, 30000), max_size=20))
def test_no_count_is_lost_to_rollover_or_dropped_events(start, moves):
    travel = Travel(start, 0.0)
    totals = list(accumulate(moves, initial=0))
    for second, total in enumerate(totals[1:], 1):
        travel.add((start + total) % STEPS, second)
    assert [travel.counts_at(second) for second in range(len(totals))] == totals


def test_a_count_holds_until_the_next_and_a_gap_is_shared_out_evenly():
    travel = Travel(0, 0.0)
    for position, at in [(1, 1.0), (0, 2.0), (100, 3.0)]:
        travel.add(position, at)
    assert [travel.counts_at(at) for at in (-1, 0.9, 1.9, 2.25, 9)] == [0, 0, 1, 25, 100]


def test_dropped_events_are_not_spread_over_the_time_that_the_wheel_stood_still():
    travel = Travel(0, 0.0)
    travel.unchanged_at = 1000.0
    travel.add(100, 1001.0)
    assert [travel.counts_at(at) for at in (999, 1000.5)] == [0, 50]
