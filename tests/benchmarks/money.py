"""The money rules over a long run: ``python -m tests.benchmarks.money [NOTES [FIRST_SEED]]``.

It prints the power cuts at every step, then runs the state machine, seed after seed, until that
many notes have gone through. A broken rule stops it with the steps that led there.
"""

import itertools
import logging
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from notegate.acceptor.terms import Outcome
from notegate.config.machine import Machine
from tests.benchmarks.table import print_table
from tests.firmware.acceptor.model import live
from tests.firmware.acceptor.scenarios import PLAIN, SCENARIOS, cut_at_every_step
from tests.firmware.acceptor.trial import PowerCut, Tally, Trial

HEADER = ["Run", "Cuts", "Mishaps", "Notes", "Uncertain", "Share", "Where those really were"]


def line(name, tallies):
    outcomes = sum((tally.outcomes for tally in tallies), Counter())
    places = sum((tally.uncertain for tally in tallies), Counter())
    notes, uncertain = outcomes.total(), outcomes[Outcome.UNCERTAIN]
    cuts, mishaps = sum(t.cuts for t in tallies), sum(t.mishaps for t in tallies)
    where = ", ".join(f"{count} {place}" for place, count in places.most_common())
    return [name, cuts, mishaps, notes, uncertain, f"{uncertain / notes:.2%}", where]


def cut_at_random_moments(count):
    """Steps crowd where the motor is about to stop, so this gives the fair rate per cut."""
    tally, rng = Tally(), random.Random(0)

    def cut():
        raise PowerCut

    roomy = Machine(cashbox_capacity=2 * count + 1)
    with (
        tempfile.TemporaryDirectory() as folder,
        Trial(Path(folder), tally=tally, machine=roomy) as trial,
    ):
        for _ in range(count):
            value = rng.choice(trial.port.denominations)
            began = trial.offer(value) and trial.clock.now()
            trial.run_until(lambda: trial.ready)
            passage_s = trial.clock.now() - began
            trial.offer(value)
            trial.rig.world.after(rng.uniform(0, passage_s), cut)
            trial.run(passage_s)
            trial.recover()
        trial.audit()
    tally.outcomes[Outcome.CREDITED] -= count  # The notes that only timed the passage.
    return tally


def main(notes=100_000, first_seed=0):
    logging.disable(logging.CRITICAL)
    mixed, calm = Tally(), Tally()
    for seed in itertools.count(first_seed):
        live(200, seed, mixed)
        print(*line(f"to seed {seed}", [mixed]), sep=" | ", file=sys.stderr)
        if mixed.outcomes.total() >= notes:
            break
    live(200, first_seed, calm, faults=False)
    steps = {name: cut_at_every_step(scenario) for name, scenario in SCENARIOS.items()}
    print_table(
        HEADER,
        [
            line("State machine", [mixed]),
            line("State machine, no faults or cuts", [calm]),
            line("A cut at every step, no mishap", [steps.pop(name) for name in PLAIN]),
            line("A cut at every step, each mishap", list(steps.values())),
            line("A cut at a random moment of a good note", [cut_at_random_moments(1000)]),
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
