"""The paper in the path and in the cashbox, kept beside the journal so that it outlasts a kill."""

import sqlite3
from pathlib import Path

import msgspec

from notegate.errors import NotegateError
from notegate.simulator.paper import Paper
from notegate.simulator.world import World

FILE_NAME = "simulator.sqlite"


class _Saved(msgspec.Struct, tag="1", tag_field="version"):
    papers: list[tuple[str, str, list[tuple[float, float]], float]]
    stacked: dict[str, int]
    collected: int


class Memory:
    """Saved before each reading of the sensors, so it is never behind what the loop knows."""

    def __init__(self, state: Path, world: World) -> None:
        """Restore `world`. The customer has taken whatever was left hanging in the inlet."""
        path = state / FILE_NAME
        try:
            self._db = sqlite3.connect(path, isolation_level=None)
            self._db.executescript(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
                "CREATE TABLE IF NOT EXISTS world (id INTEGER PRIMARY KEY, json BLOB)"
            )
            row = self._db.execute("SELECT json FROM world").fetchone()
            self._saved = msgspec.json.decode(row[0], type=_Saved) if row else _Saved([], {}, 0)
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise NotegateError(f"{path}: {error}; remove it to empty the simulated rig") from None
        self._path = path
        world.papers += [Paper(*paper) for paper in self._saved.papers]
        world.stacked.update(self._saved.stacked)
        world.collected = self._saved.collected
        world.settle()
        world.edges.clear()

    def save(self, world: World) -> None:
        papers = [(p.name, p.worth, p.spans, p.lead_mm) for p in world.papers if not p.hanging]
        saved = _Saved(papers, dict(world.stacked), world.collected)
        if saved != self._saved:
            try:
                self._db.execute("REPLACE INTO world VALUES (1, ?)", (msgspec.json.encode(saved),))
            except sqlite3.Error as error:
                raise NotegateError(f"{self._path}: {error}") from None
            self._saved = saved

    def close(self) -> None:
        self._db.close()
