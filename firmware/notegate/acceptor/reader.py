"""Reading the journal. Every question is answered from an index, however many notes there are."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

from notegate.acceptor.database import (
    ALL_PERIODS,
    FILE_NAME,
    FLAGGED,
    connect,
    damaged,
    decoding,
    denomination_of,
    reporting,
)
from notegate.acceptor.records import Collection, Counts, Event, NoteRecord, Totals
from notegate.acceptor.terms import Delivery, EventKind, Fault, Outcome, Resolution
from notegate.money import Size

T = TypeVar("T")

LARGEST_ID = 2**63 - 1
NOTES = "SELECT *, id IN (SELECT note_id FROM pictures) AS has_picture FROM notes"


def _bounded(number: int) -> int:
    """SQLite takes 64-bit integers, and reads a negative limit as none."""
    return max(0, min(number, LARGEST_ID))


class JournalReader:
    """One connection, for one thread at a time. Reading consumes nothing."""

    def __init__(self, state: Path) -> None:
        self.path = state / FILE_NAME
        self._db = connect(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def check(self) -> None:
        """Read the whole file, which no other question does. Raises `JournalError`."""
        (finding,) = self._rows("PRAGMA quick_check(1)")[0]
        if finding != "ok":
            raise damaged(self.path, finding.splitlines()[-1])

    def interrupt(self) -> None:
        """Make the read that another thread has under way fail."""
        self._db.interrupt()

    def identity(self) -> str:
        """Differs between journals, so that a client can tell that its numbers are another's."""
        return str(self._rows("SELECT identity FROM journal")[0][0])

    def simulated(self) -> bool:
        """Simulated and real money never share a journal."""
        with decoding(self.path):
            return bool(self._rows("SELECT simulated FROM journal")[0][0])

    def note(self, note_id: int) -> NoteRecord | None:
        return next(iter(self._notes("WHERE id = ?", _bounded(note_id))), None)

    def notes(
        self, before: int | None = None, limit: int = 50, outcome: Outcome | None = None
    ) -> list[NoteRecord]:
        """A page of finished notes, newest first. Pass its last id as `before` for the next."""
        below = LARGEST_ID if before is None else _bounded(before)
        which, values = ("outcome = ?", (outcome,)) if outcome else ("+outcome IS NOT NULL", ())
        page = f"WHERE {which} AND id < ? ORDER BY id DESC LIMIT ?"
        return self._notes(page, *values, below, _bounded(limit))

    def all_notes(self) -> Iterator[NoteRecord]:
        """Finished notes, oldest first. Short reads let a slow consumer hold nothing back."""
        last = 0
        page = "WHERE +outcome IS NOT NULL AND id > ? ORDER BY id LIMIT 1000"
        while notes := self._notes(page, last):
            yield from notes
            last = notes[-1].id

    def flagged(self, limit: int = 100) -> list[NoteRecord]:
        """Notes that wait for the operator, newest first."""
        page = f"INDEXED BY flagged WHERE {FLAGGED} ORDER BY id DESC LIMIT ?"
        return self._notes(page, _bounded(limit))

    def picture(self, note_id: int) -> bytes | None:
        """A JPEG of the note as it was judged, on which `failed_regions` lie."""
        rows = self._rows("SELECT jpeg FROM pictures WHERE note_id = ?", _bounded(note_id))
        return bytes(rows[0][0]) if rows else None

    def events(self, after: int = 0, limit: int = 500) -> list[Event]:
        """The events that follow sequence number `after`, oldest first."""
        query = "SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ?"
        return self._read(_event, query, _bounded(after), _bounded(limit))

    def last_seq(self) -> int:
        return int(self._rows("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def values(self) -> list[str]:
        """The pack's values at the last start, such as ``LKR 500``. This reads back to it."""
        query = "SELECT detail FROM events WHERE kind = 'started' ORDER BY seq DESC LIMIT 1"
        return [value for (detail,) in self._rows(query) for value in detail.split(", ") if value]

    def faults(self, limit: int = 20) -> list[Event]:
        """The latest `FAULT` events, newest first."""
        query = "SELECT * FROM events WHERE kind = 'fault' ORDER BY seq DESC LIMIT ?"
        return self._read(_event, query, _bounded(limit))

    def collections(self, limit: int = 20) -> list[Collection]:
        """The latest collections, newest first."""
        query = "SELECT period, at FROM collections ORDER BY period DESC LIMIT ?"
        rows = self._rows(query, _bounded(limit))
        return [Collection(period, at, self._counts("taken", period)) for period, at in rows]

    def period(self) -> int:
        """The number of the time since the last collection."""
        return int(self._rows("SELECT period FROM journal")[0][0])

    def totals(self) -> Totals:
        outcomes = dict.fromkeys(Outcome, 0)
        reasons: dict[str, int] = {}
        with self._snapshot(), decoding(self.path):
            for outcome, reason, notes in self._rows("SELECT * FROM tallies"):
                outcomes[Outcome(outcome)] += notes
                if reason:
                    reasons[reason] = reasons.get(reason, 0) + notes
            flagged = f"SELECT count(*) FROM notes INDEXED BY flagged WHERE {FLAGGED}"
            return Totals(
                period=self.period(),
                cashbox=self._counts("taken", self.period()),
                taken=self._counts("taken", ALL_PERIODS),
                credited=self._counts("credited", ALL_PERIODS),
                outcomes=outcomes,
                reasons=reasons,
                flagged=self._rows(flagged)[0][0],
            )

    def _counts(self, column: str, period: int) -> Counts:
        query = f"SELECT * FROM totals WHERE period = ? AND {column} != 0"
        return dict(
            sorted(self._read(lambda r: (denomination_of(r), int(r[column])), query, period))
        )

    def _notes(self, clause: str, *values: object) -> list[NoteRecord]:
        return self._read(_note, f"{NOTES} {clause}", *values)

    def _read(self, decode: Callable[[sqlite3.Row], T], query: str, *values: object) -> list[T]:
        rows = self._rows(query, *values)
        with decoding(self.path):
            return list(map(decode, rows))

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with reporting(self.path):
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _snapshot(self) -> Iterator[None]:
        self._rows("BEGIN")
        try:
            yield
        finally:
            self._db.rollback()


def _note(row: sqlite3.Row) -> NoteRecord:
    return NoteRecord(
        id=row["id"],
        at=row["at"],
        outcome=row["outcome"] and Outcome(row["outcome"]),
        denomination=row["currency"] and denomination_of(row),
        reason=row["reason"],
        detail=row["detail"],
        file=row["file"],
        size=None if row["width_mm"] is None else Size(row["length_mm"], row["width_mm"]),
        verdict_ms=row["verdict_ms"],
        failed_regions=tuple(map(int, row["failed_regions"].split())),
        has_picture=bool(row["has_picture"]),
        delivery=row["delivery"] and Delivery(row["delivery"]),
        alarm=row["alarm"] and Fault(row["alarm"]),
        resolution=row["resolution"] and Resolution(row["resolution"]),
    )


def _event(row: sqlite3.Row) -> Event:
    return Event(
        row["seq"],
        row["at"],
        EventKind(row["kind"]),
        row["note_id"],
        row["currency"] and denomination_of(row),
        row["reason"],
        row["detail"],
    )
