"""100 notes through each independent host driver, side by side. `make drivers` installs them.

Usage: python -m tests.benchmarks.drivers [NAME...]
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from notegate.acceptor.terms import Delivery
from tests.benchmarks.table import print_table
from tests.system.serial.soak import DRIVERS, between_notes, credit_on_its_way, note_in_escrow, soak

CUTS = [note_in_escrow, credit_on_its_way, between_notes]
HAPPENINGS = ["dropped", "corrupted", "device restarts", "host restarts"]


def run(name):
    folder = Path(tempfile.mkdtemp(prefix=f"notegate-{name}-"))
    sys.stderr.write(f"{name}: the journal and the logs are in {folder}\n")
    return soak(name, folder, notes=100, cuts=CUTS, one_in=60)


def line(name, result):
    return [
        name,
        len(result.notes),
        result.returns,
        *(result.happened[what] for what in HAPPENINGS),
        f"{sum(result.counted):f} ({len(result.counted)})",
        f"{sum(delivered := result.values(Delivery.DELIVERED)):f} ({len(delivered)})",
        len(result.values(Delivery.UNKNOWN)),
    ]


def main(names):
    with ThreadPoolExecutor(len(names)) as pool:
        results = dict(zip(names, pool.map(run, names), strict=True))
    print_table(
        ["host", "notes", "returns", *HAPPENINGS, "host's total", "delivered", "flagged"],
        [line(name, result) for name, result in results.items()],
    )
    for result in results.values():
        result.check()


if __name__ == "__main__":
    main(sys.argv[1:] or list(DRIVERS))
