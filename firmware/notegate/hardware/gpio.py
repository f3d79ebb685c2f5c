"""Outputs and beams, through the RPi.GPIO API as rpi-lgpio supplies it."""

import contextlib
import functools
import logging
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from notegate.config.hardware import Pins
from notegate.rig import Input, Output, RigError

log = logging.getLogger(__name__)

MAX_EDGES = 4096  # Kept between readings, however fast a broken sensor chatters.
EDGE_DELAY = 0.25  # Seconds after which a change that lgpio has not reported was lost.

Change = tuple[Input, bool, float]  # The input, whether it is now active, and since when.


class HardwareBusy(RigError):
    """Another process holds a pin. The kernel gives each line to one process only."""


def _import_libraries() -> tuple[Any, Any]:
    if not os.access(Path.cwd(), os.X_OK):  # As after `sudo -u` in a private home: no way back.
        os.chdir("/")
    try:
        # lgpio makes a FIFO in the working directory as it loads, and fails if it cannot.
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            import lgpio
            from RPi import GPIO
    except (ImportError, RuntimeError, OSError) as error:
        raise RigError(
            f"GPIO: {error}; this needs a Raspberry Pi set up by systemd/install.sh "
            "(without one, use notegate simulate)"
        ) from None
    if not hasattr(GPIO, "lgpio"):
        raise RigError(
            "GPIO: the original RPi.GPIO cannot see edges on this kernel: "
            "remove it and install python3-rpi-lgpio"
        )
    return GPIO, lgpio


def monotonic_seconds(stamp_ns: int) -> float:
    """An edge's kernel timestamp on our clock. lgpio does not promise which clock it asks the
    kernel for, but the two lie decades apart and an edge is only milliseconds old."""
    now = time.monotonic_ns()
    age = min(now - stamp_ns, time.time_ns() - stamp_ns, key=abs)
    return (now - age if 0 <= age < 10**9 else now) / 1e9  # Else the wall clock just jumped.


class Lines:
    """The header's lines. Not for two threads, though edges gather in lgpio's own."""

    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._gpio, self._lgpio = _import_libraries()
        self._outputs: list[Output] = []
        self._callbacks: list[Any] = []
        self._edges: deque[Change] = deque(maxlen=MAX_EDGES)
        self._active: dict[Input, bool] = {}
        self._differs_since: dict[Input, float] = {}
        try:
            self._gpio.setwarnings(False)
            self._gpio.setmode(self._gpio.BCM)
        except (RuntimeError, self._lgpio.error) as error:
            raise RigError(f"GPIO: {error}: run this as root or as the user notegate") from None

    def claim_outputs(self) -> None:
        """Drive every output off. One that fails does not keep the others on."""
        failures = []
        for output in Output:
            pin = self._pins[output]
            try:
                with self._naming(output):
                    self._gpio.setup(pin.gpio, self._gpio.OUT, initial=pin.level(False))
                self._outputs.append(output)
            except RigError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def claim_inputs(self, on_edge: Callable[[], None]) -> None:
        for part in Input:
            gpio = self._pins[part].gpio
            with self._naming(part):
                self._gpio.setup(gpio, self._gpio.IN, pull_up_down=self._gpio.PUD_UP)
                self._gpio.add_event_detect(gpio, self._gpio.BOTH)
                # RPi.GPIO's callbacks get neither level nor time, so listen one layer down.
                report = functools.partial(self._report, part, on_edge)
                edges = self._lgpio.BOTH_EDGES
                self._callbacks.append(self._lgpio.callback(self._gpio._chip, gpio, edges, report))
            self._active[part] = self._read(part)

    def set(self, output: Output, on: bool) -> None:
        pin = self._pins[output]
        with self._naming(output):
            self._gpio.output(pin.gpio, pin.level(on))

    def sense(self) -> tuple[frozenset[Input], list[Change]]:
        """The active inputs, and the changes that led there from the last reading."""
        changes = []
        for part, active, at in [self._edges.popleft() for _ in range(len(self._edges))]:
            self._differs_since.pop(part, None)
            if active != self._active[part]:
                self._active[part] = active
                changes.append((part, active, at))
        now = time.monotonic()
        for part in Input:
            active = self._read(part)
            if active == self._active[part]:
                self._differs_since.pop(part, None)
            elif now - self._differs_since.setdefault(part, now) > EDGE_DELAY:
                self._active[part] = active
                changes.append((part, active, self._differs_since.pop(part)))
        changes.sort(key=lambda change: change[2])
        return frozenset(part for part in Input if self._active[part]), changes

    def close(self) -> None:
        """Turn everything off and release the lines, leaving them to their resistors."""
        while self._outputs:
            try:
                self.set(self._outputs.pop(), False)
            except RigError as error:
                log.error("%s", error)
        while self._callbacks:
            self._callbacks.pop().cancel()
        self._gpio.cleanup()

    def _report(
        self, part: Input, on_edge: Callable[[], None], chip: int, gpio: int, level: int, ns: int
    ) -> None:
        self._edges.append((part, self._pins[part].level(bool(level)), monotonic_seconds(ns)))
        on_edge()

    def _read(self, part: Input) -> bool:
        pin = self._pins[part]
        with self._naming(part):
            return pin.level(bool(self._gpio.input(pin.gpio)))

    @contextlib.contextmanager
    def _naming(self, part: Input | Output) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, self._lgpio.error) as error:
            name = f"{part} (GPIO {self._pins[part].gpio})"
            if self._lgpio.error_text(self._lgpio.GPIO_BUSY) in str(error):
                raise HardwareBusy(
                    f"{name} is in use: if the service holds the hardware, stop it with "
                    "sudo systemctl stop notegate; otherwise gpioinfo shows what has the pin"
                ) from None
            raise RigError(f"{name}: {error}") from None
