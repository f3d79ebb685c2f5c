"""The host's commands, the lease, and what the host is told."""

import itertools

import pytest

from notegate.acceptor.commands import (
    Collect,
    Deliver,
    Disable,
    Enable,
    Hold,
    Pulses,
    Renew,
    Reply,
    Return,
    Stack,
)
from notegate.acceptor.port import QUEUE_LIMIT
from notegate.acceptor.terms import Delivery, EventKind, Hindrance, State
from notegate.errors import NotegateError
from notegate.money import Denomination
from notegate.rig import Output
from notegate.simulator.paper import Place
from tests.firmware.acceptor.trial import Trial


def story(trial):
    trial.run(3)
    return [(event.kind, event.reason) for event in trial.events if event.note_id]


@pytest.fixture
def owing(tmp_path):
    """A credit that a host with no memory has yet to be told of."""
    with Trial(tmp_path, acknowledges=True) as trial:
        trial.offer(trial.port.denominations[0])
        trial.run_until(lambda: trial.status.owed)
        yield trial


def test_it_starts_disabled_and_leaves_a_note_alone(trial):
    trial.enables = False
    paper = trial.insert(trial.port.denominations[0])
    trial.run(5)
    assert (trial.status.hindrance, paper.hanging) == (Hindrance.NOT_ENABLED, True)
    assert trial.ask(Renew()) is Reply.NO_LEASE


def test_a_silent_host_loses_its_lease_and_the_note_goes_back(trial):
    trial.enables = False
    trial.ask(Enable(lease_s=3))
    trial.to_escrow()
    trial.run(3)
    assert story(trial) == [("escrow", None), ("returned", "host_silent")]
    assert (trial.status.state, trial.status.hindrance) == (State.DISABLED, Hindrance.HOST_SILENT)
    assert trial.ask(Renew()) is Reply.NO_LEASE


def test_a_late_stack_is_refused(trial):
    note_id = trial.to_escrow()
    trial.clock.sleep_until(trial.clock.now() + 10.001, type(trial.rig._wakes)())
    assert trial.ask(Stack(note_id)) is Reply.TOO_LATE
    assert story(trial) == [("escrow", None), ("returned", "escrow_timeout")]
    assert (trial.ask(Stack(note_id)), trial.ask(Return(note_id))) == (Reply.TOO_LATE, Reply.OK)


def test_holding_keeps_the_note_for_half_a_minute(trial):
    note_id = trial.to_escrow()
    for _ in range(6):
        assert trial.ask(Hold(note_id)) is Reply.OK
        trial.run(5)
    assert [trial.ask(Stack(note_id)) for _ in range(2)] == [Reply.OK] * 2
    assert trial.ask(Return(note_id)) is Reply.TOO_LATE
    assert story(trial) == [("escrow", None), ("credited", None)]
    assert (trial.ask(Stack(note_id)), trial.ask(Hold(note_id))) == (Reply.OK, Reply.TOO_LATE)


def test_a_command_for_another_note_or_too_soon_does_nothing(trial):
    trial.decision = None
    trial.offer(trial.port.denominations[0])
    trial.run_until(lambda: trial.status.state is State.FEEDING)
    assert trial.ask(Stack(1)) is Reply.TOO_EARLY
    trial.run(2)
    assert [trial.ask(Stack(n)) for n in (2, 0, -1, 2**70)] == [Reply.UNKNOWN_NOTE] * 4
    assert trial.status.state is State.ESCROW


def test_the_last_of_quick_commands_wins_but_a_disable_among_them_returns_the_note(trial):
    trial.to_escrow()
    for command in (Disable(), Enable(), Disable(), Enable()):
        trial.send(command)
    assert story(trial) == [("escrow", None), ("returned", "disabled")]
    assert trial.status.accepting
    trial.ask(Disable())
    assert trial.status.hindrance is Hindrance.HOST_DISABLED


def test_disabling_does_not_undo_a_stack(trial):
    trial.send(Stack(trial.to_escrow()))
    trial.send(Disable())
    assert story(trial) == [("escrow", None), ("credited", None)]


def test_a_value_that_is_not_enabled_never_reaches_escrow(trial):
    wanted, other, *_ = trial.port.denominations
    trial.run(1)
    trial.ask(Enable(frozenset({wanted})))
    trial.offer(other)
    trial.run(1)
    assert story(trial) == [("returned", "value_disabled")]


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        (Enable(lease_s=0), Reply.OUT_OF_RANGE),
        (Enable(lease_s=float("nan")), Reply.OUT_OF_RANGE),
        (Enable(lease_s=301), Reply.OUT_OF_RANGE),
        (Enable(frozenset({Denomination("USD", 1)})), Reply.UNKNOWN_VALUE),
        (Pulses(1, 0, 0.05, 0.05), Reply.OUT_OF_RANGE),
        (Pulses(1, 1, 0.05, 0.05), Reply.TOO_LATE),
    ],
)
def test_a_bad_command_is_refused(trial, command, reply):
    trial.enables = False
    assert (trial.ask(command), trial.status.enabled) == (reply, frozenset())


def test_a_machine_that_is_not_set_up_says_what_to_do(tmp_path):
    with Trial(tmp_path) as trial:
        trial.restart(inspector=None, not_set_up="calibrate it")
        assert trial.ask(Enable()) is Reply.NOT_SET_UP
        assert (trial.status.hindrance, trial.status.detail) == ("not_set_up", "calibrate it")


def test_one_host_controls_and_a_flood_is_turned_away(trial):
    with pytest.raises(NotegateError, match="trial does"):
        trial.port.take_control("another")
    replies = [trial.send(Renew()) for _ in range(QUEUE_LIMIT + 1)]
    assert [reply.done() for reply in replies] == [False] * QUEUE_LIMIT + [True]
    assert replies[-1].result() is Reply.BUSY
    trial.run(0.1)


def test_the_operator_never_holds_up_a_note(trial):
    paper = trial.offer(trial.port.denominations[0])
    for _ in range(250):
        trial.port.operate(Collect())
        trial.run(0.01)
    assert paper.place is Place.CASHBOX
    assert sum(on for _, output, on in trial.rig.history if output is Output.FEED_FORWARD) == 2


def test_no_note_is_taken_until_the_credit_is_delivered(owing):
    assert owing.status.hindrance is Hindrance.CREDIT_OWED
    paper = owing.insert(None)
    steps = [Delivery.DELIVERED, Delivery.SENDING, Delivery.OWED]
    assert [owing.ask(Deliver(1, s)) for s in steps] == [Reply.TOO_EARLY, Reply.OK, Reply.TOO_LATE]
    owing.run(3)
    assert paper.hanging and owing.status.note_id is None
    assert owing.ask(Deliver(1, Delivery.DELIVERED)) is Reply.OK
    assert owing.status.state is State.FEEDING


def test_a_restart_keeps_an_owed_credit_and_flags_one_that_was_on_its_way(owing):
    owing.restart()
    owing.run(1)
    assert (owing.status.owed.delivery, owing.status.owed.recovered) == (Delivery.OWED, True)
    owing.ask(Deliver(1, Delivery.SENDING))
    owing.restart()
    owing.run(1)
    assert (owing.status.owed, owing.events[-1].kind) == (None, EventKind.DELIVERY_UNKNOWN)
    assert [note.id for note in owing.journal.flagged()] == [1]


def test_pulses_keep_their_times_and_are_sent_once(owing):
    assert owing.ask(Pulses(1, 3, 0.05, 0.1)) is Reply.OK
    assert owing.ask(Pulses(1, 3, 0.05, 0.1)) is Reply.TOO_LATE
    times = [at for at, output, _ in owing.rig.history if output is Output.PULSE]
    gaps = [after - before for before, after in itertools.pairwise(times)]
    assert gaps == pytest.approx([0.05, 0.1, 0.05, 0.1, 0.05])
    assert owing.journal.note(1).delivery is Delivery.DELIVERED
