"""Real SIGKILLs of ``notegate simulate``: ``python -m tests.benchmarks.kills [KILLS]``."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.firmware.cli.killing import cashbox, kill_again_and_again


def main(kills=200):
    with tempfile.TemporaryDirectory() as folder:
        notes, told = kill_again_and_again(Path(folder), kills)
        print(f"{kills} kills, {len(notes)} notes, {len(told)} printed: none lost or repeated")
        print(f"{cashbox(Path(folder)).total()} in the simulated cashbox")
    for outcome, count in Counter(note["outcome"] for note in notes).items():
        cut = sum(note["outcome"] == outcome and note["reason"] == "power_cut" for note in notes)
        print(f"{count} {outcome}, {cut} of them by a kill")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
