"""CCNET, as a bill validator speaks it."""

from collections.abc import Callable, Sequence

from notegate.acceptor.port import Control
from notegate.acceptor.terms import State
from notegate.config.serial import Serial
from notegate.hosts.serial.codes import FAULTS, reason_codes
from notegate.hosts.serial.device import FIRMWARE, MODEL, Device
from notegate.hosts.serial.framing import CCNET, Damaged, Decoder
from notegate.hosts.serial.story import Report, Step
from notegate.hosts.serial.tables import CcnetTable
from notegate.money import Denomination

ACK, NAK, ILLEGAL = b"\x00", b"\xff", b"\x30"
POLL, BILL_TABLE = b"\x33", b"\x41"

_POWER_UP = {None: 0x10, State.RETURNING: 0x11, State.STACKING: 0x12}
_WITH_TYPE = {Step.ESCROW: 0x80, Step.CREDIT: 0x81, Step.RETURNED: 0x82}
_PLAIN = {
    Step.INITIALISING: 0x13,
    Step.CASHBOX_BACK: 0x13,
    Step.IDLE: 0x14,
    Step.READING: 0x15,
    Step.STACKING: 0x17,
    Step.RETURNING: 0x18,
    Step.DISABLED: 0x19,
    Step.HOLDING: 0x1A,
}


class Ccnet(Device):
    UNTOLD = (Step.STACKED, Step.REJECTED, Step.CLEARED)

    def __init__(self, control: Control, values: Sequence[Denomination], settings: Serial) -> None:
        super().__init__(control, settings)
        self.decoder = Decoder(CCNET)
        self._table = CcnetTable(values)
        self._accept = self._escrow = self._security = 0
        self._previous: bytes | Damaged = b""
        self._commands: dict[int, tuple[int, Callable[[bytes], bytes]]] = {
            0x30: (0, self._reset),
            0x31: (
                0,
                lambda _: self._accept.to_bytes(3, "big") + self._security.to_bytes(3, "big"),
            ),
            0x32: (3, self._set_security),
            0x33: (0, self._poll),
            0x34: (6, self._enable),
            0x35: (0, lambda _: ACK if self.teller.stack() else ILLEGAL),
            0x36: (0, lambda _: ACK if self.teller.give_back() else ILLEGAL),
            0x37: (0, self._identify),
            0x38: (0, lambda _: ACK if self.teller.hold() else ILLEGAL),
            0x41: (0, lambda _: self._table.rows),
        }

    def _answer(self, data: bytes, now: float) -> list[bytes]:
        replies = (self._take(command, now) for command in self.decoder.feed(data))
        return [CCNET.encode(reply) for reply in replies if reply]

    def _take(self, command: bytes | Damaged, now: float) -> bytes | None:
        # Only the frame that directly follows a reply speaks of it: one host sends NAK, then ACK.
        previous, self._previous = self._previous, command
        if isinstance(command, Damaged):
            expects_answer = not any(command.resembles(CCNET.encode(c)) for c in (ACK, NAK))
            return NAK if expects_answer else None
        self.teller.heard(now)
        if command in (ACK, NAK):
            if previous == POLL and command == NAK:
                self.teller.missed()
            elif previous == POLL and not self._lingers():
                self.teller.seen()
            elif previous == BILL_TABLE and command == ACK:
                self.teller.takes_credit = True
            return None
        count, handler = self._commands.get(command[0], (None, None))
        return handler(command[1:]) if handler and count == len(command) - 1 else ILLEGAL

    def _lingers(self) -> bool:
        """Power-up lasts until RESET, and initialising until a note left over is stacked."""
        step, state = self.teller.head.step, self.teller.story.status.state
        return step is Step.POWER_UP or (step is Step.INITIALISING and state is State.STACKING)

    def _on_silence(self) -> None:
        self._accept = 0

    def _poll(self, _: bytes) -> bytes:
        report = self.teller.show()
        if report.step is Step.CASHBOX_BACK:
            self._set_accept(0)
        unasked = report.denomination not in self._table.chosen_by(self._escrow)
        if report.step is Step.ESCROW and unasked and self.teller.stack():
            report = self.teller.show()
        return self._status(report)

    def _status(self, report: Report) -> bytes:
        step = report.step
        if step is Step.POWER_UP:
            return bytes([_POWER_UP[self.teller.left_in_path()]])
        if step is Step.FAULT:
            return FAULTS[report.reason].ccnet
        if step is Step.REJECTING:
            return b"\x1c" + reason_codes(report.reason).ccnet
        if step in _WITH_TYPE:
            return bytes([_WITH_TYPE[step], self._table.slots[report.denomination]])
        return bytes([_PLAIN[step]])

    def _reset(self, _: bytes) -> bytes:
        self._accept = self._escrow = self._security = 0
        self.teller.reset(Step.INITIALISING)
        # A host that is polling while it starts would acknowledge a type that it cannot look up.
        self.teller.takes_credit = False
        return ACK

    def _enable(self, masks: bytes) -> bytes:
        if self.teller.head.step is Step.POWER_UP:
            return ILLEGAL
        self._escrow = int.from_bytes(masks[3:], "big")
        self._set_accept(int.from_bytes(masks[:3], "big"))
        self.teller.takes_credit = True
        return ACK

    def _set_accept(self, mask: int) -> None:
        self._accept = mask & ((1 << len(self._table.values)) - 1)
        self.teller.want(self._table.chosen_by(mask))

    def _set_security(self, mask: bytes) -> bytes:
        """Kept only to be read back: every note gets every check."""
        self._security = int.from_bytes(mask, "big")
        return ACK

    def _identify(self, _: bytes) -> bytes:
        number = self.settings.serial_number
        return (MODEL + b"-" + FIRMWARE).ljust(15) + b"%012d" % number + number.to_bytes(7, "big")
