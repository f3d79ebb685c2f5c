"""``notegate recognise`` on a folder, against only decoding its pictures, by the clock."""

import subprocess
import sys
import time
from pathlib import Path

import cv2

from notegate.pictures import read_picture
from tests.benchmarks import sets
from tests.benchmarks.table import Row, print_table, show

COPIES = 4
"""The folder is named so many times, so that the jitter of start-up does not swamp the work."""


def quickest(action, *arguments):
    """In milliseconds, out of three tries."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        action(*arguments)
        seconds.append(time.perf_counter() - started)
    return 1000 * min(seconds)


def recognise(pack, *paths):
    command = [Path(sys.executable).with_name("notegate"), "recognise", "--json", "--pack", pack]
    subprocess.run([*command, *paths], check=True, stdout=subprocess.DEVNULL)


def decode(reader, paths):
    for path in paths:
        reader(str(path))


def rows():
    lines, table = [], []
    for name in ("lkr", "irr"):
        pack, paths = sets.pack_file(name), [path for path, _ in sets.labelled(name, "test")]
        start_up = quickest(recognise, pack, paths[0])
        whole = quickest(recognise, pack, *[sets.NOTES / name / "test"] * COPIES)
        each = (whole - start_up) / (COPIES * len(paths) - 1)
        pillow, opencv = (
            quickest(decode, read, paths) / len(paths) for read in (read_picture, cv2.imread)
        )
        lines.append([name, f"{start_up:.0f}", *(f"{ms:.2f}" for ms in (each, pillow, opencv))])
        table.append(
            Row(f"`{name}`: `recognise` on a folder, over decoding", each / pillow, 2, "x")
        )
    print_table(
        ["Set", "Start-up, ms", "A picture, ms", "Decoding it, ms", "By `cv2.imread`, ms"], lines
    )
    return table


if __name__ == "__main__":
    show(rows())
