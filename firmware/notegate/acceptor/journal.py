"""Writing the journal. Each method is one transaction, on disk when it returns."""

import fcntl
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from notegate.acceptor.commands import Reply, Resolve
from notegate.acceptor.database import (
    ALL_PERIODS,
    FILE_NAME,
    LATCHED,
    SCHEMA,
    UNDELIVERED,
    columns,
    damaged,
    denomination_of,
    reporting,
)
from notegate.acceptor.high_water import rename_if_rewound
from notegate.acceptor.note import Note, Phase
from notegate.acceptor.reader import JournalReader
from notegate.acceptor.records import Credit
from notegate.acceptor.terms import Delivery, EventKind, Fault, Outcome, Resolution
from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.money import Denomination, Size
from notegate.rig import Clock

CREDITED_PICTURES = 20
"""Only the latest credited notes keep their picture: for the operator's page, and for fraud."""
_CREDITED, _RETURNED, _IN_DOUBT = range(3)
"""A picture's worth. Under the cap, the least worth goes first, and of that the oldest."""

_PRECEDES = {
    Delivery.SENDING: (Delivery.OWED,),
    Delivery.DELIVERED: (Delivery.SENDING,),
    Delivery.UNKNOWN: (Delivery.OWED, Delivery.SENDING),
}


@dataclass(frozen=True)
class Evidence:
    """What the cameras made of a note."""

    size: Size | None
    verdict_ms: float
    failed_regions: Sequence[int]
    jpeg: bytes | None


@dataclass(frozen=True)
class Standing:
    """What in the journal bears on taking the next note."""

    held: int = 0
    owed: Credit | None = None
    latched: frozenset[Fault] = frozenset()


@contextmanager
def driving(state: Path, *, simulated: bool = False) -> Iterator[None]:
    """Hold a state folder against any other process, and start its journal if it has none."""
    if state.is_file():
        raise NotegateError(f"{state}: this is a file, and the state needs a folder")
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NotegateError(f"{state}: another Notegate is using this folder") from None
        path = state / FILE_NAME
        if not path.exists():
            if path.with_name(f"{FILE_NAME}-wal").exists():
                raise damaged(path, "only its write-ahead log is left")
            # Written whole, so that an empty or partial file always means damage.
            with closing(sqlite3.connect(":memory:")) as db:
                db.executescript(SCHEMA)
                db.execute("UPDATE journal SET simulated = ?", (simulated,))
                db.commit()
                write_atomically(path, db.serialize())
        with JournalReader(state) as reader:
            if reader.simulated() != simulated:
                whose = "a real machine's" if simulated else "the simulator's"
                raise NotegateError(f"{state}: this is {whose} journal: use another folder")
            rename_if_rewound(reader)
        yield


def _unfinished(row: sqlite3.Row) -> Note:
    return Note(
        row["id"],
        Phase(row["phase"]),
        row["currency"] and denomination_of(row),
        row["travel_mm"] or 0.0,
        row["reason"],
        row["detail"],
        recovered=True,
    )


class Journal(JournalReader):
    """The loop holds one. An operator's command may hold another at the same time."""

    def __init__(self, state: Path, clock: Clock, picture_cap: int = 0) -> None:
        super().__init__(state)
        self._clock, self._picture_cap = clock, picture_cap
        self._rows("PRAGMA journal_mode = WAL")
        self._rows("PRAGMA journal_size_limit = 8000000")

    def version(self) -> int:
        """Changes when another connection has written."""
        return int(self._rows("PRAGMA data_version")[0][0])

    def standing(self) -> Standing:
        owed = self._rows(f"SELECT * FROM notes INDEXED BY undelivered WHERE {UNDELIVERED} LIMIT 1")
        latched = self._rows(f"SELECT alarm FROM notes INDEXED BY latched WHERE {LATCHED}")
        credits = (Credit(r["id"], denomination_of(r), Delivery(r["delivery"])) for r in owed)
        return Standing(
            self._rows("SELECT held FROM journal")[0][0],
            next(credits, None),
            frozenset(Fault(alarm) for (alarm,) in latched),
        )

    def last_note_id(self) -> int:
        return int(self._rows("SELECT coalesce(max(id), 0) FROM notes")[0][0])

    def unfinished(self) -> list[Note]:
        """The notes that the last run left in the machine, any that was being stacked first."""
        query = "SELECT * FROM notes WHERE outcome IS NULL ORDER BY phase != 'stacking', id"
        return self._read(_unfinished, query)

    def announce(self, kind: EventKind, reason: str | None = None, detail: str = "") -> None:
        with self._transaction():
            self._event(kind, reason=reason, detail=detail)

    def admit(self, note: Note, file: str | None) -> None:
        with self._transaction():
            query = "INSERT OR IGNORE INTO notes (id, at, phase, file) VALUES (?, ?, ?, ?)"
            self._rows(query, note.id, self._clock.wall(), note.phase, file)
            self._save(note)

    def save(self, note: Note) -> None:
        with self._transaction():
            self._save(note)

    def judged(self, note: Note, evidence: Evidence) -> None:
        """The verdict and the picture. A note that is not refused is now in escrow."""
        size = evidence.size
        with self._transaction():
            self._save(note)
            self._set(
                note.id,
                length_mm=size and size.length_mm,
                width_mm=size and size.width_mm,
                verdict_ms=evidence.verdict_ms,
                failed_regions=" ".join(map(str, evidence.failed_regions)),
            )
            if evidence.jpeg:
                self._keep_picture(note.id, evidence.jpeg)
            if note.reason is None:
                self._event(EventKind.ESCROW, note.id, note.denomination)

    def finish(
        self, note: Note, outcome: Outcome, *, owed: bool = False, alarm: Fault | None = None
    ) -> None:
        """A note's one outcome. Repeating it, after a commit that seemed to fail, adds nothing."""
        credited = outcome is Outcome.CREDITED
        reason, detail = (None, "") if credited else (note.reason, note.detail)
        with self._transaction():
            if self._rows("SELECT outcome FROM notes WHERE id = ?", note.id)[0][0] is not None:
                return
            period = self.period()
            self._save(note)
            self._set(note.id, outcome=outcome, reason=reason, detail=detail, period=period)
            self._set(note.id, delivery=Delivery.OWED if owed else None, alarm=alarm)
            self._rows(
                "INSERT INTO tallies VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET notes = notes + 1",
                outcome,
                reason or "",
            )
            if outcome is not Outcome.RETURNED:
                self._rows("UPDATE journal SET held = held + 1")
            if credited:
                self._count(period, note.denomination, credited=1, taken=1)
            if outcome is not Outcome.UNCERTAIN:
                self._rate_picture(note.id, _CREDITED if credited else _RETURNED)
            self._event(EventKind(outcome), note.id, note.denomination, reason, detail)

    def accuse(self) -> None:
        """Latch a fraud fault against the last note that went into this cashbox, if any did.

        A credit that the host has yet to acknowledge is flagged, and so is sent no further.
        """
        last = "SELECT max(id) FROM notes WHERE outcome = ?"
        with self._transaction():
            for (note_id,) in self._rows(
                "UPDATE notes SET alarm = ?, resolution = NULL "
                f"WHERE id = max(coalesce(({last}), 0), coalesce(({last}), 0)) AND period = ? "
                "AND (resolution IS NULL OR resolution = ? AND outcome = 'credited') RETURNING id",
                *(Fault.FRAUD, Outcome.CREDITED, Outcome.UNCERTAIN),
                *(self.period(), Resolution.IN_CASHBOX),
            ):
                self._rate_picture(note_id, _IN_DOUBT)
                self._deliver(note_id, Delivery.UNKNOWN)

    def deliver(self, note_id: int, step: Delivery) -> Reply:
        """Move a credit's delivery on. It never moves back, so no credit is sent twice."""
        with self._transaction():
            return self._deliver(note_id, step)

    def _deliver(self, note_id: int, step: Delivery) -> Reply:
        note = self.note(note_id)
        if note is None:
            return Reply.UNKNOWN_NOTE
        if note.delivery is step:
            return Reply.OK
        if note.delivery not in _PRECEDES.get(step, ()):
            early = note.outcome is None or note.delivery is Delivery.OWED
            return Reply.TOO_EARLY if early else Reply.TOO_LATE
        self._set(note_id, delivery=step)
        if step is Delivery.UNKNOWN:
            self._event(EventKind.DELIVERY_UNKNOWN, note_id, note.denomination)
        return Reply.OK

    def resolve(self, command: Resolve) -> Reply:
        resolution = command.resolution
        with self._transaction():
            note = self.note(command.note_id)
            if note is None:
                return Reply.UNKNOWN_NOTE
            if note.denomination and command.denomination not in (None, note.denomination):
                return Reply.VALUE_DIFFERS
            if resolution not in note.choices:
                repeated = resolution in (note.resolution, note.delivery)
                return Reply.OK if repeated else Reply.NOT_FLAGGED
            denomination = note.denomination
            if resolution in (Resolution.HOST_COUNTED, Resolution.HOST_MISSED):
                self._set(note.id, delivery=Delivery(resolution))
            else:
                found = resolution is Resolution.IN_CASHBOX
                denomination = denomination or command.denomination
                if found and denomination is None:
                    return Reply.VALUE_NEEDED
                currency, value = columns(denomination)
                self._set(note.id, resolution=resolution, currency=currency, value=value)
                (period,) = self._rows("SELECT period FROM notes WHERE id = ?", note.id)[0]
                if change := found - (note.outcome is Outcome.CREDITED):
                    self._count(period, denomination, credited=0, taken=change)
                if not found:
                    self._rows("UPDATE journal SET held = held - 1 WHERE period = ?", period)
                self._rate_picture(note.id, _RETURNED)
            self._event(EventKind.RESOLVED, note.id, denomination, resolution)
            return Reply.OK

    def collect(self, period: int | None = None) -> bool:
        """Close the open period, if it is the one named. Gives whether it held any note."""
        with self._transaction():
            current, held = self._rows("SELECT period, held FROM journal")[0]
            if period not in (None, current):
                return False
            if held:
                self._rows("INSERT INTO collections VALUES (?, ?)", current, self._clock.wall())
                self._event(EventKind.COLLECTED, detail=f"{held} notes")
            if held or period:
                self._rows("UPDATE journal SET period = period + 1, held = 0")
            return bool(held)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._rows("BEGIN IMMEDIATE")
        with reporting(self.path):
            try:
                yield
                self._commit()
            finally:
                self._db.rollback()

    def _commit(self) -> None:
        self._db.commit()

    def _set(self, note_id: int, **values: object) -> None:
        names = ", ".join(f"{name} = ?" for name in values)
        self._rows(f"UPDATE notes SET {names} WHERE id = ?", *values.values(), note_id)

    def _save(self, note: Note) -> None:
        currency, value = columns(note.denomination)
        self._set(
            note.id,
            phase=note.phase,
            currency=currency,
            value=value,
            travel_mm=note.travel_mm,
            reason=note.reason,
            detail=note.detail,
        )

    def _event(
        self,
        kind: EventKind,
        note_id: int | None = None,
        denomination: Denomination | None = None,
        reason: str | None = None,
        detail: str = "",
    ) -> None:
        values = (self._clock.wall(), kind, note_id, *columns(denomination), reason, detail)
        self._rows("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values)

    def _count(self, period: int, note: Denomination | None, *, credited: int, taken: int) -> None:
        for each in (period, ALL_PERIODS):
            self._rows(
                "INSERT INTO totals VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                "SET credited = credited + excluded.credited, taken = taken + excluded.taken",
                *(each, *columns(note), credited, taken),
            )

    def _keep_picture(self, note_id: int, jpeg: bytes) -> None:
        self._rows("INSERT INTO pictures VALUES (?, ?, ?)", note_id, _IN_DOUBT, jpeg)
        query = "UPDATE journal SET picture_bytes = picture_bytes + ? RETURNING picture_bytes"
        excess = self._rows(query, len(jpeg))[0][0] - self._picture_cap
        while excess > 0:
            excess -= self._drop_pictures("ORDER BY worth, note_id LIMIT 1")

    def _rate_picture(self, note_id: int, worth: int) -> None:
        self._rows("UPDATE pictures SET worth = ? WHERE note_id = ?", worth, note_id)
        older = (
            f"WHERE worth = {_CREDITED} ORDER BY note_id DESC LIMIT 9 OFFSET {CREDITED_PICTURES}"
        )
        self._drop_pictures(older)

    def _drop_pictures(self, which: str) -> int:
        chosen = f"note_id IN (SELECT note_id FROM pictures {which})"
        rows = self._rows(f"DELETE FROM pictures WHERE {chosen} RETURNING length(jpeg)")
        freed = sum(int(size) for (size,) in rows)
        self._rows("UPDATE journal SET picture_bytes = picture_bytes - ?", freed)
        return freed
