"""The journal's file: its schema, and how it is opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from notegate.errors import NotegateError
from notegate.money import Denomination, format_amount

FILE_NAME = "journal.sqlite"
SCHEMA_VERSION = 1

FLAGGED = (
    "(resolution IS NULL AND (outcome = 'uncertain' OR alarm IS NOT NULL) OR delivery = 'unknown')"
)
UNDELIVERED = "delivery IN ('owed', 'sending')"
LATCHED = "alarm IS NOT NULL AND resolution IS NULL"

# `totals` and `tallies` change in the same transaction as the notes that they count, so that no
# question has to scan the notes. A period is the time between two collections.
SCHEMA = f"""
CREATE TABLE journal (identity TEXT NOT NULL, period INTEGER NOT NULL, held INTEGER NOT NULL,
    picture_bytes INTEGER NOT NULL, simulated INTEGER NOT NULL);
INSERT INTO journal VALUES (lower(hex(randomblob(8))), 1, 0, 0, 0);
CREATE TABLE notes (id INTEGER PRIMARY KEY, at REAL NOT NULL, phase TEXT NOT NULL, outcome TEXT,
    currency TEXT, value TEXT, reason TEXT, detail TEXT NOT NULL DEFAULT '', file TEXT,
    travel_mm REAL, length_mm REAL, width_mm REAL, verdict_ms REAL,
    failed_regions TEXT NOT NULL DEFAULT '', period INTEGER, delivery TEXT, alarm TEXT,
    resolution TEXT);
CREATE INDEX by_outcome ON notes (outcome);
CREATE INDEX flagged ON notes (id) WHERE {FLAGGED};
CREATE INDEX undelivered ON notes (id) WHERE {UNDELIVERED};
CREATE INDEX latched ON notes (id) WHERE {LATCHED};
CREATE TABLE events (seq INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL,
    note_id INTEGER, currency TEXT, value TEXT, reason TEXT, detail TEXT NOT NULL);
CREATE INDEX faults ON events (seq) WHERE kind = 'fault';
CREATE TABLE totals (period INTEGER, currency TEXT, value TEXT, credited INTEGER NOT NULL,
    taken INTEGER NOT NULL, PRIMARY KEY (period, currency, value)) WITHOUT ROWID;
CREATE TABLE tallies (outcome TEXT, reason TEXT, notes INTEGER NOT NULL,
    PRIMARY KEY (outcome, reason)) WITHOUT ROWID;
CREATE TABLE collections (period INTEGER PRIMARY KEY, at REAL NOT NULL);
CREATE TABLE pictures (note_id INTEGER PRIMARY KEY, worth INTEGER NOT NULL, jpeg BLOB NOT NULL);
CREATE INDEX by_worth ON pictures (worth);
PRAGMA user_version = {SCHEMA_VERSION};
"""

ALL_PERIODS = 0
"""The period under which `totals` keeps the sums over the journal's whole life."""


class JournalError(NotegateError):
    """The journal cannot be read or written."""


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into one line that names the file."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise JournalError(f"{path}: {error}") from error
    except sqlite3.DatabaseError as error:
        raise damaged(path, str(error)) from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """SQLite keeps no checksums, so damage may also show as a record that makes no sense."""
    try:
        yield
    except (ValueError, ArithmeticError, TypeError, LookupError, AttributeError) as error:
        raise damaged(path, "a record cannot be read") from error


def damaged(path: Path, cause: str) -> JournalError:
    return JournalError(
        f"{path}: the journal is damaged ({cause}) and has been left as it is; restore a backup, "
        f"or move {path.name}* to another folder to start a new one"
    )


def connect(path: Path) -> sqlite3.Connection:
    """Open a journal that exists and that this version understands."""
    if not path.exists():
        raise JournalError(f"{path.parent}: there is no journal in this folder")
    if path.stat().st_size == 0:
        # SQLite would take it for a new database and discard the write-ahead log beside it.
        raise damaged(path, "the file is empty")
    with reporting(path):
        db = sqlite3.connect(path, isolation_level=None, timeout=2.0, check_same_thread=False)
        try:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise JournalError(f"{path}: schema version {version} needs a newer Notegate")
            if version < SCHEMA_VERSION:
                raise damaged(path, "it has no schema version")
            db.execute("PRAGMA synchronous = FULL")
        except BaseException:
            db.close()
            raise
    db.row_factory = sqlite3.Row
    return db


def columns(denomination: Denomination | None) -> tuple[str | None, str | None]:
    """The `currency` and `value` columns."""
    if denomination is None:
        return None, None
    return denomination.currency, format_amount(denomination.value)


def denomination_of(row: sqlite3.Row) -> Denomination:
    return Denomination(row["currency"], Decimal(row["value"]))
