"""The photographs of real notes, their sizes and their packs, for the benchmarks."""

import os
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from notegate.folders import find_labelled
from notegate.money import Size
from notegate.pictures import find_pictures, read_picture
from notegate.sizes import sizes_in
from tests.benchmarks.cache import cache_folder, digest_of

ROOT = Path(__file__).resolve().parents[2]
NOTES = Path(os.environ.get("NOTEGATE_NOTES", ROOT.parent / "shared" / "notes"))

_ENROLMENT_CODE = (
    "kernels",
    "firmware/notegate/recognition",
    "calibration/notegate_calibration/enrolment",
    "calibration/notegate_calibration/papers",
)


def labelled(name, part):
    """The path and the value of each picture in a set's ``enrol`` or ``test`` part."""
    if not (NOTES / name).is_dir():
        sys.exit(f"no photographs of real notes in {NOTES / name}: set NOTEGATE_NOTES")
    return [(picture.path, picture.denomination) for picture in find_labelled(NOTES / name / part)]


def strangers():
    return [(path, None) for path in find_pictures([NOTES / "strangers" / "test"])]


def lying(path):
    """The picture with its long side across."""
    picture = read_picture(path)
    return np.ascontiguousarray(np.rot90(picture)) if len(picture) > picture.shape[1] else picture


@cache
def sizes(name):
    """The set's own sizes, or made-up ones with the shape of each value's enrolment pictures."""
    if known := sizes_in(NOTES / name / "enrol"):
        return known
    aspects = defaultdict(list)
    for path, value in labelled(name, "enrol"):
        with Image.open(path) as image:
            aspects[value].append(max(image.size) / min(image.size))
    made_up = {}
    for index, (value, own) in enumerate(aspects.items()):
        length = 130 + 5 * (index % 7)
        made_up[value] = Size(length, round(float(np.clip(length / np.median(own), 60, 85)), 1))
    return made_up


def pack_file(name, method="edges"):
    """The pack of the set's enrolment part, with `sizes`. It is kept until its code changes."""
    from notegate.recognition.picture import view_of_picture
    from notegate_calibration.enrolment.build import Example, enrol

    pictures = labelled(name, "enrol")
    code = [file for folder in _ENROLMENT_CODE for file in (ROOT / folder).rglob("*.py")]
    digest = digest_of([__file__, *code, *(path for path, _ in pictures)])
    file = cache_folder() / f"{name}-{method}-{digest}.pack"
    if not file.exists():
        examples = [
            Example(str(path), value, view)
            for path, value in pictures
            if (view := view_of_picture(read_picture(path)))
        ]
        pack = enrol(examples, sizes(name), method).pack
        for outdated in cache_folder().glob(f"{name}-{method}-*.pack"):
            outdated.unlink()
        pack.save(file)
    return file
