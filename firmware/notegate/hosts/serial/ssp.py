"""SSP and eSSP, as a validator speaks them."""

import logging
from collections.abc import Callable, Sequence

from notegate.acceptor.port import Control
from notegate.acceptor.terms import Delivery, Fault, Outcome
from notegate.config.serial import Serial
from notegate.hosts.serial.codes import FAULTS, reason_codes
from notegate.hosts.serial.device import FIRMWARE, MODEL, Device
from notegate.hosts.serial.essp import ENCRYPTED, Cipher, KeyExchange
from notegate.hosts.serial.framing import SSP_START, SspDecoder, SspFrame
from notegate.hosts.serial.story import Report, Step
from notegate.hosts.serial.tables import SspTable
from notegate.money import Denomination

log = logging.getLogger(__name__)

OK, UNKNOWN_COMMAND, WRONG_COUNT, OUT_OF_RANGE = b"\xf0", b"\xf2", b"\xf3", b"\xf4"
NOT_NOW, FAILED, NO_KEY = b"\xf5", b"\xf8", b"\xfa"
RESET, SYNC = b"\x01", b"\x11"
STACKED, DISABLED, ALL_INHIBITED = b"\xeb", b"\xe8", b"\xb5"
VERSIONS = range(4, 9)
LONG_VALUES_VERSION = 6
PADDING_TRIES = 12

_NEED_ENCRYPTION = (0x56, 0x57)
_EVENTS = {
    Step.POWER_UP: b"\xf1",
    Step.CASHBOX_BACK: b"\xe4",
    Step.READING: b"\xef\x00",
    Step.STACKING: b"\xcc",
    Step.STACKED: STACKED,
    Step.REJECTING: b"\xed",
    Step.RETURNING: b"\xed",
    Step.REJECTED: b"\xec",
    Step.RETURNED: b"\xec",
}


class Ssp(Device):
    STOP_BITS = 2
    HOST_TIMEOUT_S = 10.0
    UNTOLD = ()

    def __init__(self, control: Control, values: Sequence[Denomination], settings: Serial) -> None:
        super().__init__(control, settings)
        self.decoder = SspDecoder()
        self._table = SspTable(values)
        self._flag: bool | None = None
        """The sequence flag that marks a retransmission."""
        self._request: SspFrame | None = None
        self._reply = b""
        self._reply_cipher: Cipher | None = None
        self._shown: Report | None = None
        self._needs_event_ack = False
        self._power_up()
        self._commands: dict[int, tuple[int, Callable[[bytes], bytes]]] = {
            0x01: (0, self._reset),
            0x02: (2, self._set_inhibits),
            0x03: (0, lambda _: OK),  # The bezel light is the status light, which the loop drives.
            0x04: (0, lambda _: OK),
            0x05: (0, self._setup),
            0x06: (1, self._set_version),
            0x07: (0, lambda _: self._poll(with_ack=False)),
            0x08: (
                0,
                lambda _: OK if self.teller.in_escrow and self.teller.give_back() else NOT_NOW,
            ),
            0x09: (0, lambda _: self._enable(False)),
            0x0A: (0, lambda _: self._enable(True)),
            0x0C: (0, lambda _: OK + settings.serial_number.to_bytes(4, "big")),
            0x0D: (0, lambda _: OK + self._unit() + bytes([self._version])),
            0x0E: (0, self._channel_values),
            0x0F: (0, self._channel_security),
            0x11: (0, lambda _: OK),
            0x17: (0, self._last_reason),
            0x18: (0, lambda _: OK if self.teller.hold() else NOT_NOW),
            0x19: (0, lambda _: OK),
            0x20: (0, lambda _: OK + MODEL + FIRMWARE + b"0000"),
            0x21: (0, lambda _: OK + self._table.currency + b"0" + FIRMWARE),
            0x4A: (8, lambda n: OK if self._keys.set_generator(_number(n)) else OUT_OF_RANGE),
            0x4B: (8, lambda n: OK if self._keys.set_modulus(_number(n)) else OUT_OF_RANGE),
            0x4C: (8, self._exchange_keys),
            0x56: (0, lambda _: self._poll(with_ack=True)),
            0x57: (0, self._event_ack),
            0x58: (0, self._counters),
        }

    def _power_up(self) -> None:
        self._keys = KeyExchange(int(self.settings.ssp_key, 16))
        self._enabled, self._mask = False, 0
        self._version, self._version_agreed, self._table_read = LONG_VALUES_VERSION, False, False

    # The link: sequence flags and encryption.

    def _answer(self, data: bytes, now: float) -> list[bytes]:
        frames = (f for f in self.decoder.feed(data) if f.address == self.settings.ssp_address)
        return [reply for frame in frames if (reply := self._take(frame, now))]

    def _take(self, frame: SspFrame, now: float) -> bytes | None:
        encrypted = frame.data.startswith(ENCRYPTED)
        cipher = self._keys.cipher if encrypted else None
        if encrypted and cipher is None:
            self._flag = None
            return SspFrame(frame.address, frame.flag, NO_KEY).encode()
        command = cipher.open(frame.data) if cipher else frame.data
        if command != SYNC and (frame.flag == self._flag or (cipher and frame == self._request)):
            self.teller.heard(now)
            return self._reply
        if not command:
            return None
        self.teller.heard(now)
        if command in (SYNC, RESET):  # A host that starts again may have missed the last reply.
            self._forget_host()
        elif not self._needs_event_ack:
            self._acknowledge()
        if cipher:
            cipher.count()
        self._flag = None if command == SYNC else frame.flag
        self._request, self._reply_cipher = frame, cipher
        self._store(frame, self._execute(command, encrypted))
        return self._reply

    def _store(self, request: SspFrame, payload: bytes) -> None:
        # After noise, one driver can misread a stuffed frame however often it is repeated. Other
        # random padding nearly always gives a frame that needs no stuffing.
        for _ in range(PADDING_TRIES if self._reply_cipher else 1):
            data = self._reply_cipher.seal(payload) if self._reply_cipher else payload
            self._reply = SspFrame(request.address, request.flag, data).encode()
            if self._reply.count(SSP_START) == 1:
                break

    def _execute(self, command: bytes, encrypted: bool) -> bytes:
        code, arguments = command[0], command[1:]
        if code not in self._commands:
            return UNKNOWN_COMMAND
        if code in _NEED_ENCRYPTION and not encrypted:
            return NO_KEY
        count, handler = self._commands[code]
        return handler(arguments) if len(arguments) == count else WRONG_COUNT

    def _acknowledge(self) -> None:
        # Host libraries do not count a note cleared into the cashbox, though their users may.
        cleared = self._shown is not None and self._shown.recovered
        self.teller.seen(Delivery.UNKNOWN if cleared else Delivery.DELIVERED)
        self._shown, self._needs_event_ack = None, False

    def _forget_host(self) -> None:
        """A poll is consent only from a host that has seen the note in escrow."""
        self.teller.lose_host()
        if self.teller.in_escrow:
            self.teller.story.offered = False
        self._shown, self._needs_event_ack = None, False

    def _on_silence(self) -> None:
        if self._request and self._shown and self._shown.step is Step.CREDIT:
            self._store(self._request, OK + DISABLED)  # Flagged: no retransmission may carry it.
        self._enabled = False
        self._forget_host()

    # Polls.

    def _poll(self, *, with_ack: bool) -> bytes:
        if self._needs_event_ack and not with_ack:
            self._forget_host()  # To this poll, a repeated credit would be a new one.
        self.teller.stack()
        self._shown = report = self.teller.show()
        queued = bool(self.teller.story.queue) and report is self.teller.head
        self._needs_event_ack = (with_ack and queued) and (
            report.step in (Step.CREDIT, Step.CLEARED) or report.reason == Fault.FRAUD
        )
        # The step comes first: one host re-reads every later place in a reply for ever.
        events = [self._event(report), *(FAULTS[f].ssp for f in self.teller.story.status.faults)]
        if self._enabled and not self._table.chosen_by(self._mask):
            events.append(ALL_INHIBITED)
        elif self.teller.resting().step is not Step.IDLE:
            events.append(DISABLED)
        return OK + b"".join(dict.fromkeys(events))

    def _event(self, report: Report) -> bytes:
        channel = self._table.slots.get(report.denomination, -1) + 1
        match report.step:
            case Step.ESCROW | Step.HOLDING:
                return bytes([0xEF, channel])
            case Step.CREDIT:
                return bytes([0xE2, channel] if report.recovered else [0xEE, channel, 0xCC])
            case Step.CLEARED:
                return bytes([0xE1, channel])
            case Step.FAULT:
                return FAULTS[report.reason].ssp
            case step:
                return _EVENTS.get(step, b"")

    def _event_ack(self, _: bytes) -> bytes:
        if not self._needs_event_ack:
            return NOT_NOW
        self._acknowledge()
        return OK

    def _last_reason(self, _: bytes) -> bytes:
        reason = self.teller.story.last_reason
        return OK + (reason_codes(reason).ssp if reason else b"\0")

    # Settings.

    def _reset(self, _: bytes) -> bytes:
        self.teller.reset(Step.POWER_UP)
        self._power_up()
        self._flag = self._request = None
        return OK

    def _enable(self, enabled: bool) -> bytes:
        self._enabled = enabled
        return self._apply()

    def _set_inhibits(self, mask: bytes) -> bytes:
        self._mask = _number(mask)
        return self._apply()

    def _set_version(self, version: bytes) -> bytes:
        too_old = version[0] < LONG_VALUES_VERSION and not self._table.has_short_values
        if version[0] not in VERSIONS or too_old:
            return FAILED
        self._version, self._version_agreed = version[0], True
        return self._apply()

    def _apply(self) -> bytes:
        misread = self._table_read and not (self._version_agreed or self._table.has_short_values)
        if self._enabled and misread:
            log.warning("these values need SSP version 6, and the host has not asked for it")
        self.teller.want(self._table.chosen_by(self._mask if self._enabled and not misread else 0))
        return OK

    def _exchange_keys(self, hosts_number: bytes) -> bytes:
        ours = self._keys.exchange(_number(hosts_number))
        return FAILED if ours is None else OK + ours.to_bytes(8, "little")

    # Questions.

    def _unit(self) -> bytes:
        return b"\0" + FIRMWARE + self._table.currency + self._table.multiplier

    def _values(self) -> tuple[bytes, bytes]:
        """The table's two forms, as far as the host's version has them."""
        self._table_read = True
        self._apply()
        short = bytes([len(self._table.values)]) + self._table.short_values
        return short, self._table.long_values if self._version >= LONG_VALUES_VERSION else b""

    def _setup(self, _: bytes) -> bytes:
        short, long = self._values()
        security, minor_units = b"\x02" * len(self._table.values), (100).to_bytes(3, "big")
        return OK + self._unit() + short + security + minor_units + bytes([self._version]) + long

    def _channel_values(self, _: bytes) -> bytes:
        return OK + b"".join(self._values())

    def _channel_security(self, _: bytes) -> bytes:
        levels = [2 if self._mask >> slot & 1 else 4 for slot in self._table.values]
        return OK + bytes([len(levels), *levels])

    def _counters(self, _: bytes) -> bytes:
        outcomes = self.teller.story.outcomes
        counts = (outcomes[Outcome.CREDITED], 0, 0, 0, outcomes[Outcome.RETURNED])
        return OK + bytes([len(counts)]) + b"".join(n.to_bytes(4, "little") for n in counts)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")
