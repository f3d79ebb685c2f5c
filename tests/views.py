"""Views of test notes and of real photographs, for the tests of recognition and enrolment."""

from functools import cache

from notegate.folders import find_labelled
from notegate.pictures import find_pictures, read_picture
from notegate.recognition.picture import view_of_note, view_of_picture
from notegate.simulator.xts import xts_picture
from notegate_calibration.enrolment.build import Example, enrol


@cache
def xts_view(note, back=False):
    return view_of_note(xts_picture(note, back=back))


@cache
def examples_in(folder, currency=None):
    return [
        Example(str(one.path), one.denomination, view_of_picture(read_picture(one.path)))
        for one in find_labelled(folder)
        if currency in (None, one.denomination.currency)
    ]


@cache
def strangers_in(notes):
    return [view_of_picture(read_picture(p)) for p in find_pictures([notes / "strangers" / "test"])]


@cache
def pack_of(folder):
    return enrol(examples_in(folder), {}).pack
