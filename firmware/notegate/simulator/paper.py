"""One piece of paper on its way through the simulated machine. Only the simulator may read this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from notegate.simulator.sheet import Pose, Sheet

HANGING_MM = 0.1
"""How far past the inlet beam the standing rollers let a note's edge reach."""


class Place(StrEnum):
    PATH = "path"
    CASHBOX = "cashbox"
    CUSTOMER = "customer"
    OPERATOR = "operator"


@dataclass(eq=False)
class Paper:
    name: str
    worth: str
    """Its true value, such as ``LKR 100``. Empty if it has none, or none that is known."""
    spans: list[tuple[float, float]]
    """The stretches that block a beam, in millimetres behind its leading edge."""
    lead_mm: float = HANGING_MM
    place: Place = Place.PATH
    sheet: Sheet | None = None
    """None after a restart: a note that is left in the path is never photographed again."""
    at_inlet: Pose = field(default_factory=Pose)
    """Its pose from the inlet beam when its leading edge is there."""
    traps: list[tuple[float, Callable[[], None]]] = field(default_factory=list)
    """What happens when its leading edge first gets to a place."""

    @classmethod
    def of(cls, sheet: Sheet, name: str, worth: str, y_mm: float, skew_deg: float) -> "Paper":
        ahead = sheet.beam_spans(y_mm, skew_deg)
        lead = ahead[-1][1]
        spans = [(lead - front, lead - back) for back, front in reversed(ahead)]
        return cls(name, worth, spans, sheet=sheet, at_inlet=Pose(-lead, y_mm, skew_deg))

    @property
    def length_mm(self) -> float:
        return self.spans[-1][1]

    @property
    def tail_mm(self) -> float:
        return self.lead_mm - self.length_mm

    @property
    def hanging(self) -> bool:
        """It is in the inlet, and the rollers have let go of it or not yet taken it."""
        return self.lead_mm <= HANGING_MM

    def blocks(self, beam_mm: float) -> bool:
        behind = self.lead_mm - beam_mm
        return any(start < behind < end for start, end in self.spans)

    def pose(self, stage_mm: float) -> Pose:
        start = self.at_inlet
        return Pose(start.x_mm + self.lead_mm - stage_mm, start.y_mm, start.skew_deg)
