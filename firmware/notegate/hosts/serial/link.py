"""A protocol on a line, in a thread of its own, so that the loop never delays a reply."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from notegate.acceptor.port import Port
from notegate.acceptor.records import Event, Status
from notegate.config.serial import Serial
from notegate.hosts.serial.ccnet import Ccnet
from notegate.hosts.serial.device import Device
from notegate.hosts.serial.id003 import Id003
from notegate.hosts.serial.line import Line, PseudoTerminal, SerialLine
from notegate.hosts.serial.ssp import Ssp

PROTOCOLS: Mapping[str, type[Ssp | Ccnet | Id003]] = {"ssp": Ssp, "ccnet": Ccnet, "id003": Id003}
TICK_S = 0.05
SWITCH_S = 0.0005
"""A reply needs the interpreter lock several times, and by default may wait 5 ms for each."""
SSP_PTY_DELAY_S = 0.001
"""A pseudo-terminal takes no time to send, and one SSP driver is not listening that soon."""


@contextmanager
def serial_host(
    name: str, port: Port, settings: Serial, pty: Path | None = None
) -> Iterator[Callable[[], None]]:
    """Give control to the host on the line, or on a pseudo-terminal at `pty`.

    Enter this before the loop runs. The function it gives raises what stopped the thread, if
    anything has.
    """
    device = PROTOCOLS[name](
        port.take_control(name, acknowledges=True), port.denominations, settings
    )
    with port.read() as journal:
        device.teller.story.outcomes.update(journal.totals().outcomes)
    delay_s = max(settings.reply_delay_ms / 1000, SSP_PTY_DELAY_S if pty and name == "ssp" else 0)
    news: deque[Status | Event] = deque([port.status])
    stop = threading.Event()
    line: Line = (
        PseudoTerminal(pty)
        if pty
        else SerialLine(settings.port, settings.baud, device.PARITY, device.STOP_BITS)
    )
    with ExitStack() as stack:
        stack.enter_context(closing(line))
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_S)
        stack.callback(port.subscribe(news.append))
        thread = stack.enter_context(ThreadPoolExecutor(1, name))
        stack.callback(stop.set)
        serving = thread.submit(_serve, device, line, news, delay_s, stop)
        yield lambda: serving.result() if serving.done() else None


def _serve(
    device: Device, line: Line, news: deque[Status | Event], delay_s: float, stop: threading.Event
) -> None:
    while not stop.is_set():
        data = line.read(TICK_S)
        now = time.monotonic()
        while news:
            device.teller.hear(news.popleft())
        for frame in device.receive(data, now):
            if (early_s := now + delay_s - time.monotonic()) > 0:
                time.sleep(early_s)
            line.write(frame)
        device.teller.tend(now)
