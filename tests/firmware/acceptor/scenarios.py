"""One note's passage with each mishap, and a power cut at each step of it."""

import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path

from notegate.acceptor.commands import Return, Stack
from notegate.acceptor.terms import Outcome
from notegate.simulator.mishap import Mishap
from notegate.simulator.paper import Place
from tests.firmware.acceptor.trial import Tally, Trial


@dataclass(frozen=True)
class Scenario:
    mishap: Mishap | None = None
    value: int | None = 0
    """An index into the pack's values, or None for something that is refused."""
    turned: bool = False
    decision: type | None = Stack

    def play(self, trial, cut_in=None):
        """Play it until the note is settled or a fault has shown for a while."""
        trial.decision = self.decision
        trial.run_until(lambda: trial.ready)
        trial.cut_in = cut_in
        if self.mishap:
            trial.cause(self.mishap)
        if not trial.rig.world.papers:
            values = trial.port.denominations
            trial.insert(None if self.value is None else values[self.value], self.turned)
        trial.wait_for(lambda: trial.ready or trial.status.faults, 35)
        trial.run(1.5 if trial.status.faults else 0.5)
        trial.mishaps.mend()
        trial.wait_for(lambda: trial.ready, 6)


PLAIN = {
    "credited": Scenario(),
    "longest": Scenario(value=5),
    "window_leading": Scenario(value=1, turned=True),
    "window_trailing": Scenario(value=1),
    "refused": Scenario(value=None),
    "host_returns": Scenario(decision=Return),
    "host_undecided": Scenario(decision=None),
}
SCENARIOS = PLAIN | {str(mishap): Scenario(mishap, value=3) for mishap in Mishap}


def cut_at_every_step(scenario, stride=1, first=0):
    """Play the scenario again and again, cutting the power a step later each time."""
    tally = Tally()
    for step in itertools.count(first, stride):
        with tempfile.TemporaryDirectory() as folder, Trial(Path(folder), tally=tally) as trial:
            trial.outage_s = (0.1, 2.0)[step // stride % 2]
            try:
                scenario.play(trial, step)
                if trial.cut_in is not None:
                    return tally
                trial.recover()
                notes = trial.audit()
                if scenario.mishap is None:
                    _check_doubt(trial, notes)
            except AssertionError as error:
                error.add_note(f"the power was cut at step {step} of {scenario}")
                raise
    raise AssertionError


def _check_doubt(trial, notes):
    """After one cut, only a note that had already left the exit beam cannot be settled."""
    if any(note.outcome is Outcome.UNCERTAIN for note in notes):
        assert trial.places_at_cut == [Place.CASHBOX]
