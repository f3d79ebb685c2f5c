"""Stands in for lgpio and the GPIO chip, beneath the real rpi-lgpio.

If $GPIO_LOG names a file, each level driven is added to it as "pid gpio level".
"""

import os
import time
from pathlib import Path
from types import SimpleNamespace

Path(".lgd-nfy0").touch()  # As lgpio does, so that loading fails in an unwritable folder.

SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
INPUT, OUTPUT, ALERT = 256, 512, 1024
GPIO_BUSY = -79
HANDLE = 1

modes = {}
levels = {}
driven = []
busy = set()
callbacks = []


class error(Exception):
    def __str__(self):
        return repr(self.args[0])


def error_text(code):
    return {GPIO_BUSY: "GPIO busy"}[code]


def gpiochip_open(number):
    return HANDLE


def gpiochip_close(handle):
    modes.clear()


def gpio_get_chip_info(handle):
    return [0, 54, "gpiochip0", "stand-in"]


def gpio_get_mode(handle, gpio):
    return modes.get(gpio, 0)


def _claim(gpio, mode):
    if gpio in busy:
        raise error(error_text(GPIO_BUSY))
    modes[gpio] = mode
    return 0


def gpio_claim_input(handle, gpio, flags):
    return _claim(gpio, INPUT | flags)


def gpio_claim_alert(handle, gpio, edges, flags):
    return _claim(gpio, ALERT | flags | edges << 17)


def gpio_claim_output(handle, gpio, level, flags):
    return _claim(gpio, OUTPUT | flags) or gpio_write(handle, gpio, level)


def gpio_free(handle, gpio):
    modes.pop(gpio, None)


def gpio_read(handle, gpio):
    return levels.get(gpio, 0)


def gpio_write(handle, gpio, level):
    levels[gpio] = int(level)
    driven.append((gpio, int(level)))
    if log := os.environ.get("GPIO_LOG"):
        with Path(log).open("a") as file:
            print(os.getpid(), gpio, int(level), file=file)
    return 0


def callback(handle, gpio, edge=RISING_EDGE, func=None):
    assert handle == HANDLE
    callbacks.append((gpio, func))
    return SimpleNamespace(cancel=lambda: callbacks.remove((gpio, func)))


def change(gpio, level, stamp_ns=None):
    """For tests: a sensor changes a line."""
    levels[gpio] = int(level)
    if modes.get(gpio, 0) & ALERT:
        for func in [func for line, func in callbacks if line == gpio]:
            func(0, gpio, int(level), stamp_ns or time.monotonic_ns())
