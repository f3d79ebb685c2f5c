"""The feed's encoder, counted by the kernel's rotary-encoder driver and read through evdev.

The axis is absolute and rolls over. evdev keeps only some 60 events for a late reader, and with
a relative axis each one dropped would be a count lost; here it costs only a moment's detail.
"""

import bisect
import fcntl
import select
import struct
import threading
import time
from collections import deque
from pathlib import Path

from notegate.rig import RigError

DEVICE = Path("/dev/input/notegate-encoder")  # Named by systemd/70-notegate.rules.
STEPS = 65536  # Where the boot settings make the axis roll over: about 2 m of travel.

EV_ABS, ABS_X = 3, 0
EVIOCSCLOCKID = 0x400445A0  # From linux/input.h; python-evdev does not wrap it.
BATCH_SECONDS = 0.004
HISTORY = 16384


class Travel:
    """Recent counts by time, from the axis's readings."""

    def __init__(self, position: int, at: float) -> None:
        self._position = position
        self._history = deque([(at, 0)], maxlen=HISTORY)
        self.unchanged_at = at
        """When the last reading was last known to stand. Events were dropped only after that."""

    def add(self, position: int, at: float) -> None:
        if self._history[-1][0] < self.unchanged_at < at:
            self._history.append((self.unchanged_at, self._history[-1][1]))
        step = (position - self._position + STEPS // 2) % STEPS - STEPS // 2
        self._position = position
        self._history.append((at, self._history[-1][1] + step))

    def counts_at(self, at: float) -> int:
        """The count at that time. Across dropped events, the speed is taken to be even."""
        index = bisect.bisect_right(self._history, at, key=lambda reading: reading[0])
        if index in (0, len(self._history)):
            return self._history[max(index - 1, 0)][1]
        (start, before), (end, after) = self._history[index - 1], self._history[index]
        return before + int((after - before) * (at - start) / (end - start))


class Encoder:
    """A thread keeps reading, so that a slow disk sync in the loop drops no events."""

    def __init__(self) -> None:
        try:
            import evdev

            self._device = evdev.InputDevice(str(DEVICE))
        except (ImportError, OSError) as error:
            raise RigError(f"encoder: {error}: run systemd/install.sh, then reboot") from None
        axis = dict(self._device.capabilities().get(EV_ABS, [])).get(ABS_X)
        if axis is None or axis.max != STEPS:
            self._device.close()
            raise RigError(
                f"encoder: {DEVICE} is not an absolute axis of {STEPS} steps: remove other "
                "rotary-encoder lines from config.txt, run systemd/install.sh, then reboot"
            )
        fcntl.ioctl(self._device.fd, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
        opened = time.monotonic()
        self._travel = Travel(self._device.absinfo(ABS_X).value, opened)
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="encoder", daemon=True)
        self._thread.start()

    def counts_at(self, times: list[float]) -> list[int]:
        """The count at each of these past times."""
        with self._lock:
            self._drain()
            return [self._travel.counts_at(at) for at in times]

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._device.close()

    def _follow(self) -> None:
        while not self._closing.wait(BATCH_SECONDS):
            select.select([self._device.fd], [], [], 0.2)
            try:
                self.counts_at([])
            except RigError:
                return  # The loop's own next reading meets the same error, and reports it.

    def _drain(self) -> None:
        try:
            while True:
                asked = time.monotonic()
                for event in self._device.read():
                    if (event.type, event.code) == (EV_ABS, ABS_X):
                        self._travel.add(event.value, event.timestamp())
        except BlockingIOError:
            self._travel.unchanged_at = asked
        except OSError as error:
            raise RigError(f"encoder: {error.strerror}") from None
