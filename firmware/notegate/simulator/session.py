"""The real loop and journal, on a simulated rig."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from notegate.acceptor.journal import driving
from notegate.acceptor.loop import Acceptor, Setup
from notegate.acceptor.records import NoteRecord
from notegate.acceptor.sight import Inspecting
from notegate.acceptor.standalone import Standalone
from notegate.config.calibration import Feed
from notegate.money import Denomination
from notegate.simulator.disk import SimulatedJournal
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.offers import Offer
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.script import Script


@contextmanager
def simulated_journal(
    rig: SimulatedRig, mishaps: Mishaps, state: Path
) -> Iterator[SimulatedJournal]:
    with (
        driving(state, simulated=True),
        SimulatedJournal(state, rig.clock, rig.world.machine, mishaps.disk) as journal,
    ):
        yield journal


def feed_through(
    rig: SimulatedRig,
    inspector: Inspecting,
    feed: Feed,
    denominations: Sequence[Denomination],
    offers: Iterable[Offer],
    state: Path,
) -> list[NoteRecord]:
    """Offer each note to a standalone machine, and give the journal's records.

    This ends early if the machine keeps a fault.
    """
    mishaps = Mishaps(rig)
    setup = Setup(rig.world.machine, feed, denominations, inspector)
    with simulated_journal(rig, mishaps, state) as journal:
        acceptor = Acceptor(rig, rig.clock, journal, setup, rig.label)
        host = Standalone(acceptor.port, rig.clock)
        script = Script(rig, mishaps, acceptor.port, offers)

        def keep_going() -> bool:
            host.turn()
            script.turn()
            return not (script.finished or script.stuck)

        acceptor.run(keep_going)
        return list(journal.all_notes())
