"""What the acceptor tells: its live status, and the journal's records. Times are since 1970."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from notegate.acceptor.terms import (
    Delivery,
    EventKind,
    Fault,
    Hindrance,
    Outcome,
    Resolution,
    State,
)
from notegate.money import Denomination, Size


@dataclass(frozen=True, slots=True)
class Credit:
    """A credit that the host has yet to acknowledge."""

    note_id: int
    denomination: Denomination
    delivery: Delivery
    recovered: bool = False
    """The note went in before the last restart."""


@dataclass(frozen=True, slots=True)
class Status:
    """The device at one moment."""

    state: State = State.DISABLED
    hindrance: Hindrance | None = Hindrance.NOT_ENABLED
    """Why it would not take a note now; None if it would."""
    detail: str = ""
    """More about the hindrance, for people: what to set up, or what a fault measured."""
    enabled: frozenset[Denomination] = frozenset()
    """The values under a live lease. Empty means disabled."""
    faults: tuple[Fault, ...] = ()
    """Most serious first. They can be present while a note is still being returned."""
    needs_service: tuple[str, ...] = ()
    """Drift that does not yet stop the device, a sentence each."""
    note_id: int | None = None
    denomination: Denomination | None = None
    """The note's value, from escrow on. It never changes."""
    reason: str | None = None
    """Why the note is being returned: a `Reason` or a `Refusal`."""
    recovered: bool = False
    """The note went in before the last restart."""
    owed: Credit | None = None
    inhibit: bool = False
    """The level of the inhibit input. Only the pulse host acts on it."""

    @property
    def accepting(self) -> bool:
        return self.hindrance is None


@dataclass(frozen=True, slots=True)
class Event:
    """One durable event. `seq` rises by one and is never used again, across restarts too."""

    seq: int
    at: float
    kind: EventKind
    note_id: int | None = None
    denomination: Denomination | None = None
    """Only a `CREDITED` event is money."""
    reason: str | None = None
    """A `Reason`, `Refusal`, `Fault` or `Resolution`, by kind."""
    detail: str = ""


@dataclass(frozen=True, slots=True)
class NoteRecord:
    id: int
    at: float
    outcome: Outcome | None
    """None while the note is in the machine."""
    denomination: Denomination | None
    reason: str | None
    detail: str
    file: str | None
    """What the simulator fed."""
    size: Size | None
    verdict_ms: float | None
    """From stopping the motor to the verdict."""
    failed_regions: tuple[int, ...]
    has_picture: bool
    delivery: Delivery | None
    alarm: Fault | None
    """The fault that stays latched until this note is resolved."""
    resolution: Resolution | None

    @property
    def choices(self) -> tuple[Resolution, ...]:
        """The resolutions that the operator is asked for; none if nothing is in doubt."""
        choices: tuple[Resolution, ...] = ()
        if self.resolution is None and (self.outcome is Outcome.UNCERTAIN or self.alarm):
            choices += (Resolution.IN_CASHBOX, Resolution.NOT_IN_CASHBOX)
        if self.delivery is Delivery.UNKNOWN:
            choices += (Resolution.HOST_COUNTED, Resolution.HOST_MISSED)
        return choices


Counts = Mapping[Denomination, int]


def amounts(counts: Counts) -> dict[str, Decimal]:
    """What some notes add up to, by currency."""
    sums: dict[str, Decimal] = {}
    for note, count in sorted(counts.items()):
        sums[note.currency] = sums.get(note.currency, Decimal(0)) + note.value * count
    return sums


@dataclass(frozen=True, slots=True)
class Totals:
    period: int
    """What the next collection closes."""
    cashbox: Counts
    """In the cashbox since the last collection, with the operator's corrections."""
    taken: Counts
    """The same over the journal's whole life."""
    credited: Counts
    """Every credit ever made. No correction changes it."""
    outcomes: Mapping[Outcome, int]
    reasons: Mapping[str, int]
    """Notes not credited, by reason."""
    flagged: int
    """Notes that wait for the operator."""


@dataclass(frozen=True, slots=True)
class Collection:
    """One emptying of the cashbox."""

    id: int
    at: float
    counts: Counts
