"""A bad cable between a host's pseudo-terminal and the simulated device's."""

import os
import random
import select
import termios
import threading
import time
import tty
from collections import Counter


class Wire:
    """Drops one reply in `one_in` and flips a bit in as many. It outlives both its ends."""

    def __init__(self, device_link, one_in, seed):
        self.faults = Counter()
        self.cut = False
        self._link, self._one_in, self._random = device_link, one_in, random.Random(seed)
        self._host, self._hosts_end = os.openpty()
        self._device = None
        self._stop = threading.Event()
        self._log = device_link.with_name("wire.log").open("w", buffering=1)
        self.host_port = os.ttyname(self._hosts_end)
        tty.setraw(self._hosts_end)
        self._fresh = termios.tcgetattr(self._hosts_end)
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def replug_host(self):
        """Leave nothing of the last host's settings and unread bytes."""
        termios.tcsetattr(self._hosts_end, termios.TCSAFLUSH, self._fresh)

    def unplug_device(self):
        """Once the device is gone: the name in its old link may be given to another terminal."""
        self._link.unlink(missing_ok=True)

    def close(self):
        self._stop.set()
        self._thread.join()
        self._log.close()
        for descriptor in (self._host, self._hosts_end, self._device):
            if descriptor is not None:
                os.close(descriptor)

    def _run(self):
        while not self._stop.is_set():
            if self._device is None and not self.cut and self._link.exists():
                self._device = os.open(self._link, os.O_RDWR | os.O_NOCTTY)
            ends = [end for end in (self._host, self._device) if end is not None]
            try:
                for end in select.select(ends, [], [], 0.05)[0]:
                    self._carry(end, os.read(end, 512))
            except OSError:
                os.close(self._device)
                self._device = None

    def _carry(self, source, data):
        if not data:
            raise OSError("the device has gone")
        if self.cut or self._device is None:
            return
        print("H>" if source == self._host else "D>", data.hex(" "), file=self._log)
        if source == self._host:
            os.write(self._device, data)
            return
        time.sleep(len(data) / 960)  # as at 9600 baud
        luck = self._random.randrange(self._one_in)
        if luck == 0:
            print("   dropped", file=self._log)
            self.faults["dropped"] += 1
            return
        if luck == 1:
            data = bytearray(data)
            data[self._random.randrange(len(data))] ^= 1 << self._random.randrange(8)
            print("as", data.hex(" "), file=self._log)
        os.write(self._host, data)
        self.faults["corrupted"] += luck == 1
