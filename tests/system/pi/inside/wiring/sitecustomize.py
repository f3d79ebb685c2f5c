"""Python loads this into the service, to wire the simulated machine to the stand-in board.

SIGUSR1 inserts a note. SIGUSR2 does too, and makes the control loop hang as the motor starts.
"""

import signal
import sys
import threading
from types import SimpleNamespace


def wire():
    import evdev
    import lgpio
    import picamera2

    from notegate.config import DEFAULT_PATH, load_config
    from notegate.simulator.xts import XTS_SIZES, xts_note
    from tests.firmware.hardware.wired import Wires

    config = load_config(DEFAULT_PATH)
    wires = Wires(SimpleNamespace(evdev=evdev, lgpio=lgpio, picamera2=picamera2), config)
    write = lgpio.gpio_write

    def write_and_hang(handle, gpio, level):
        result = write(handle, gpio, level)
        if level and gpio == config.pins.feed_forward.gpio:
            threading.Event().wait()
        return result

    def insert(number, frame):
        if number == signal.SIGUSR2:
            lgpio.gpio_write = write_and_hang
        threading.Thread(target=wires.machine.insert, args=[xts_note(min(XTS_SIZES))]).start()

    signal.signal(signal.SIGUSR1, insert)
    signal.signal(signal.SIGUSR2, insert)


if "run" in sys.orig_argv:
    wire()
