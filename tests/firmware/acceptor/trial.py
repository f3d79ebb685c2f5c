"""A machine under watch: its power can be cut at any step, and an audit checks the money rules.

The audit compares the journal with where the simulated paper really went.
"""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from notegate.acceptor.commands import Collect, Enable, Resolve, Return, Stack
from notegate.acceptor.records import Event
from notegate.acceptor.terms import EventKind, Fault, Outcome, Resolution, State
from notegate.rig import Output
from notegate.simulator.paper import Place
from notegate.simulator.rig import SimulatedRig
from tests.kiosk import Kiosk

LONGEST_ON_S = defaultdict(
    lambda: 4.0,
    {Output.WHITE_LAMP: 6.0, Output.UV_LAMP: 6.0, Output.STATUS_LIGHT: 5.0, Output.PULSE: 1.5},
)
MOTOR = {Output.FEED_FORWARD, Output.FEED_REVERSE}
FINAL = (EventKind.CREDITED, EventKind.RETURNED, EventKind.UNCERTAIN)


class PowerCut(BaseException):
    pass


class WatchedRig(SimulatedRig):
    """Each change of an output is a step, and so is each reading at which anything moves."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.step = self.before_gate = lambda: None
        self.history = []
        self._since = {}

    def set(self, output, on):
        changes = on != (output in self.world.on)
        if changes and output is Output.ACCEPT_GATE and on:
            self.before_gate()
        self._check_deadlines()
        super().set(output, on)
        assert not self.world.on >= MOTOR, "the motor is driven both ways"
        if changes:
            self._since[output] = self.clock.now()
        if changes and output is not Output.STATUS_LIGHT:
            self.history.append((self.clock.now(), output, on))
            self.step()

    def sense(self):
        self._check_deadlines()
        if self.world.edges or self.world.on & MOTOR:
            self.step()
        return super().sense()

    def _check_deadlines(self):
        for output in self.world.on:
            assert self.clock.now() - self._since[output] <= LONGEST_ON_S[output] + 1e-6, output


@dataclass
class Tally:
    outcomes: Counter = field(default_factory=Counter)
    uncertain: Counter = field(default_factory=Counter)
    """By where the paper really went."""
    cuts: int = 0
    mishaps: int = 0


class Trial(Kiosk):
    """`decision` is what the host answers to a note in escrow: `Stack`, `Return` or None."""

    def __init__(self, state, *, acknowledges=False, tally=None, **options):
        self.acknowledges, self.tally = acknowledges, tally or Tally()
        self.decision, self.enables = Stack, True
        self.cut_in, self.outage_s = None, 1.0
        self.troubled, self.places_at_cut = False, []
        self.consents, self._turns_at = set(), Counter()
        self._stacked, self._named, self._numbers = set(), {}, itertools.count(1)
        options.setdefault("pictures", False)
        super().__init__(state, rig_type=WatchedRig, **options)
        self.rig.step, self.rig.before_gate = self._step, self._check_intent
        self._watch(self.rig.world)

    def _watch(self, world):
        insert, take = world.insert, world.take

        def naming(paper):
            paper.name = f"paper {next(self._numbers)}"
            self._named[paper.name] = paper
            insert(paper)

        def noting(paper, place):
            if place is Place.CASHBOX:
                self._stacked.add(paper)
            take(paper, place)

        world.insert, world.take = naming, noting

    def boot(self):
        cut_in, self.cut_in = self.cut_in, None
        super().boot()
        self.cut_in = cut_in
        self.journal._db.execute("PRAGMA synchronous = OFF")  # The cuts here are exceptions.
        commit = self.journal._commit

        def commit_between_steps():
            assert not self.rig.world.on & MOTOR, "a slow disk would leave the motor running"
            self._step()
            commit()
            self._step()

        self.journal._commit = commit_between_steps
        self._control = self.port.take_control("trial", acknowledges=self.acknowledges)
        self.port.subscribe(self._hear)
        self._renew_at = self.clock.now()

    def send(self, command):
        if isinstance(command, Stack):
            self.consents.add(command.note_id)
        return self._control(command)

    def ask(self, command):
        """Send a command, as the host or the operator, and give its reply."""
        operator = isinstance(command, Resolve | Collect)
        reply = self.port.operate(command) if operator else self.send(command)
        self.run_until(reply.done)
        return reply.result()

    def cause(self, mishap):
        self.troubled = True
        self.tally.mishaps += 1
        self.mishaps.cause(mishap)

    def turn(self):
        self._turns_at = Counter({self.clock.now(): self._turns_at[self.clock.now()] + 1})
        assert self._turns_at.total() < 1000, "the loop spins"
        if self.enables and self.clock.now() >= self._renew_at:
            self._renew_at = self.clock.now() + 20
            self.send(Enable(lease_s=60))
        try:
            super().turn()
        except PowerCut:
            self.troubled = True
            self.tally.cuts += 1
            self.places_at_cut = [paper.place for paper in self.papers]
            self.restart(self.outage_s)

    def _step(self):
        if self.cut_in is not None:
            self.cut_in -= 1
            if self.cut_in < 0:
                self.cut_in = None
                raise PowerCut

    def _hear(self, news):
        if isinstance(news, Event) and news.kind is EventKind.ESCROW and self.decision:
            self.send(self.decision(news.note_id))

    def _check_intent(self):
        query = "SELECT id FROM notes WHERE outcome IS NULL AND phase = 'stacking'"
        intents = [note_id for (note_id,) in self.journal._rows(query)]
        assert intents, "the gate moved before the intent was recorded"
        assert min(intents) in self.consents, "the gate moved without the host's consent"

    # Scenes.

    @property
    def status(self):
        return self.port.status

    @property
    def ready(self):
        return self.status.accepting and not self.rig.world.papers

    def offer(self, value, turned=False):
        self.run_until(lambda: self.ready)
        return self.insert(value, turned)

    def to_escrow(self, value=None):
        """Hold a good note in escrow, and give its id."""
        self.decision = None
        self.offer(value or self.port.denominations[0])
        self.run_until(lambda: self.status.state is State.ESCROW)
        return self.status.note_id

    def wait_for(self, condition, seconds):
        until = self.clock.now() + seconds
        while not condition() and self.clock.now() < until:
            self.turn()
        return condition()

    def recover(self):
        """Mend all, and see that the machine comes back with no more than an operator's help."""
        self.cut_in, self.enables, self.decision = None, True, self.decision or Return
        self._renew_at = self.clock.now()
        self.mishaps.mend()
        self.run(0.4)  # A string may be about to be pulled.
        for _ in range(4):
            if self.wait_for(lambda: self.ready or self._needs_decision(), 35) and self.ready:
                return
            if not self._needs_decision():
                self.clear_path()
            self.resolve_flagged()
            if Fault.CASHBOX_FULL in self.status.faults:
                self.ask(Collect())
        assert self.ready, f"it does not recover: {self.status}"

    def _needs_decision(self):
        latched = {Fault.FRAUD, Fault.EXIT_BEAM, Fault.CASHBOX_FULL}
        return not latched.isdisjoint(self.status.faults)

    def clear_path(self):
        """Nobody opens a machine that is running."""
        self.wait_for(lambda: self.status.state is State.FAULTED, 10)
        if self.status.state is State.FAULTED:
            self.mishaps.clear_path()

    def resolve_flagged(self):
        replies = []
        for note in self.journal.flagged():
            if Resolution.IN_CASHBOX in note.choices:
                paper = self._named.get(note.file)
                found = paper is not None and paper.place is Place.CASHBOX
                finding = Resolution.IN_CASHBOX if found else Resolution.NOT_IN_CASHBOX
                replies.append(self.port.operate(Resolve(note.id, finding)))
        self.run_until(lambda: all(reply.done() for reply in replies))
        self.run(0.1)

    def audit(self):
        """Check the money rules over the journal's whole life. Call `recover` first."""
        notes = list(self.journal.all_notes())
        assert [note.id for note in notes] == list(range(1, self.journal.last_note_id() + 1))
        by_paper = defaultdict(list)
        for note in notes:
            paper = self._named.get(note.file)
            by_paper[paper].append(note.outcome)
            self.tally.outcomes[note.outcome] += 1
            if note.outcome is Outcome.CREDITED:
                assert paper in self._stacked or note.alarm, f"credited but not stacked: {note}"
                assert paper.worth == str(note.denomination)
            elif note.outcome is Outcome.UNCERTAIN:
                assert self.troubled, f"uncertain with nothing wrong: {note}"
                self.tally.uncertain[paper.place if paper else "no paper"] += 1
        for paper in self._named.values():
            outcomes = by_paper[paper]
            assert outcomes.count(Outcome.CREDITED) <= 1, f"{paper.name} was credited twice"
            if paper.place is Place.CASHBOX:
                assert paper.worth, f"{paper.name} is no note, and is in the cashbox"
                assert set(outcomes) - {Outcome.RETURNED}, f"{paper.name} is lost: {outcomes}"
        self._audit_events(notes)
        return notes

    def _audit_events(self, notes):
        events = self.journal.events(limit=10**9)
        assert [event.seq for event in events] == list(range(1, len(events) + 1))
        final = sorted((e.note_id, str(e.kind)) for e in events if e.kind in FINAL)
        assert final == [(note.id, str(note.outcome)) for note in notes]
        assert all(events[event.seq - 1] == event for event in self.events), "told, but not on disk"
        assert len({event.seq for event in self.events}) == len(self.events), "told twice"
        credited = Counter(n.denomination for n in notes if n.outcome is Outcome.CREDITED)
        assert self.journal.totals().credited == credited
