"""Rebuilds the packs that the wheel ships. `make packs` runs it."""

import argparse
from pathlib import Path

from notegate.folders import find_labelled
from notegate.pictures import raise_error
from notegate.recognition.pack import SHIPPED, Pack
from notegate.recognition.picture import view_of_note
from notegate.simulator.xts import XTS_SIZES, xts_picture
from notegate.sizes import sizes_in
from notegate_calibration.enrolment.build import Example, enrol, read_examples


def lkr_pack(notes: Path) -> Pack:
    """From the twelve Apache-licensed photographs. The scans beside them have no licence."""
    folder = notes / "lkr" / "enrol"
    photographs = [one for one in find_labelled(folder) if "-photo-" in one.path.name]
    return enrol(read_examples(photographs, raise_error), sizes_in(folder)).pack


def xts_pack() -> Pack:
    examples = [
        Example(str(note), note, view_of_note(xts_picture(note, back=back)))
        for note in XTS_SIZES
        for back in (False, True)
    ]
    return enrol(examples, XTS_SIZES).pack


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="the folder of real photographs")
    lkr_pack(parser.parse_args().notes).save(SHIPPED / "LKR.pack")
    xts_pack().save(SHIPPED / "XTS.pack")
