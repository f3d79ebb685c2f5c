"""What the bench asks a person to put into the machine."""

from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from notegate.money import Denomination, Size

RULER_MM = 200.0


class Flat(Enum):
    """Laid on the stage by hand. The value is how to ask for it."""

    TARGET = "the optics target, print upward, with CASHBOX towards the cashbox"
    TARGET_DOWN = "the optics target, print downward, with CASHBOX towards the cashbox"
    WHITE_CARD = "the white card (the sheet's blank piece will do)"
    OFFICE_PAPER = "the sheet's blank piece of office paper"
    GENUINE_NOTE = "any genuine banknote, lengthwise"


@dataclass(frozen=True)
class Gauge:
    """A strip of the printed sheet, of a known length."""

    size: Size

    def __str__(self) -> str:
        return f"the {self.size.length_mm:g} mm gauge"


GAUGES = tuple(Gauge(Size(length, 70.0)) for length in (120.0, 140.0, 165.0))


class Hands(Protocol):
    """Told of each request, so that a simulated person can carry it out."""

    def lay(self, piece: Flat | None) -> None:
        """Put this on the stage in place of what is there."""

    def insert(self, piece: Gauge | Denomination) -> None:
        """Offer this at the inlet. A note goes in another way round each time."""


class Person:
    """`Hands` on a real rig, where the prompt is all that is needed."""

    def lay(self, piece: Flat | None) -> None: ...

    def insert(self, piece: Gauge | Denomination) -> None: ...
