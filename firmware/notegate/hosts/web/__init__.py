"""The HTTP API and the operator's page.

They run in a process of their own, at a lower priority. No client can then hold the interpreter
lock that the control loop needs.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe

from notegate.acceptor.port import Port
from notegate.config.web import Web
from notegate.errors import NotegateError
from notegate.hosts.web.bridge import HTTP, Bridge, Setup
from notegate.hosts.web.playground import Playground
from notegate.hosts.web.tokens import Tokens, load_tokens

log = logging.getLogger(__name__)

RESTART_S = 1.0


@dataclass(frozen=True)
class Site:
    """Where the server is."""

    url: str
    tokens: Tokens

    @property
    def link(self) -> str:
        """Opens the page as the operator. It holds the token, so keep it out of logs."""
        return f"{self.url}/#token={self.tokens.operator}"


@contextmanager
def serve_web(
    port: Port, settings: Web, *, controls: bool, playground: Playground | None = None
) -> Iterator[Site]:
    """Serve for the length of the block. Without `controls`, the API only watches and operates.

    Enter it once the journal exists and any other host has taken control. Connections wait in the
    socket's queue until the process has loaded.
    """
    tokens = load_tokens(port.state)
    control = port.take_control(HTTP) if controls else None
    layout = playground.layout if playground else None
    setup = Setup(settings, tokens, port.state, port.denominations, port.controller, layout)
    stopping, spawning = threading.Event(), threading.Lock()
    process: subprocess.Popen[bytes] | None = None

    def keep_running() -> None:
        nonlocal process
        while True:
            with spawning:
                if stopping.is_set():
                    return
                process, link = _spawn(listener)
            with link:
                Bridge(link, port, control, playground).run(setup)
            status = process.wait()
            if not stopping.wait(RESTART_S):
                log.error("the web process ended with status %d: starting it again", status)

    keeper = threading.Thread(target=keep_running, name="web", daemon=True)
    with _listen(settings) as listener:
        keeper.start()
        try:
            yield Site(_url(listener), tokens)
        finally:
            with spawning:
                stopping.set()
                if process is not None:
                    process.kill()
            keeper.join()


def _spawn(listener: socket.socket) -> tuple[subprocess.Popen[bytes], Connection]:
    """The process ends when the link closes, so it does not outlive even a SIGKILL of ours."""
    ours, theirs = Pipe()
    with theirs:
        handles = (listener.fileno(), theirs.fileno())
        command = [sys.executable, "-P", "-m", f"{__name__}.server", *map(str, handles)]
        # A group of its own keeps Ctrl-C from it.
        return subprocess.Popen(command, pass_fds=handles, process_group=0), ours


def _listen(settings: Web) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.listen else socket.AF_INET
    try:
        return socket.create_server((settings.listen, settings.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise NotegateError(
            f"cannot listen on {settings.listen} port {settings.port}: {cause}: choose another"
        ) from None


def _url(listener: socket.socket) -> str:
    address, number = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{host}]:{number}" if ":" in host else f"http://{host}:{number}"
