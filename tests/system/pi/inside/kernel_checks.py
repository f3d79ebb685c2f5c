"""Runs in a virtual machine: the drivers on real rpi-lgpio, lgpio, evdev and an arm64 kernel.

QEMU's board has eight lines, so the outputs share three. Its power button pulses line 3 for
100 ms. The encoder is a uinput device, since Debian does not build the rotary-encoder driver.
"""

import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import evdev

from notegate.config.hardware import Pin
from notegate.hardware import encoder
from notegate.hardware.gpio import HardwareBusy, Lines
from notegate.rig import Input, Output

PINS = dict.fromkeys(Output, Pin(0, "high"))
PINS |= {Output.FEED_FORWARD: Pin(1, "high"), Output.UV_LAMP: Pin(2, "low")}
PINS |= {part: Pin(line, "high") for line, part in enumerate(Input, 3)}


def levels():
    """The outputs as the kernel itself lists them."""
    listing = Path("/sys/kernel/debug/gpio").read_text().splitlines()
    return [line.split(") out ")[1][:2] for line in listing if ") out " in line]


def outputs_reach_the_kernel_with_their_polarity():
    with closing(Lines(PINS)) as lines:
        lines.claim_outputs()
        assert levels() == ["lo", "lo", "hi"], levels()
        lines.set(Output.FEED_FORWARD, True)
        lines.set(Output.UV_LAMP, True)
        assert levels() == ["lo", "hi", "lo"], levels()
    assert levels() == []


def edges_carry_the_kernel_s_time_however_late_they_are_read():
    woken = []

    def wake_slowly():  # This holds up lgpio's thread until long after the pulse has ended.
        woken.append(time.monotonic())
        time.sleep(0.5)

    with closing(Lines(PINS)) as lines:
        lines.claim_inputs(wake_slowly)
        asked = time.monotonic()
        print("PRESS", flush=True)
        while len(woken) < 2:
            time.sleep(0.5)
        active, changes = lines.sense()
    assert [change[:2] for change in changes] == [(Input.INLET, True), (Input.INLET, False)]
    (_, _, rose), (_, _, fell) = changes
    assert asked < rose < fell < woken[0] + 0.5 <= woken[1] and not active
    delays = [woken[0] - rose, woken[1] - fell]
    print(f"a pulse of {fell - rose:.4f} s, reported after", *(f"{late:.4f}" for late in delays))


def a_held_pin_is_named_and_goes_off_once_its_holder_is_killed():
    holder = subprocess.Popen([sys.executable, __file__, "hold"], stdout=subprocess.PIPE)
    holder.stdout.readline()
    assert levels()[1] == "hi"
    with closing(Lines(PINS)) as lines:
        try:
            lines.claim_outputs()
        except HardwareBusy as error:
            print(error)
        else:
            raise AssertionError("two processes hold one line")
        holder.kill()
        holder.wait()
        lines.claim_outputs()
        assert levels() == ["lo", "lo", "hi"], levels()


def the_encoder_loses_no_count_when_the_kernel_drops_events():
    axis = evdev.AbsInfo(encoder.STEPS - 50, 0, encoder.STEPS, 0, 1, 0)
    wheel = evdev.UInput({evdev.ecodes.EV_ABS: [(evdev.ecodes.ABS_X, axis)]})
    encoder.DEVICE.symlink_to(wheel.device.path)

    def turn(counts):
        for count in counts:
            wheel.write(evdev.ecodes.EV_ABS, 0, (axis.value + count) % encoder.STEPS)
            wheel.syn()
        return time.monotonic()

    with closing(encoder.Encoder()) as reader:
        start = time.monotonic()
        reader.counts_at([])
        with reader._lock:  # Nothing reads meanwhile, so the kernel's buffer overflows.
            there = turn(range(1, 3001))
        reader.counts_at([])
        back = turn(range(2999, 2979, -1))
        found = reader.counts_at([start, there, back])
    assert found == [0, 3000, 2980], found


if sys.argv[1:] == ["hold"]:
    held = Lines(PINS)
    held.claim_outputs()
    held.set(Output.FEED_FORWARD, True)
    print(flush=True)
    signal.pause()

for check in (
    outputs_reach_the_kernel_with_their_polarity,
    edges_carry_the_kernel_s_time_however_late_they_are_read,
    a_held_pin_is_named_and_goes_off_once_its_holder_is_killed,
    the_encoder_loses_no_count_when_the_kernel_drops_events,
):
    check()
    print("passed:", check.__name__, flush=True)
print("ALL PASSED")
