"""The recognition targets, by pictures alone: python -m tests.benchmarks.targets [SET...]"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import numpy as np

from notegate.pictures import read_picture
from notegate.recognition.pack import Pack, shipped_pack
from notegate.recognition.picture import view_of_picture
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.view import View
from notegate.simulator.wear import tinted, worn_picture
from notegate_calibration.enrolment.build import Example, enrol, without
from tests.benchmarks import sets
from tests.benchmarks.table import print_table

TARGETS = {"lkr": (99.5, 0), "irr": (99.5, 0), "bdt": (96, 1), "world": (96, 2)}
"""Per cent accepted at least, and per cent accepted at most with their value left out."""
ONE_PICTURE_TARGET = 99


def examples(pictures, change=lambda picture: picture):
    return [
        Example(str(path), value, view_of_picture(change(read_picture(path))))
        for path, value in pictures
    ]


def count(pack, notes):
    """How many notes get their own value, and how many get another."""
    judge = Recogniser(pack).judge
    given = [(judge(note.view).denomination, note.denomination) for note in notes if note.view]
    right = sum(value == truth for value, truth in given if value)
    return right, sum(value is not None for value, _ in given) - right


def left_out(pack, notes):
    """How many notes are accepted without their value. One value a currency goes at a time."""
    by_currency = defaultdict(list)
    for value in sorted({note.denomination for note in notes}):
        by_currency[value.currency].append(value)
    batches = [set(batch) - {None} for batch in zip_longest(*by_currency.values())]
    return sum(
        count(without(pack, batch), [note for note in notes if note.denomination in batch])[1]
        for batch in batches
    )


def enrol_by_command(name):
    """The pack, and the seconds and megabytes that the command took."""
    command = Path(sys.executable).with_name("notegate-calibrate")
    with tempfile.TemporaryDirectory() as folder:
        out, start = Path(folder) / "set.pack", time.perf_counter()
        words = [command, "enrol", sets.NOTES / name / "enrol", "--out", out]
        child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        usage = os.wait4(child.pid, 0)[2]
        return Pack.load(out), time.perf_counter() - start, usage.ru_maxrss / 1000


def one_picture_pack(name):
    """Of the first picture of each face. The files' names tell the faces apart."""
    if name == "lkr":
        return shipped_pack("LKR")
    firsts = {}
    for path, value in sets.labelled(name, "enrol"):
        firsts.setdefault((value, path.stem.rsplit("-", 1)[0]), (path, value))
    return enrol(examples(firsts.values()), {}).pack


def joins(pack, notes, trials=3000):
    """Left and right halves of two values' test pictures, whose names give the same side."""
    recogniser, rng, upright = Recogniser(pack), np.random.default_rng(0), defaultdict(list)
    for note in notes:
        if recogniser.judge(note.view).accepted:
            patch = np.rot90(note.view.patch, 2 * recogniser.best.turned, (1, 2))
            upright[Path(note.name).name[:4]].append((note.denomination, patch))
    accepted = tried = 0
    while tried < trials:
        side = upright[("fron", "back")[tried % 2]]
        (one, left), (other, right) = (side[index] for index in rng.integers(len(side), size=2))
        if one != other:
            tried += 1
            patch = np.ascontiguousarray(np.dstack([left[..., :128], right[..., 128:]]))
            accepted += recogniser.judge(View(patch, 2)).accepted
    return f"{accepted} of {trials}"


def share(number, total, at_least=None, at_most=None):
    per_cent = 100 * number / total
    met = per_cent >= at_least if at_most is None else per_cent <= at_most
    return f"{number} of {total}, {per_cent:.1f}%{'' if met else ' SHORT'}"


def column(name, strangers):
    accept, others = TARGETS[name]
    pack, seconds, megabytes = enrol_by_command(name)
    pictures = sets.labelled(name, "test")
    notes = examples(pictures)
    right, wrong = count(pack, notes)
    turns = [
        count(pack, examples(pictures, lambda p, k=k: np.ascontiguousarray(np.rot90(p, k))))
        for k in (1, 2, 3)
    ]
    cells = {
        "Genuine notes accepted": share(right, len(notes), accept),
        "Credited at a wrong value": wrong,
        f"Of {len(strangers)} strangers, accepted": count(pack, strangers)[1],
        "Value left out: accepted as another": share(left_out(pack, notes), len(notes), 0, others),
        "Turned by 90, 180, 270 degrees: accepted": ", ".join(str(turn[0]) for turn in turns),
        "Turned: at a wrong value": sum(turn[1] for turn in turns),
        "Enrolment": f"{seconds:.0f} s, {megabytes:.0f} MB",
    }
    if name in ("lkr", "irr"):
        small = one_picture_pack(name)
        right, wrong = count(small, notes)
        cells["One picture a face: accepted"] = share(right, len(notes), ONE_PICTURE_TARGET)
        cells["One picture a face: wrong value or stranger"] = wrong + count(small, strangers)[1]
        cells["Halves of two values, one picture a face: accepted"] = joins(small, notes)
    if name == "world":
        rng = np.random.default_rng(7)
        worn = examples(
            sets.labelled(name, "enrol"), lambda p: worn_picture(worn_picture(p, rng), rng, tinted)
        )
        right, wrong = count(pack, worn)
        cells["Enrolled pictures, simulated wear and cast: own value"] = f"{right} of {len(worn)}"
        cells["The same: at a wrong value"] = wrong
    return cells


def main(names):
    strangers = examples(sets.strangers())
    columns = [column(name, strangers) for name in names]
    rows = dict.fromkeys(row for cells in columns for row in cells)
    print_table(["", *names], [[row, *(cells.get(row, "") for cells in columns)] for row in rows])


if __name__ == "__main__":
    main(sys.argv[1:] or list(TARGETS))
