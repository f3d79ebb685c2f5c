"""Attaching the hosts that a config names, in the same way for `run` and `simulate`."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from notegate.acceptor.port import Port
from notegate.acceptor.standalone import Standalone
from notegate.config import Config
from notegate.hosts.serial.link import serial_host
from notegate.hosts.serial.pulse import PulseHost
from notegate.rig import Clock

Turn = Callable[[], object]


def attach_host(
    stack: ExitStack, config: Config, port: Port, clock: Clock, pty: Path | None = None
) -> Turn:
    """Give control to the config's host. Call the result between the loop's turns.

    The web server comes after this, and takes control itself if the host is ``http``.
    """
    if config.host == "http" or not port.denominations:
        return lambda: None
    if config.host == "standalone":
        return Standalone(port, clock).turn
    if config.host == "pulse":
        return PulseHost(port, config.pulse, clock).turn
    return stack.enter_context(serial_host(config.host, port, config.serial, pty))
