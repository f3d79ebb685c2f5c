"""Telling systemd that the service is ready, and that its control loop still turns."""

import contextlib
import os
import socket

from notegate.rig import Clock

STOP_USEC = 30_000_000


class Notifier:
    """sd_notify(3). Outside systemd there is no socket, and nothing is sent."""

    def __init__(self, clock: Clock, status: str) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._clock = clock
        self._interval = int(os.environ.get("WATCHDOG_USEC", 4_000_000)) / 4e6
        self._due = clock.now()
        self._message = f"READY=1\nSTATUS={' '.join(status.split())}\nWATCHDOG=1"

    def turn(self) -> None:
        """Call this from the control loop only: a timer's thread would hide a hang."""
        if not self._address or self._clock.now() < self._due:
            return
        kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
        # While systemd's queue is full, try again at the next turn rather than hold up a note.
        with socket.socket(socket.AF_UNIX, kind) as link, contextlib.suppress(BlockingIOError):
            link.sendto(self._message.encode(errors="replace"), self._address)
            self._message = "WATCHDOG=1"
            self._due = self._clock.now() + self._interval

    def stopping(self) -> None:
        """`turn` for a loop that is finishing: a pulse train may outlast the stop timeout."""
        self._message = f"WATCHDOG=1\nEXTEND_TIMEOUT_USEC={STOP_USEC}"
        self.turn()
