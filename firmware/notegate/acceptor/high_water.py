"""How far the journal has got, kept outside it, so that a restored backup can be told apart."""

from contextlib import closing, suppress

from notegate.acceptor.database import UNDELIVERED, connect, reporting
from notegate.acceptor.reader import JournalReader
from notegate.files import write_atomically

MARK_NAME = "high-water"
_VERSION = 1


def _mark(journal: JournalReader) -> bytes:
    """All marks are of one length, and those of one journal sort by their number."""
    return f"{_VERSION} {journal.identity()} {journal.last_seq():019}\n".encode()


def rename_if_rewound(journal: JournalReader) -> None:
    """Give a new identity to a journal that may be about to use its event numbers again."""
    path, mark = journal.path.with_name(MARK_NAME), _mark(journal)
    reached = path.read_bytes() if path.exists() else b""
    if reached.split()[:2] == mark.split()[:2] and reached <= mark:
        return
    with closing(connect(journal.path)) as db, reporting(journal.path):
        # What was owed when the backup was made has probably been paid since.
        db.executescript(
            "BEGIN IMMEDIATE; UPDATE journal SET identity = lower(hex(randomblob(8)));"
            f"UPDATE notes SET delivery = 'unknown' WHERE {UNDELIVERED}; COMMIT"
        )
    write_atomically(path, _mark(journal))


class HighWater:
    """For the loop alone: a command run on a restored journal must not lower the mark."""

    def __init__(self, journal: JournalReader) -> None:
        self._journal, self._written = journal, b""

    def advance(self) -> None:
        """In place and unsynced, so it needs no space and no wait. A failure is tried again."""
        if (mark := _mark(self._journal)) != self._written:
            with suppress(OSError), self._journal.path.with_name(MARK_NAME).open("r+b", 0) as file:
                file.write(mark)
                self._written = mark
