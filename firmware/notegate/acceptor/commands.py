"""What a host or the operator can ask, and the answers. Every command is safe to repeat."""

from dataclasses import dataclass

from notegate.acceptor.terms import Delivery, Resolution
from notegate.money import Denomination
from notegate.words import Explained

LONGEST_LEASE_S = 300.0
LONGEST_PULSE_S = 1.0


@dataclass(frozen=True, slots=True)
class Enable:
    """Take `values` (None: all; empty: none) until the host has been silent for `lease_s`.

    Every later host command renews a live lease. A note in escrow whose value is left out goes
    back.
    """

    values: frozenset[Denomination] | None = None
    lease_s: float = 10.0


@dataclass(frozen=True, slots=True)
class Renew:
    """Keep the lease. This never enables a device whose lease has run out."""


@dataclass(frozen=True, slots=True)
class Disable:
    """Take no more notes, and return one that is not yet being stacked."""


@dataclass(frozen=True, slots=True)
class Stack:
    """Keep the note in escrow. `OK` is no credit: wait for the `CREDITED` event."""

    note_id: int


@dataclass(frozen=True, slots=True)
class Return:
    note_id: int


@dataclass(frozen=True, slots=True)
class Hold:
    """Restart the escrow timer."""

    note_id: int


@dataclass(frozen=True, slots=True)
class Deliver:
    """Record a step in delivering a credit. `OK` means that the step is on disk.

    `OWED` goes to `SENDING` and then to `DELIVERED`; either may go to `UNKNOWN`. Nothing goes back.
    """

    note_id: int
    delivery: Delivery


@dataclass(frozen=True, slots=True)
class Pulses:
    """Send the owed credit of a note on the pulse output, timed by the loop.

    The loop records `SENDING` before the first pulse and `DELIVERED` after the last, then answers.
    """

    note_id: int
    count: int
    on_s: float
    off_s: float


@dataclass(frozen=True, slots=True)
class Resolve:
    """Settle a flagged note. This corrects the totals and never makes a credit."""

    note_id: int
    resolution: Resolution
    denomination: Denomination | None = None
    """Needed for a note found in the cashbox whose value was never read."""


@dataclass(frozen=True, slots=True)
class Collect:
    """Record that the cashbox was emptied. Nothing is recorded if no note has gone in."""

    period: int | None = None
    """The one to close. A repeat then changes nothing, whatever has gone in since."""


HostCommand = Enable | Renew | Disable | Stack | Return | Hold | Deliver | Pulses
OperatorCommand = Resolve | Collect
Command = HostCommand | OperatorCommand


class Reply(Explained):
    OK = "ok", "Done."
    UNKNOWN_NOTE = "unknown_note", "There is no note with that id."
    TOO_EARLY = "too_early", "The note has not reached escrow."
    TOO_LATE = "too_late", "The note is past that step."
    UNKNOWN_VALUE = "unknown_value", "That value is not in the pack."
    OUT_OF_RANGE = "out_of_range", "A time or a count is out of range."
    NO_LEASE = "no_lease", "The device is not enabled."
    NOT_SET_UP = "not_set_up", "The device is not set up: its status says what to do."
    NOT_FLAGGED = "not_flagged", "The note does not wait for that resolution."
    VALUE_NEEDED = "value_needed", "The note's value was never read: give it."
    VALUE_DIFFERS = "value_differs", "The note is on record with another value."
    BUSY = "busy", "The device is busy: try again."
    JOURNAL_FAILED = "journal_failed", "The journal cannot be written."
    STOPPED = "stopped", "The device is shutting down."
