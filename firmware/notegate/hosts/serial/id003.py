"""ID-003, as a bill acceptor speaks it, polled or by interrupt."""

import math
from collections.abc import Sequence

from notegate.acceptor.port import Control
from notegate.acceptor.terms import Reason, State
from notegate.config.serial import Serial
from notegate.hosts.serial.codes import FAULTS, reason_codes
from notegate.hosts.serial.device import FIRMWARE, MODEL, Device
from notegate.hosts.serial.framing import ID003, Damaged, Decoder
from notegate.hosts.serial.story import Report, Step
from notegate.hosts.serial.tables import Id003Table
from notegate.money import Denomination

ACK, ENQ, DAMAGED, INVALID = b"\x50", b"\x05", b"\x4a", b"\x4b"
REFUSE_MASK, MODE, INHIBIT, OPTIONS = 0xC0, 0xC2, 0xC3, 0xC5
READ_BACK = 0x40
"""A setting is read with its own code less this."""
POWER_RECOVERY = 0x02

INITIALISING_S = 1.0
"""Hosts send their settings during this status, one of them only after 600 ms."""
ENQ_GAP_S = 0.15
ENQ_QUIET_S = 0.05
"""After a command, in which the host may be sending its next."""
HEARTBEAT_S = 0.5
"""A host in interrupt mode does not poll, so only its answers to ENQ show that it is alive."""

_DEFAULTS = {
    REFUSE_MASK: b"\0\0",
    0xC1: b"\0\0",
    MODE: b"\0",
    INHIBIT: b"\1",
    0xC4: b"\0",
    OPTIONS: b"\0\0",
    0xC6: b"\0\0",
    0xC7: b"\0",
}
_POWER_UP = {None: 0x40, State.RETURNING: 0x41, State.STACKING: 0x42}
_STARTING = (Step.INITIALISING, Step.CASHBOX_BACK)
_PLAIN = {
    Step.IDLE: 0x11,
    Step.READING: 0x12,
    Step.STACKING: 0x14,
    Step.CREDIT: 0x15,
    Step.STACKED: 0x16,
    Step.RETURNING: 0x18,
    Step.HOLDING: 0x19,
    Step.DISABLED: 0x1A,
    **dict.fromkeys(_STARTING, 0x1B),
}


class Id003(Device):
    PARITY = "E"
    UNTOLD = (Step.REJECTED, Step.RETURNED, Step.CLEARED)

    def __init__(self, control: Control, values: Sequence[Denomination], settings: Serial) -> None:
        super().__init__(control, settings)
        self.decoder = Decoder(ID003)
        self._table = Id003Table(values, settings.id003_country)
        self._settings = dict(_DEFAULTS)
        self._last_status = b""
        self._starting_until = math.inf
        self._enquired_at = -math.inf

    def _answer(self, data: bytes, now: float) -> list[bytes]:
        replies = [self._take(command, now) for command in self.decoder.feed(data)]
        if not data and self._should_enquire(now):
            self._enquired_at = now
            replies.append(ENQ)
        return [ID003.encode(reply) for reply in replies if reply]

    def _take(self, command: bytes | Damaged, now: float) -> bytes | None:
        if isinstance(command, Damaged):
            return None if command.resembles(ID003.encode(ACK)) else DAMAGED
        self.teller.heard(now)
        code, arguments = command[0], command[1:]
        if code in _DEFAULTS:
            return command if self._set(code, arguments) else INVALID
        if arguments:
            return INVALID
        match code:
            case 0x11:
                return self._poll(now)
            case 0x50:
                if self._last_status[:1] == bytes([_PLAIN[Step.CREDIT]]):
                    self.teller.seen()
                return None
            case 0x40:
                self._settings, self._starting_until = dict(_DEFAULTS), math.inf
                self.teller.reset(Step.INITIALISING)
                return ACK
            case 0x41 | 0x42:
                return ACK if self.teller.stack() else INVALID
            case 0x43:
                return ACK if self.teller.give_back() else INVALID
            case 0x44:
                return ACK if self.teller.hold() else INVALID
            case 0x45:
                return ACK  # "Wait": no step is skipped, however long the host takes.
            case 0x88:
                return command + MODEL + b" ID003 V" + FIRMWARE
            case 0x89:
                return command + FIRMWARE
            case 0x8A:
                return command + self._table.rows
        setting = self._settings.get(code + READ_BACK)
        return INVALID if setting is None else command + setting

    def _set(self, code: int, value: bytes) -> bool:
        if len(value) != len(_DEFAULTS[code]) or self.teller.head.step is Step.POWER_UP:
            return False
        if code in (MODE, INHIBIT) and value[0] > (2 if code == MODE else 1):
            return False
        self._settings[code] = value
        refused = 0xFF if self._settings[INHIBIT][0] else self._settings[REFUSE_MASK][0]
        self.teller.want(self._table.chosen_by(~refused))
        return True

    def _on_silence(self) -> None:
        self._settings[INHIBIT] = _DEFAULTS[INHIBIT]

    def _poll(self, now: float) -> bytes:
        self._move_on(now)
        report = self.teller.show()
        if report.step in _STARTING:
            self._starting_until = min(self._starting_until, now + INITIALISING_S)
        elif report.step not in (Step.POWER_UP, Step.CREDIT):
            self.teller.seen()  # Only a credit is ever acknowledged.
        self._last_status = self._status(report)
        return self._last_status

    def _move_on(self, now: float) -> None:
        """End initialising, and keep from the host a credit that it could put no value on."""
        teller = self.teller
        if now >= self._starting_until and teller.story.status.state is not State.STACKING:
            self._starting_until = math.inf
            teller.show()
            teller.seen()
        if teller.head.recovered and not self._settings[OPTIONS][0] & POWER_RECOVERY:
            if teller.head.step is Step.CREDIT:
                teller.flag_credit()
            teller.show()  # "Stacked" is no news to a host that has had no credit.
            teller.seen()

    def _status(self, report: Report) -> bytes:
        step = report.step
        if step is Step.POWER_UP:
            return bytes([_POWER_UP[self.teller.left_in_path()]])
        if step is Step.FAULT:
            return FAULTS[report.reason].id003
        if step is Step.ESCROW:
            return bytes([0x13, Id003Table.FIRST_CODE + self._table.slots[report.denomination]])
        if step in (Step.REJECTING, Step.RETURNING) and report.reason != Reason.HOST_RETURNED:
            return b"\x17" + reason_codes(report.reason).id003
        return bytes([_PLAIN[step]])

    def _should_enquire(self, now: float) -> bool:
        quiet, since_last = now - self.teller.heard_at, now - self._enquired_at
        if not self._settings[MODE][0] or quiet < ENQ_QUIET_S or since_last < ENQ_GAP_S:
            return False
        self._move_on(now)
        report = self.teller.peek()
        waiting = bool(self.teller.story.queue) and report.step not in _STARTING
        return waiting or self._status(report) != self._last_status or quiet >= HEARTBEAT_S
