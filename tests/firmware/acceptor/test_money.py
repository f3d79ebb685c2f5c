"""The money rules, under power cuts and any mixture of events."""

import pytest

from notegate.acceptor.terms import Outcome
from notegate.simulator.mishap import Mishap
from tests.firmware.acceptor.model import live
from tests.firmware.acceptor.scenarios import SCENARIOS, cut_at_every_step
from tests.firmware.acceptor.trial import Tally


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_power_cut_at_every_step(name):
    tally = cut_at_every_step(SCENARIOS[name])
    assert tally.cuts > 30 or name == Mishap.INLET_BLIND  # That machine never starts to move.


def test_days_of_notes_faults_cuts_and_commands():
    tally = Tally()
    # What a seed draws differs between versions of Hypothesis, and some draw few cuts.
    for seed in range(8):
        live(60, seed, tally)
        if min(tally.cuts, tally.mishaps, tally.outcomes[Outcome.CREDITED]) > 10:
            return
    pytest.fail(f"too little happened to show anything: {tally}")


def test_no_note_is_uncertain_on_a_day_without_faults():
    tally = Tally()
    live(20, 0, tally, faults=False)
    assert tally.outcomes[Outcome.CREDITED] > 20
    assert tally.outcomes[Outcome.UNCERTAIN] == 0
