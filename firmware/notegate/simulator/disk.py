"""The real journal, on a disk that can be made to fill up or to fail."""

import sqlite3
from pathlib import Path
from typing import Literal

from notegate.acceptor.journal import Journal
from notegate.config.machine import Machine
from notegate.rig import Clock


class Disk:
    trouble: Literal["full", "failing", "failed"] | None = None
    """A failing disk reports an error for a write that it has in fact kept, and has then failed."""


class SimulatedJournal(Journal):
    def __init__(self, state: Path, clock: Clock, machine: Machine, disk: Disk) -> None:
        super().__init__(state, clock, machine.picture_cap)
        self._disk = disk

    def _commit(self) -> None:
        if self._disk.trouble == "full":
            raise sqlite3.OperationalError("database or disk is full")
        if self._disk.trouble != "failed":
            super()._commit()
        if self._disk.trouble:
            self._disk.trouble = "failed"
            raise sqlite3.OperationalError("disk I/O error")
