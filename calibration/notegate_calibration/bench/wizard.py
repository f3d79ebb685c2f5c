"""Every step in order, then enrolment, a trial and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from notegate.config.calibration import STEPS, backup_of
from notegate.files import write_atomically
from notegate.money import TEST_CURRENCY
from notegate.pictures import raise_error
from notegate.recognition.pack import Pack
from notegate.rig import RigError
from notegate_calibration.bench.capture import capture
from notegate_calibration.bench.check import check
from notegate_calibration.bench.dialogue import StepFailed
from notegate_calibration.bench.feed import feed
from notegate_calibration.bench.light import light
from notegate_calibration.bench.optics import optics
from notegate_calibration.bench.printing import HOW_TO_PRINT, sheet_pdf
from notegate_calibration.bench.report import report
from notegate_calibration.bench.station import Station
from notegate_calibration.bench.trial import trial
from notegate_calibration.enrolment.build import enrol_folder

T = TypeVar("T")


@dataclass(frozen=True)
class Files:
    """What the wizard writes besides the calibration."""

    sheet: Path
    pictures: Path
    pack: Path
    report: Path


def wizard(station: Station, files: Files, values: str) -> Pack:
    """The report is written however far it gets. Steps that have passed stay saved."""
    dialogue = station.dialogue
    dialogue.begin("Sheet")
    write_atomically(files.sheet, sheet_pdf())
    dialogue.pause(f"Wrote {files.sheet}. {HOW_TO_PRINT}")
    outcome = "The wizard did not finish."
    try:
        for name, step in zip(STEPS, (optics, light, feed), strict=True):
            passed = station.calibration.measured.get(name)
            if not passed or dialogue.confirm(f"\n`{name}` passed on {passed}. Measure it again?"):
                _persisting(station, partial(step, station))
        captured = _persisting(station, partial(capture, station, files.pictures, values))
        _persisting(station, partial(check, station))
        pack = _enrol(station, files)
        _persisting(station, partial(trial, station, pack, captured))
        replacing = files.pack.exists()
        dialogue.agree_to_save(
            f"the pack as {files.pack}" + ", in place of the one there" * replacing
        )
        if replacing:
            write_atomically(backup_of(files.pack), files.pack.read_bytes())
        pack.save(files.pack)
        outcome = "Every step passed."
    finally:
        write_atomically(
            files.report, report(dialogue.sections.values(), _summary(station, outcome))
        )
        dialogue.tell("")
        dialogue.tell(f"{outcome} The report is {files.report}")
    if any(note.currency == TEST_CURRENCY for note in pack.denominations):
        dialogue.tell(
            "The pack holds test notes, so a real machine will not run with it. Before you "
            f"capture real notes, delete {files.pictures / TEST_CURRENCY}"
        )
    return pack


def _persisting(station: Station, step: Callable[[], T]) -> T:
    """Offer a failed step again, so that a mistake does not cost the steps before it."""
    while True:
        try:
            return step()
        except (StepFailed, RigError) as error:
            if station.dialogue.yes or not station.dialogue.confirm(f"{error}. Try it again?"):
                raise


def _enrol(station: Station, files: Files) -> Pack:
    dialogue = station.dialogue
    dialogue.begin("Enrol")
    enrolment = enrol_folder(files.pictures, raise_error)
    pack = enrolment.pack
    for warning in enrolment.warnings:
        dialogue.tell(f"Warning: {warning}")
    unsized = [str(note) for note in pack.denominations if note not in pack.sizes]
    dialogue.require(
        "Pack",
        f"{len(pack.denominations)} values, {len(pack.faces)} faces, from {files.pictures}",
        not unsized,
        f"There is no size for {', '.join(unsized)}. Capture it, or remove its pictures.",
    )
    return pack


def _summary(station: Station, outcome: str) -> str:
    calibration = station.calibration
    rig = "A simulated rig: no figure here is from real hardware. " if calibration.simulated else ""
    steps = "".join(f"; {name} {at}" for name, at in calibration.measured.items())
    return f"{rig}{outcome} Calibration: {station.path}{steps}."
