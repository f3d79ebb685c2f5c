"""How much longer a note takes against hundreds of values than against six."""

from tests.benchmarks.side_by_side import OURS, median, one_core, race, report, slowest
from tests.benchmarks.table import Row, show


def rows():
    with one_core():
        races = {name: race(name, {}) for name in ("lkr", "world")}
    report(races)
    small, large = (results[OURS] for results in races.values())
    return [
        Row("`world` pack over `lkr` pack: median", median(large) / median(small), 2, "x"),
        Row(
            "`world` pack over `lkr` pack: 99th percentile", slowest(large) / slowest(small), 2, "x"
        ),
    ]


if __name__ == "__main__":
    show(rows())
