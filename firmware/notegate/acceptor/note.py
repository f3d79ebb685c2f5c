"""A note that is in the machine."""

from dataclasses import dataclass
from enum import StrEnum

from notegate.money import Denomination


class Phase(StrEnum):
    """What the journal knows of a note's place. With the beams, it settles the note."""

    AT_INLET = "at_inlet"
    """Within the customer's reach: if the path is then empty, the customer has it."""
    INSIDE = "inside"
    """Out of reach, with the gate shut: only the inlet beam can show that it left."""
    STACKING = "stacking"
    """The gate may have opened: it may be in the cashbox."""


@dataclass
class Note:
    id: int
    phase: Phase = Phase.AT_INLET
    denomination: Denomination | None = None
    travel_mm: float = 0.0
    """Its length by the encoder."""
    reason: str | None = None
    """Why it is to go back. The first cause stands."""
    detail: str = ""
    consented: bool = False
    recovered: bool = False
    window_mm: float = 0.0
    """How much of its length is clear."""
    unseen_at_exit: bool = False
    """It was driven all the way to the cashbox, and the exit beam saw nothing."""

    def refuse(self, reason: str, detail: str = "") -> None:
        if self.reason is None:
            self.reason, self.detail = reason, detail

    def decline(self, reason: str) -> None:
        """Refuse it for the host, unless the host has already asked for it to be stacked."""
        if not self.consented:
            self.refuse(reason)
