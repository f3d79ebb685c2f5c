"""What a protocol is to the line: bytes and time in, bytes out."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar, Literal

from notegate.acceptor.port import Control
from notegate.config.serial import Serial
from notegate.hosts.serial.story import Step
from notegate.hosts.serial.teller import Teller

MODEL = b"NOTEGATE"
FIRMWARE = b"0100"
"""Hosts show this as version 1.00. It is the version of these interfaces."""


class Device(ABC):
    """The device's end of one protocol."""

    PARITY: ClassVar[Literal["N", "E"]] = "N"
    STOP_BITS: ClassVar[int] = 1
    HOST_TIMEOUT_S: ClassVar[float] = 5.0
    UNTOLD: ClassVar[Collection[Step]]
    """The steps for which the protocol has no word."""

    def __init__(self, control: Control, settings: Serial) -> None:
        self.settings = settings
        self.teller = Teller(control, settings.host_timeout_s or self.HOST_TIMEOUT_S, self.UNTOLD)

    def receive(self, data: bytes, now: float) -> list[bytes]:
        """The frames to send, given what has arrived, if anything. Follow it with `teller.tend`."""
        if self.teller.falls_silent(now):
            self._on_silence()
        return self._answer(data, now)

    @abstractmethod
    def _answer(self, data: bytes, now: float) -> list[bytes]: ...

    @abstractmethod
    def _on_silence(self) -> None:
        """Go back to disabled, in the terms in which the host enables the device."""
