"""Stands in for python-evdev and the kernel's rotary encoder, on a pipe."""

import fcntl
import os
import struct
import threading
import time
from types import SimpleNamespace

EVENT = struct.Struct("dHHi")
EVIOCSCLOCKID = 0x400445A0

axis = SimpleNamespace(value=65500, max=65536)
devices, lock = {}, threading.Lock()


class InputDevice:
    def __init__(self, path):
        self.fd, self.writer = os.pipe()
        os.set_blocking(self.fd, False)
        self.clock = time.CLOCK_REALTIME
        devices[self.fd] = self
        fcntl.ioctl = _ioctl

    def capabilities(self):
        return {3: [(0, axis)]}

    def absinfo(self, code):
        return SimpleNamespace(**vars(axis))

    def read(self):
        for at, kind, code, value in EVENT.iter_unpack(os.read(self.fd, 64 * EVENT.size)):
            yield SimpleNamespace(type=kind, code=code, value=value, timestamp=lambda at=at: at)

    def close(self):
        fcntl.ioctl = _real_ioctl
        with lock:
            if devices.get(self.fd) is self:
                del devices[self.fd]
                os.close(self.fd)
                os.close(self.writer)


_real_ioctl = fcntl.ioctl


def _ioctl(fd, request, *rest):
    if fd in devices and request == EVIOCSCLOCKID:
        (devices[fd].clock,) = struct.unpack("i", *rest)
        return 0
    return _real_ioctl(fd, request, *rest)


def turn(counts, at=None):
    """For tests: the wheel turns, and only its last position is reported."""
    axis.value = (axis.value + counts) % axis.max
    with lock:
        for device in devices.values():
            stamp = at or time.clock_gettime(device.clock)
            events = EVENT.pack(stamp, 3, 0, axis.value) + EVENT.pack(stamp, 0, 0, 0)
            os.write(device.writer, events)
