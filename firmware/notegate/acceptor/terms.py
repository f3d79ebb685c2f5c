"""The words in which the acceptor reports. All of them are a public interface."""

from enum import StrEnum

from notegate.recognition.verdict import Refusal
from notegate.words import Explained


class State(StrEnum):
    DISABLED = "disabled"
    IDLE = "idle"
    FEEDING = "feeding"
    READING = "reading"
    ESCROW = "escrow"
    STACKING = "stacking"
    RETURNING = "returning"
    FAULTED = "faulted"


class Outcome(StrEnum):
    """Every note ends in exactly one of these, which never changes."""

    CREDITED = "credited"
    RETURNED = "returned"
    UNCERTAIN = "uncertain"


class Reason(Explained):
    """Why a note was not credited, where recognition's `Refusal` is not the cause."""

    HOST_RETURNED = "host_returned", "The host asked for it to be returned."
    ESCROW_TIMEOUT = "escrow_timeout", "The host did not decide in time."
    HOST_SILENT = "host_silent", "The host stopped renewing its lease."
    DISABLED = "disabled", "The host disabled the device."
    VALUE_DISABLED = "value_disabled", "The host does not take this value at present."
    TOO_SHORT = "too_short", "It is shorter than any note, or was taken out again."
    TOO_LONG = "too_long", "It is longer than any note, or has something tied to it."
    SECOND_NOTE = "second_note", "Two notes were in the path at once."
    PULLED_BACK = "pulled_back", "It was pulled backwards."
    SLIPPED = "slipped", "The encoder's travel did not match what the beams saw."
    JAMMED = "jammed", "It jammed."
    STACK_FAILED = "stack_failed", "It could not be moved into the cashbox."
    DEVICE_FAULT = "device_fault", "The device faulted while the note was in it."
    POWER_CUT = "power_cut", "The device stopped while the note was in it."


def explain(reason: str) -> str:
    """The sentence for a note's reason, be it a `Reason` or a `Refusal`."""
    return next((word.explanation for word in (*Reason, *Refusal) if word == reason), reason)


class Fault(Explained):
    """What stops the device, most serious first. The explanation is the remedy."""

    FRAUD = (
        "fraud",
        "The exit beam was blocked after a credit. Look for a string, clean the beam, "
        "and resolve the flagged note.",
    )
    EXIT_BEAM = (
        "exit_beam",
        "A note went towards the cashbox and the exit beam never saw it. Check that beam, "
        "and resolve the uncertain note.",
    )
    JOURNAL = (
        "journal",
        "The journal cannot be written or read. Free some space, replace the card, "
        "or restore a backup.",
    )
    STACKER_JAM = (
        "stacker_jam",
        "The exit beam stays blocked. Empty the cashbox, clear its mouth and clean the beam.",
    )
    JAM = "jam", "Open the path and clear it. If it is empty, check the motor, encoder and beams."
    CASHBOX_REMOVED = "cashbox_removed", "Put the cashbox back."
    CASHBOX_FULL = "cashbox_full", "Empty the cashbox and record the collection."
    NOT_COLLECTED = "not_collected", "Take the note from the inlet, or clean the inlet beam."
    STAGE_BEAM = "stage_beam", "The stage beam did not see a note arrive. Check that beam."
    CAMERA = "camera", "Check the camera's cable and the power supply."
    WHITE_LAMP = "white_lamp", "Check the white lamp, its driver and the white patch."
    UV_LAMP = "uv_lamp", "Check the ultraviolet lamp, its driver and the fluorescent patch."
    LIGHT_LEAK = "light_leak", "Close the box, and cover any gap that lets light in."


class Hindrance(Explained):
    """Why the device would not take a note now."""

    NOT_SET_UP = "not_set_up", "The device is not set up."
    FAULT = "fault", "The device has a fault."
    NOT_ENABLED = "not_enabled", "No host has enabled the device since it started."
    HOST_DISABLED = "host_disabled", "The host disabled the device."
    HOST_SILENT = "host_silent", "The host stopped renewing its lease."
    CREDIT_OWED = "credit_owed", "The host has not yet acknowledged the last credit."
    BUSY = "busy", "The device is handling a note or checking itself."


class Delivery(StrEnum):
    """Whether a host that cannot replay events has been told of a credit."""

    OWED = "owed"
    SENDING = "sending"
    """Recorded before the first byte leaves. A restart turns it into `UNKNOWN`."""
    DELIVERED = "delivered"
    UNKNOWN = "unknown"
    """Flagged for the operator, and never sent again."""
    HOST_COUNTED = "host_counted"
    HOST_MISSED = "host_missed"


class Resolution(Explained):
    """What the operator found out about a flagged note."""

    IN_CASHBOX = "in_cashbox", "The note is in the cashbox."
    NOT_IN_CASHBOX = "not_in_cashbox", "The note is not in the cashbox."
    HOST_COUNTED = "host_counted", "The host counted the credit."
    HOST_MISSED = "host_missed", "The host did not count the credit."


class EventKind(StrEnum):
    STARTED = "started"
    ESCROW = "escrow"
    CREDITED = "credited"
    RETURNED = "returned"
    UNCERTAIN = "uncertain"
    FAULT = "fault"
    FAULT_CLEARED = "fault_cleared"
    DELIVERY_UNKNOWN = "delivery_unknown"
    RESOLVED = "resolved"
    COLLECTED = "collected"
