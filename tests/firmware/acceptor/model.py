"""A Hypothesis state machine that mixes notes, faults, power cuts and commands."""

import itertools
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from notegate.acceptor.commands import Collect, Disable, Enable, Hold, Renew, Return, Stack
from notegate.config.machine import Machine
from notegate.simulator.mishap import Mishap
from notegate.simulator.xts import XTS_SIZES
from tests.firmware.acceptor.trial import Trial

VALUES = tuple(XTS_SIZES)
NOTES = [(value, turned) for turned in (False, True) for value in (*VALUES, None)]
MISHAPS_AT_ONCE = 2

notes = st.sampled_from(NOTES)
moments = st.integers(0, 2500).map(lambda ms: ms / 1000)


class Day(RuleBasedStateMachine):
    """A day in the life of a machine. Its last act is the audit."""

    tally = None
    faults = True

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.trial = Trial(self.folder, tally=self.tally, machine=Machine(cashbox_capacity=25))

    @initialize()
    def switch_on(self):
        self.trial.run(0.2)

    @rule(note=notes, seconds=moments)
    def a_note_is_pushed_in_at_any_time(self, note, seconds):
        if self.trial.rig.world.inlet_free:
            self.trial.insert(*note)
        self.trial.run(seconds)

    @rule(count=st.integers(4, 30), first=st.integers(0, len(NOTES) - 1))
    def customers_queue(self, count, first):
        for note in itertools.islice(itertools.cycle(NOTES), first, first + count):
            if not self.trial.wait_for(lambda: self.trial.ready, 5):
                break
            self.trial.insert(*note)

    @rule(seconds=moments | st.sampled_from([11, 31]))
    def time_passes(self, seconds):
        self.trial.run(seconds)

    @precondition(lambda self: self.faults)
    @rule(mishap=st.sampled_from(Mishap), seconds=moments)
    def something_goes_wrong(self, mishap, seconds):
        self.trial.run(seconds)
        if len(self.trial.mishaps.in_force) < MISHAPS_AT_ONCE:
            self.trial.cause(mishap)

    @precondition(lambda self: self.faults)
    @rule(steps=st.integers(0, 120), outage_s=st.sampled_from([0.05, 1.0, 25.0]))
    def the_power_will_be_cut(self, steps, outage_s):
        self.trial.cut_in, self.trial.outage_s = steps, outage_s

    @rule(opens_path=st.booleans())
    def it_is_mended(self, opens_path):
        self.trial.mishaps.mend()
        if opens_path and self.trial.status.faults:
            self.trial.clear_path()

    @rule()
    def the_operator_sees_to_it(self):
        self.trial.recover()

    @rule()
    def the_cashbox_is_emptied(self):
        self.trial.port.operate(Collect())

    @rule(decision=st.sampled_from([Stack, Stack, Return, None]), enables=st.booleans())
    def the_host_changes_its_ways(self, decision, enables):
        self.trial.decision, self.trial.enables = decision, enables

    @rule(command=st.sampled_from([Stack, Return, Hold]), back=st.integers(-1, 2), wait=moments)
    def the_host_decides(self, command, back, wait):
        self.trial.run(wait)
        self.trial.send(command(self.trial.journal.last_note_id() - back))

    @rule(
        command=st.just(Disable())
        | st.just(Renew())
        | st.builds(Enable, st.frozensets(st.sampled_from(VALUES)), st.sampled_from([0.5, 30])),
        wait=moments,
    )
    def the_host_sets_the_lease(self, command, wait):
        self.trial.run(wait)
        self.trial.send(command)

    def teardown(self):
        try:
            with self.trial as trial:
                trial.recover()
                trial.audit()
        finally:
            shutil.rmtree(self.folder)


def live(days, number, tally, *, faults=True, shrink=False):
    """Run so many days from one seed."""
    machine = seed(number)(type("Day", (Day,), {"tally": tally, "faults": faults}))
    limits = settings(
        max_examples=days,
        stateful_step_count=50,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
    )
    run_state_machine_as_test(machine, settings=limits)
