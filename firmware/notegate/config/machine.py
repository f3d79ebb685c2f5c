"""The ``[machine]`` section: the note's path, the time each step may take, and the stores."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

Millimetres = Annotated[float, Meta(ge=0, le=1000)]

OVERRUN_MM = 5.0
"""Travel after a note clears the exit beam, so that a fluttering edge is not taken for fraud."""
STACK_MARGIN_MM = 25.0
"""Travel that a stack may take beyond what the geometry predicts."""
REACH_MM = 40.0
"""How far fingers get into the inlet."""


class Machine(Struct, frozen=True, forbid_unknown_fields=True):
    """Positions are millimetres along the path from the inlet beam."""

    rollers_mm: Annotated[tuple[Millimetres, ...], Meta(min_length=2)] = (
        0.0,
        65.0,
        160.0,
        255.0,
        290.0,
    )
    """The inlet beam crosses the path at the first rollers."""
    stage_mm: Millimetres = 160.0
    """The stage beam. A note stops with its middle here."""
    gate_mm: Millimetres = 256.0
    flap_mm: Millimetres = 266.0
    exit_mm: Millimetres = 272.0
    shortest_note_mm: Annotated[float, Meta(ge=80, le=250)] = 115.0
    longest_note_mm: Annotated[float, Meta(ge=80, le=250)] = 170.0
    travel_tolerance_mm: Annotated[float, Meta(ge=2, le=20)] = 10.0
    """How far the encoder may disagree with a beam."""

    feed_mm_per_s: Annotated[float, Meta(ge=50, le=2000)] = 250.0
    """Roughly how fast the rollers run. It only sets how often the encoder is read."""
    gate_s: Annotated[float, Meta(ge=0, le=0.5)] = 0.05
    """From powering a gate to starting the motor."""
    settle_s: Annotated[float, Meta(ge=0, le=0.5)] = 0.01
    """From stopping the motor to the note lying still."""
    lamp_s: Annotated[float, Meta(ge=0, le=0.1)] = 0.001
    """From switching a lamp to steady light."""
    debounce_s: Annotated[float, Meta(ge=0.001, le=0.5)] = 0.03
    stall_s: Annotated[float, Meta(ge=0.05, le=2)] = 0.4
    """A powered motor whose encoder stands still this long has stalled."""
    move_timeout_s: Annotated[float, Meta(ge=0.5, le=10)] = 4.0
    """The deadline of the motor and of each gate."""
    camera_timeout_s: Annotated[float, Meta(ge=0.1, le=5)] = 1.0
    escrow_timeout_s: Annotated[float, Meta(ge=0.5, le=600)] = 10.0
    collect_timeout_s: Annotated[float, Meta(ge=1, le=600)] = 30.0
    """How long a returned note may hang in the inlet before that is a fault."""
    self_check_s: Annotated[float, Meta(ge=10, le=86400)] = 600.0
    """Between looks at the empty stage for drift."""
    stack_attempts: Annotated[int, Meta(ge=1, le=5)] = 3

    cashbox_capacity: Annotated[int, Meta(ge=1, le=1_000_000)] = 600
    pictures_mb: Annotated[float, Meta(ge=0, le=10_000)] = 100.0

    def __post_init__(self) -> None:
        half = self.longest_note_mm / 2
        gaps = [after - before for before, after in pairwise(self.rollers_mm)]
        rules = {
            "shortest_note_mm must not exceed longest_note_mm": (
                self.shortest_note_mm <= self.longest_note_mm
            ),
            "rollers_mm must rise in steps smaller than shortest_note_mm": all(
                0 < gap < self.shortest_note_mm for gap in gaps
            ),
            f"rollers_mm must reach {OVERRUN_MM:g} mm beyond exit_mm": (
                self.rollers_mm[-1] >= self.exit_mm + OVERRUN_MM
            ),
            f"stage_mm must leave the longest note {REACH_MM:g} mm inside the inlet beam": (
                self.stage_mm - half >= REACH_MM
            ),
            "gate_mm must lie beyond the longest note on the stage": (
                self.gate_mm > self.stage_mm + half
            ),
            "gate_mm, flap_mm and exit_mm must rise in that order": (
                self.gate_mm < self.flap_mm < self.exit_mm
            ),
            "exit_mm must be less than shortest_note_mm beyond stage_mm": (
                self.exit_mm - self.stage_mm < self.shortest_note_mm
            ),
            "gate_mm is so near that stacking one note could draw a second one through it": (
                self.rollers_mm[0] + self.stack_travel_mm(self.longest_note_mm) < self.gate_mm
            ),
            "move_timeout_s is too short for a note to cross the path at feed_mm_per_s": (
                self.gate_s + self.sweep_mm / self.feed_mm_per_s < self.move_timeout_s
            ),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(rule)

    def stack_travel_mm(self, length_mm: float) -> float:
        """The most travel that taking a note from the stage into the cashbox may need."""
        return self.exit_mm - self.stage_mm + length_mm / 2 + OVERRUN_MM + STACK_MARGIN_MM

    @property
    def sweep_mm(self) -> float:
        """Reverse travel that brings out whatever has not passed the flap."""
        return self.exit_mm + STACK_MARGIN_MM

    @property
    def picture_cap(self) -> int:
        """In bytes."""
        return round(self.pictures_mb * 1_000_000)
