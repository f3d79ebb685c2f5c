"""The journal's notes and totals as text: for people, as JSON lines and as CSV."""

import csv
import json
import re
from codecs import StreamWriter
from collections.abc import Iterable
from datetime import UTC, datetime

from notegate.acceptor.records import Counts, NoteRecord, Totals, amounts
from notegate.acceptor.terms import Outcome
from notegate.money import format_amount
from notegate.words import counted

HEADING = f"{'id':>6}  {'outcome':<9}  {'value or reason':<16}  {'size':<15}  {'verdict':>7}  note"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")


def _fields(note: NoteRecord) -> dict[str, object]:
    """Only a note that is or may be in the cashbox has a value, so that none is added in error."""
    worth = None if note.outcome is Outcome.RETURNED else note.denomination
    return {
        "id": note.id,
        "file": note.file,
        "outcome": note.outcome,
        "currency": worth and worth.currency,
        "value": worth and format_amount(worth.value),
        "reason": note.reason,
    }


def json_line(note: NoteRecord) -> str:
    return json.dumps(_fields(note))


def text_line(note: NoteRecord) -> str:
    what = note.reason or str(note.denomination)
    time = "" if note.verdict_ms is None else f"{note.verdict_ms:.0f} ms"
    remarks = [note.file or "", f"({note.detail})" if note.detail else ""]
    if note.choices:
        remarks.append(f"[{note.denomination or 'value not read'}: to resolve]")
    elif note.resolution:
        remarks.append(f"[{note.resolution}]")
    remark = _CONTROL.sub("?", " ".join(filter(None, remarks)))
    line = f"{note.id:>6}  {note.outcome:<9}  {what:<16}  {note.size or ''!s:<15}  {time:>7}"
    return f"{line}  {remark}".rstrip()


def money(counts: Counts) -> str:
    """Such as ``LKR 1200 in 3 notes``."""
    notes = sum(counts.values())
    sums = " + ".join(f"{code} {format_amount(total)}" for code, total in amounts(counts).items())
    return f"{sums} in {counted(notes, 'note')}" if notes else "nothing"


def totals_lines(totals: Totals) -> list[str]:
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in totals.outcomes.items())
    lines = [f"Notes:      {outcomes}", f"Credited:   {money(totals.credited)}"]
    if totals.cashbox != totals.credited:
        lines.append(f"In cashbox: {money(totals.cashbox)}")
    if totals.flagged:
        lines.append(f"To resolve: {totals.flagged}; `notegate resolve` lists them")
    return lines


def write_csv(notes: Iterable[NoteRecord], out: StreamWriter) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    names = ["id", "time", "outcome", "currency", "value", "reason", "detail", "length_mm"]
    names += ["width_mm", "delivery", "alarm", "resolution", "file"]
    writer = csv.DictWriter(out, names, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for note in notes:
        row = _fields(note) | {
            "time": datetime.fromtimestamp(note.at, UTC).isoformat(timespec="seconds"),
            "detail": note.detail,
            "length_mm": note.size and f"{note.size.length_mm:.1f}",
            "width_mm": note.size and f"{note.size.width_mm:.1f}",
            "delivery": note.delivery,
            "alarm": note.alarm,
            "resolution": note.resolution,
        }
        writer.writerow({name: _inert(value) for name, value in row.items()})


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
