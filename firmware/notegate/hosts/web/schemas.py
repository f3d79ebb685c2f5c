"""The API's JSON. These names are a public interface. Amounts are decimal strings."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Annotated, Literal, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from notegate.acceptor import records, terms
from notegate.acceptor.commands import LONGEST_LEASE_S
from notegate.hosts.web.tokens import Role
from notegate.money import Denomination, format_amount

Amount = Annotated[str, Field(description="A decimal string.", examples=["500"])]
Seq = Annotated[int, Field(description="Rises by one with each event, across restarts too.")]
Identity = Annotated[str, Field(description="Names the journal that issued the numbers.")]
Reason = Annotated[str | None, Field(description="A stable word.")]


class _Worth(TypedDict):
    currency: str | None
    value: str | None


def _worth(note: Denomination | None) -> _Worth:
    if note is None:
        return {"currency": None, "value": None}
    return {"currency": note.currency, "value": format_amount(note.value)}


_explain = cache(terms.explain)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class _Input(BaseModel):
    """A misspelt key is refused, because leaving `values` out enables everything."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Value(_Input):
    """One value of one currency."""

    currency: str = Field(pattern=r"^[A-Za-z]{3}$", examples=["XTS"])
    value: Amount = Field(pattern=r"^[0-9]{1,24}(\.[0-9]{1,24})?$")

    @property
    def denomination(self) -> Denomination:
        return Denomination(self.currency.upper(), Decimal(self.value))


@lru_cache(maxsize=4)
def values_of(notes: frozenset[Denomination]) -> list[Value]:
    """Cached, since a pack may hold hundreds and every stream repeats them."""
    return [Value(currency=n.currency, value=format_amount(n.value)) for n in sorted(notes)]


class Enabling(_Input):
    values: list[Value] | None = Field(default=None, description="Exactly these. By default, all.")
    lease_s: float = Field(default=10.0, ge=1, le=LONGEST_LEASE_S)


class Disabling(_Input):
    values: list[Value] | None = Field(default=None, description="Only these. By default, all.")


class Resolving(_Input):
    resolution: terms.Resolution = Field(strict=False)
    note: Value | None = Field(default=None, description="For a note whose value was never read.")


class Collecting(_Input):
    period: int = Field(ge=1, description="From the totals that the notes were counted against.")


class Fault(BaseModel):
    fault: terms.Fault
    remedy: str


class Status(BaseModel):
    """The device now. It is no record of money: only a `credited` event is."""

    kind: Literal["status"]
    journal: Identity
    seq: int = Field(description="The last event so far. Follow `/api/events` after it.")
    state: terms.State
    accepting: bool
    why: terms.Hindrance | None = Field(description="Why it would not take a note now.")
    explanation: str
    detail: str = Field(description="What to set up, or what a fault measured.")
    enabled: list[Value] = Field(description="The values under a live lease.")
    faults: list[Fault]
    needs_service: list[str]
    note_id: int | None = Field(description="The note in the machine.")
    currency: str | None
    value: Amount | None
    reason: Reason

    @classmethod
    def of(cls, status: records.Status, journal: str, seq: int) -> Self:
        return cls(
            kind="status",
            journal=journal,
            seq=seq,
            state=status.state,
            accepting=status.accepting,
            why=status.hindrance,
            explanation=status.hindrance.explanation if status.hindrance else "Ready for a note.",
            detail=status.detail,
            enabled=values_of(status.enabled),
            faults=[Fault(fault=fault, remedy=fault.explanation) for fault in status.faults],
            needs_service=list(status.needs_service),
            note_id=status.note_id,
            reason=status.reason,
            **_worth(status.denomination),
        )


class Event(BaseModel):
    """One durable event. Only `credited` is money."""

    kind: terms.EventKind
    journal: Identity
    seq: Seq
    at: datetime
    note_id: int | None
    currency: str | None
    value: Amount | None
    reason: Reason
    detail: str

    @classmethod
    def of(cls, event: records.Event, journal: str) -> Self:
        return cls(
            kind=event.kind,
            journal=journal,
            seq=event.seq,
            at=_moment(event.at),
            note_id=event.note_id,
            reason=event.reason,
            detail=event.detail,
            **_worth(event.denomination),
        )


class Note(BaseModel):
    id: int
    at: datetime
    outcome: terms.Outcome | None = Field(description="Null while it is in the machine.")
    currency: str | None
    value: Amount | None
    reason: Reason
    explanation: str | None
    detail: str
    file: str | None = Field(description="What the simulator fed.")
    length_mm: float | None
    width_mm: float | None
    verdict_ms: float | None = Field(description="From stopping the note to the verdict.")
    has_picture: bool
    failed_regions: list[int] = Field(description="Row by row, in a grid over the picture.")
    delivery: terms.Delivery | None = Field(description="To a serial or pulse host.")
    alarm: terms.Fault | None
    resolution: terms.Resolution | None
    choices: list[terms.Resolution] = Field(description="What the operator is asked to decide.")

    @classmethod
    def of(cls, note: records.NoteRecord) -> Self:
        return cls(
            id=note.id,
            at=_moment(note.at),
            outcome=note.outcome,
            reason=note.reason,
            explanation=note.reason and _explain(note.reason),
            detail=note.detail,
            file=note.file,
            length_mm=note.size.length_mm if note.size else None,
            width_mm=note.size.width_mm if note.size else None,
            verdict_ms=note.verdict_ms,
            has_picture=note.has_picture,
            failed_regions=list(note.failed_regions),
            delivery=note.delivery,
            alarm=note.alarm,
            resolution=note.resolution,
            choices=list(note.choices),
            **_worth(note.denomination),
        )


class Page(BaseModel):
    notes: list[Note] = Field(description="Newest first.")
    next: int | None = Field(description="Pass it as `before` for the next page.")


class Count(BaseModel):
    currency: str
    value: Amount
    count: int


class Money(BaseModel):
    amounts: dict[str, Amount] = Field(description="By currency.")
    notes: list[Count]

    @classmethod
    def of(cls, counts: records.Counts) -> Self:
        return cls(
            amounts={name: format_amount(sum_) for name, sum_ in records.amounts(counts).items()},
            notes=[
                Count(currency=note.currency, value=format_amount(note.value), count=count)
                for note, count in counts.items()
            ],
        )


class Totals(BaseModel):
    period: int = Field(description="Give this to `collect`.")
    cashbox: Money = Field(description="Since the last collection, with the corrections.")
    taken: Money = Field(description="The same over the journal's whole life.")
    credited: Money = Field(description="Every credit ever made. No correction changes it.")
    outcomes: dict[terms.Outcome, int]
    reasons: dict[str, int] = Field(description="Notes not credited, by reason.")
    flagged: int = Field(description="Notes that wait for the operator.")

    @classmethod
    def of(cls, totals: records.Totals) -> Self:
        return cls(
            period=totals.period,
            cashbox=Money.of(totals.cashbox),
            taken=Money.of(totals.taken),
            credited=Money.of(totals.credited),
            outcomes=dict(totals.outcomes),
            reasons=dict(totals.reasons),
            flagged=totals.flagged,
        )


class Collection(BaseModel):
    """One emptying of the cashbox."""

    id: int
    at: datetime
    taken: Money

    @classmethod
    def of(cls, collection: records.Collection) -> Self:
        return cls(id=collection.id, at=_moment(collection.at), taken=Money.of(collection.counts))


class PastFault(Fault):
    at: datetime
    detail: str

    @classmethod
    def of(cls, event: records.Event) -> Self:
        fault = terms.Fault(event.reason or "")
        return cls(fault=fault, remedy=fault.explanation, at=_moment(event.at), detail=event.detail)


class About(BaseModel):
    """What does not change while the device runs."""

    version: str
    journal: Identity
    role: Role = Field(description="Whose token was sent.")
    controller: str | None = Field(description="The interface that controls the device.")
    simulated: bool
    values: list[Value] = Field(description="What the pack holds.")
    budget_ms: float = Field(description="From stopping the note to the verdict.")
    region_rows: int
    region_columns: int
