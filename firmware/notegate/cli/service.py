"""Running the loop as a service: with its journal and its hosts, until a signal stops it."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from notegate.acceptor.database import JournalError
from notegate.acceptor.journal import Journal, driving
from notegate.acceptor.loop import Acceptor, Setup
from notegate.acceptor.port import Port
from notegate.cli.hosts import Turn, attach_host
from notegate.config import Config
from notegate.hosts.web import serve_web
from notegate.rig import Rig, SystemClock

log = logging.getLogger(__name__)


@contextmanager
def stop_signals(rig: Rig) -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether SIGTERM or SIGINT has come."""
    heard: list[int] = []

    def hear(number: int, _: object) -> None:
        heard.append(number)
        rig.wake()

    before = {number: signal.signal(number, hear) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield lambda: bool(heard)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def checking_journal(port: Port) -> Iterator[None]:
    """Look for damage beside the loop, since reading a large journal would hold up the start."""
    leaving = threading.Event()

    def check() -> None:
        try:
            journal.check()
        except JournalError as error:
            if not leaving.is_set():
                port.report_damage(str(error))

    with port.read() as journal:
        thread = threading.Thread(target=check, name="journal check")
        thread.start()
        try:
            yield
        finally:
            leaving.set()
            while thread.is_alive():
                journal.interrupt()
                thread.join(0.05)


def serve(config: Config, rig: Rig, setup: Setup, each_turn: Turn, stopping: Turn) -> None:
    """Run a real machine. `each_turn` is first called once the journal and the hosts are up."""
    clock, state = SystemClock(), config.state_path
    with ExitStack() as stack:
        stopped = stack.enter_context(stop_signals(rig))
        stack.enter_context(driving(state))
        journal = stack.enter_context(Journal(state, clock, config.machine.picture_cap))
        acceptor = Acceptor(rig, clock, journal, setup)
        stack.enter_context(checking_journal(acceptor.port))
        host_turn = attach_host(stack, config, acceptor.port, clock)
        web = serve_web(acceptor.port, config.web, controls=config.host == "http")
        log.info("the operator's page is at %s", stack.enter_context(web).url)

        def keep_going() -> bool:
            host_turn()
            each_turn()
            return not stopped()

        acceptor.run(keep_going, stopping)
