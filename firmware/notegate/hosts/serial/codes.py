"""The nearest code that each protocol has for each of the acceptor's reasons and faults."""

from collections.abc import Mapping
from typing import NamedTuple

from notegate.acceptor.terms import Fault, Reason
from notegate.recognition.verdict import Refusal


class Codes(NamedTuple):
    ssp: bytes
    ccnet: bytes
    id003: bytes


def _codes(ssp: str, ccnet: str, id003: str) -> Codes:
    return Codes(*map(bytes.fromhex, (ssp, ccnet, id003)))


_NOT_RECOGNISED = _codes("02", "65", "76")
_LIGHT = _codes("03", "67", "78")
_PATTERN = _codes("04", "66", "77")
_LENGTH = _codes("01", "6C", "7D")
_INHIBITED = _codes("0C", "68", "79")
_OPERATION = _codes("0D", "6A", "7B")

_REASONS: Mapping[str | None, Codes] = {
    Refusal.NO_NOTE: _codes("10", "60", "71"),
    Refusal.TOO_DARK: _LIGHT,
    Refusal.TOO_BRIGHT: _LIGHT,
    Refusal.MIRRORED: _PATTERN,
    Refusal.PARTIAL: _PATTERN,
    Refusal.DETAILS_DIFFER: _PATTERN,
    Refusal.NO_COLOUR: _PATTERN,
    Refusal.WRONG_COLOUR: _PATTERN,
    Refusal.SIDES_DISAGREE: _PATTERN,
    Refusal.AMBIGUOUS: _codes("09", "65", "76"),
    Refusal.WRONG_SIZE: _LENGTH,
    Refusal.FOLDED: _LENGTH,
    Refusal.LENGTH_MISMATCH: _LENGTH,
    Refusal.OVERLAPPING: _codes("1C", "6C", "7D"),
    Refusal.UV_GLOW: _codes("05", "6D", "7F"),
    Reason.HOST_RETURNED: _codes("08", "68", "79"),
    Reason.ESCROW_TIMEOUT: _codes("13", "68", "79"),
    Reason.HOST_SILENT: _codes("13", "68", "79"),
    Reason.DISABLED: _INHIBITED,
    Reason.VALUE_DISABLED: _INHIBITED,
    Reason.TOO_SHORT: _codes("1A", "6C", "7D"),
    Reason.TOO_LONG: _codes("0B", "6C", "7D"),
    Reason.SECOND_NOTE: _codes("07", "62", "73"),
    Reason.PULLED_BACK: _codes("0E", "64", "75"),
    Reason.SLIPPED: _codes("0A", "64", "75"),
    Reason.JAMMED: _codes("0D", "64", "75"),
    Reason.STACK_FAILED: _codes("1D", "64", "75"),
    Reason.DEVICE_FAULT: _OPERATION,
    Reason.POWER_CUT: _OPERATION,
}

_OPTICAL_FAILURE = _codes("", "47 55", "49 AF")

FAULTS: Mapping[str | None, Codes] = {
    # Channel 0: one host reads this byte as a count of further fields.
    Fault.FRAUD: _codes("E6 00", "45", "48"),
    Fault.EXIT_BEAM: _codes("EA", "44", "46"),
    Fault.JOURNAL: _codes("", "47 54", "49 B0"),
    Fault.STACKER_JAM: _codes("EA", "44", "46"),
    Fault.JAM: _codes("E9", "43", "45"),
    Fault.CASHBOX_REMOVED: _codes("E3", "42", "44"),
    Fault.CASHBOX_FULL: _codes("E7", "41", "43"),
    Fault.NOT_COLLECTED: _codes("E9", "43", "45"),
    Fault.STAGE_BEAM: _OPTICAL_FAILURE,
    Fault.CAMERA: _OPTICAL_FAILURE,
    Fault.WHITE_LAMP: _OPTICAL_FAILURE,
    Fault.UV_LAMP: _OPTICAL_FAILURE,
    Fault.LIGHT_LEAK: _OPTICAL_FAILURE,
}
"""Whole statuses. SSP has no event for a failed part: it then only reports itself disabled."""


def reason_codes(reason: str | None) -> Codes:
    """The byte that says why a note was refused."""
    return _REASONS.get(reason, _NOT_RECOGNISED)
