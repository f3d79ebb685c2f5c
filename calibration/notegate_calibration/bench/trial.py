"""The wizard's trial: a few notes are judged as the acceptor would, and all are given back."""

from collections.abc import Sequence

import numpy as np

from notegate.money import TEST_CURRENCY, Denomination
from notegate.recognition.inspection import Inspection
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import Pack
from notegate.recognition.verdict import Refusal
from notegate_calibration.bench.station import Station
from notegate_calibration.bench.transport import Stuck, Transport

NOTES = 3


def trial(station: Station, pack: Pack, values: Sequence[Denomination]) -> None:
    station.begin("Trial", "optics", "light", "feed")
    dialogue, inspector = station.dialogue, Inspector(pack, station.calibration)
    dialogue.tell("Use other notes than those you captured, if you have them. Nothing is credited.")
    for turn in range(NOTES):
        note = values[turn * (len(values) - 1) // (NOTES - 1)]
        try:
            seen = inspect(station, inspector, note)
        except Stuck as error:
            dialogue.fail(str(note), str(error), "Clear the path, and run the `feed` step again.")
        verdict = seen.verdict
        # Glow is checked last, so a test note refused for it has passed everything else.
        printed = verdict.refusal is Refusal.UV_GLOW and note.currency == TEST_CURRENCY
        named = verdict.nearest if printed else verdict.denomination
        glow = f"glow {seen.glow or 0:.0%}" + (", too high to credit" if printed else "")
        why = f"{verdict.refusal}: {verdict.detail}"
        dialogue.check(
            str(note),
            f"read as {named}; {seen.size}; {glow}" if named else f"refused ({why})",
            named == note,
            "Check that it is the value asked for. If it is, run `capture` and add this note.",
        )
        if seen.view:
            picture = np.ascontiguousarray(seen.view.patch.transpose(1, 2, 0))
            dialogue.section.pictures[f"{turn + 1}: {note}"] = picture
    dialogue.conclude()


def inspect(station: Station, inspector: Inspector, note: Denomination) -> Inspection:
    """Take a note in, judge it and give it back."""
    transport = Transport(station, station.calibration.feed)
    transport.receive(note, f"Insert {note}, any way round.")
    try:
        length_mm = transport.feed()
        return inspector.inspect(*station.frames(), length_mm)
    finally:
        transport.give_back()
