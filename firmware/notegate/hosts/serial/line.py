"""The wire: a serial port, or a pseudo-terminal that stands in for one."""

import contextlib
import logging
import os
import select
import termios
import time
import tty
from pathlib import Path
from typing import Protocol

import serial

from notegate.errors import NotegateError

log = logging.getLogger(__name__)

READ_SIZE = 512
REOPEN_S = 1.0


class Line(Protocol):
    def read(self, timeout: float) -> bytes:
        """What has arrived, as soon as anything has; nothing after `timeout`."""

    def write(self, data: bytes) -> None:
        """Send, or drop what the line cannot take: the host will ask again."""

    def close(self) -> None: ...


def _read(descriptor: int, timeout: float) -> bytes | None:
    """None on a timeout, and nothing at the end of the file."""
    if select.select([descriptor], [], [], timeout)[0]:
        with contextlib.suppress(BlockingIOError):
            return os.read(descriptor, READ_SIZE)
    return None


class SerialLine:
    """A port that is opened again if its adapter is unplugged."""

    def __init__(self, path: str, baud: int, parity: str, stop_bits: int) -> None:
        self._port = serial.Serial(
            None, baud, parity=parity, stopbits=stop_bits, write_timeout=0.5, exclusive=True
        )
        self._port.port = path
        self._reopen_at = 0.0
        try:
            self._port.open()
        except (OSError, termios.error) as error:
            number = error.args[0]
            cause = os.strerror(number) if isinstance(number, int) else "it is not a serial port"
            raise NotegateError(f"{path}: cannot open it ({cause}); check serial.port") from None

    def read(self, timeout: float) -> bytes:
        try:
            if self._port.is_open:
                data = _read(self._port.fileno(), timeout)
                if data == b"":
                    raise OSError("disconnected")
                return data or b""
            time.sleep(timeout)
            if time.monotonic() >= self._reopen_at:
                self._port.open()
                log.warning("%s is back", self._port.port)
        except (OSError, termios.error) as error:
            self._lose(error)
        return b""

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            self._lose(error)

    def close(self) -> None:
        self._port.close()

    def _lose(self, error: Exception) -> None:
        if self._port.is_open:
            log.error("%s: %s; trying to open it again", self._port.port, error)
        self._port.close()
        self._reopen_at = time.monotonic() + REOPEN_S


class PseudoTerminal:
    """A host opens `link` as it would a serial port, as often as it likes."""

    def __init__(self, link: Path) -> None:
        self._link = link
        # The host's end stays open here too, or ours would fail whenever no host had it open.
        self._ours, self._hosts = os.openpty()
        self._name = os.ttyname(self._hosts)
        tty.setraw(self._hosts)
        os.set_blocking(self._ours, False)
        try:
            if link.is_symlink() and link.readlink().parent == Path(self._name).parent:
                link.unlink()  # Left by a simulator that was killed.
            link.symlink_to(self._name)
        except OSError as error:
            self.close()
            raise NotegateError(f"{link}: cannot make the link ({error.strerror})") from None

    def read(self, timeout: float) -> bytes:
        self._allow_parity()
        return _read(self._ours, timeout) or b""

    def write(self, data: bytes) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._ours, data)

    def close(self) -> None:
        if self._link.is_symlink() and str(self._link.readlink()) == self._name:
            self._link.unlink()
        os.close(self._ours)
        os.close(self._hosts)

    def _allow_parity(self) -> None:
        """Undo a harmless setting that every host makes, so that the next has something to change.

        A pseudo-terminal drops parity, and glibc refuses settings of which nothing took effect.
        """
        settings = termios.tcgetattr(self._hosts)
        if settings[tty.CFLAG] & termios.CLOCAL:
            settings[tty.CFLAG] &= ~termios.CLOCAL
            termios.tcsetattr(self._hosts, termios.TCSANOW, settings)
