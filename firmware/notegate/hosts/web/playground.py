"""What the page needs of a simulated machine. Real hardware has none of this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Layout:
    """The path, in millimetres from the inlet beam, and what can be done to the machine."""

    rollers_mm: tuple[float, ...]
    stage_mm: float
    gate_mm: float
    flap_mm: float
    exit_mm: float
    notes: tuple[str, ...]
    """The names of the test notes."""
    fakes: tuple[str, ...]
    """The names of the things that must be refused."""
    faults: Mapping[str, str]
    """The faults that can be caused, each with a sentence."""


@dataclass(frozen=True)
class Paper:
    """Something in the path."""

    name: str
    front_mm: float
    """Where its innermost edge is."""
    length_mm: float


@dataclass(frozen=True)
class Scene:
    """The simulated machine at one moment. The acceptor itself sees none of this."""

    papers: tuple[Paper, ...]
    active: tuple[str, ...]
    """The outputs that are on and the inputs that are active, by their names under `[pins]`."""
    faults: tuple[str, ...]
    waiting: int
    """Notes that will be inserted when the device takes them."""
    stacked: int
    """Notes in the cashbox."""


class Playground(Protocol):
    """Called from one thread, which is not the loop's. Bad input raises `NotegateError`."""

    @property
    def layout(self) -> Layout: ...

    def scene(self) -> Scene: ...

    def insert(self, note: str | bytes) -> None:
        """Queue one of the layout's notes or fakes, or the contents of a picture file."""

    def cause(self, fault: str) -> None: ...

    def mend(self) -> None:
        """Mend every part. If nothing was broken, take out whatever is in the path."""
