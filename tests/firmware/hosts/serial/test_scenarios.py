"""What goes wrong in the field, on each protocol."""

import pytest

from notegate.acceptor.commands import Resolve
from notegate.acceptor.terms import (
    Delivery,
    EventKind,
    Hindrance,
    Outcome,
    Reason,
    Resolution,
    State,
)
from notegate.config.machine import Machine
from notegate.simulator.mishap import Mishap
from tests.firmware.hosts.serial.hosts import HOSTS
from tests.kiosk import Kiosk

pytestmark = pytest.mark.parametrize("kind", HOSTS, ids=lambda kind: kind.name)


@pytest.fixture
def host(kind, kiosk):
    host = kind(kiosk)
    host.start()
    return host


def takes_a_note(host, slot=2):
    before = list(host.credits)
    paper = host.offer(slot)
    assert host.stack()
    host.poll_until("credit")
    host.poll_for(1)
    assert host.credits == [*before, host.values[slot]]
    assert (paper.place, host.record().delivery) == ("cashbox", Delivery.DELIVERED)


def came_back(host, paper, reason):
    host.poll_for(4)
    assert (paper.place, host.record().reason, host.credits) == ("customer", reason, [])


def test_every_value_is_credited_as_itself(host):
    for slot in range(len(host.values)):
        takes_a_note(host, slot)


def test_it_starts_disabled(kind, kiosk):
    host = kind(kiosk)
    paper = kiosk.insert(host.values[0])
    host.poll_for(3)
    assert kiosk.port.status.hindrance is Hindrance.NOT_ENABLED
    assert paper.lead_mm < 40 and not host.count("escrow")


def test_the_host_returns_a_note(host):
    paper = host.offer()
    assert host.give_back()
    came_back(host, paper, Reason.HOST_RETURNED)
    assert host.count("returned") == 1
    takes_a_note(host)


def test_a_value_left_out_is_never_offered(host):
    host.enable(0b101)
    host.poll_for(1)
    came_back(host, host.kiosk.insert(host.values[1]), Reason.VALUE_DISABLED)
    assert (host.count("escrow"), host.count("rejected")) == (0, 1)
    takes_a_note(host)


def be_busy_until(host, condition):
    """The host is alive and does not poll."""
    while not condition():
        host.kiosk.run(0.5)
        host.enable()


@pytest.mark.parametrize("state", [State.RETURNING, State.IDLE])
def test_a_late_stack_is_refused_and_the_note_ends_once(host, state):
    paper = host.offer()
    be_busy_until(host, lambda: host.kiosk.port.status.state is state)
    assert not host.stack()
    came_back(host, paper, Reason.ESCROW_TIMEOUT)
    assert host.count("returned") == 1


def test_a_late_stack_does_not_take_the_next_note(host):
    host.offer(0)
    be_busy_until(host, lambda: host.kiosk.port.status.accepting)
    paper = host.kiosk.insert(host.values[3])
    be_busy_until(host, lambda: host.kiosk.port.status.state is State.ESCROW)
    assert not host.stack()
    host.poll_until("escrow")
    assert host.give_back()
    came_back(host, paper, Reason.HOST_RETURNED)


def test_a_stack_that_crosses_the_timeout_credits_nothing(host):
    paper = host.offer()
    host.stop_news()
    missed = []
    host.kiosk.port.subscribe(missed.append)
    be_busy_until(host, lambda: host.kiosk.port.status.state is State.RETURNING)
    host.stack()
    host.kiosk.port.subscribe(host.device.teller.hear)
    for news in missed:
        host.device.teller.hear(news)
    came_back(host, paper, Reason.ESCROW_TIMEOUT)
    assert host.count("returned") == 1


def test_holding_for_thirty_seconds(host):
    host.offer()
    for _ in range(10):
        host.kiosk.run(3)
        assert host.hold()
    assert host.stack()
    host.poll_until("credit")
    assert host.credits == [host.values[1]]


def test_a_weak_motor_gives_one_escrow_and_one_credit(host):
    host.kiosk.mishaps.cause(Mishap.WEAK_MOTOR)
    takes_a_note(host)
    assert (host.count("escrow"), host.count("credit")) == (1, 1)


def test_a_note_that_is_held_back_is_no_credit(host):
    host.kiosk.mishaps.cause(Mishap.PULL_BEFORE_CREDIT)
    host.offer()
    assert host.stack()
    host.poll_for(15)
    assert host.credits == [] and host.count("escrow") == 1
    assert host.count("rejected") + host.count("cheated") + host.count("jam")
    assert host.record().outcome is not Outcome.CREDITED


def test_a_pull_after_the_credit_shows_as_cheating(host):
    host.kiosk.mishaps.cause(Mishap.PULL_AFTER_CREDIT)
    host.offer()
    assert host.stack()
    host.poll_until("cheated")
    assert all(host.means(status, "cheated") for status in host.poll_for(5)[-15:])
    assert host.credits == [host.values[1]]


def test_a_second_note_close_behind_does_not_cost_the_first_its_credit(host):
    host.kiosk.mishaps.cause(Mishap.SECOND_NOTE_LATE)
    host.offer()
    assert host.stack()
    host.poll_for(10)
    credited = [note for note in host.kiosk.journal.notes() if note.outcome is Outcome.CREDITED]
    assert host.credits == [note.denomination for note in credited]
    assert not host.kiosk.journal.flagged()


def test_the_last_of_a_burst_of_commands_wins(host):
    for _ in range(100):  # More than the loop's queue holds.
        host.disable()
        host.enable()
    host.poll_for(1)
    assert host.kiosk.port.status.accepting
    for _ in range(100):
        host.enable()
        host.disable()
    assert host.means(host.poll_for(1)[-1], "disabled")
    assert host.kiosk.port.status.hindrance is Hindrance.HOST_DISABLED


def test_disabling_returns_the_note_in_escrow(host):
    paper = host.offer()
    host.disable()
    assert not host.stack()
    came_back(host, paper, Reason.DISABLED)


@pytest.mark.parametrize(
    ("mishap", "word"),
    [
        (Mishap.JAM_STAGE, "jam"),
        (Mishap.CAMERA_UNPLUGGED, "camera"),
        (Mishap.CASHBOX_REMOVED, "removed"),
    ],
)
def test_a_fault_shows_on_every_poll_until_it_is_cleared(host, mishap, word):
    host.poll_for(1)
    host.kiosk.mishaps.cause(mishap)
    if word != "removed":
        host.kiosk.insert(host.values[0])
    host.poll_for(8)
    assert all(host.means(status, word) for status in host.poll_for(10)), host.seen
    host.kiosk.mishaps.mend()
    assert not host.means(host.poll_for(40)[-1], word)
    assert host.credits == []
    host.enable()
    takes_a_note(host)


def test_a_jam_in_the_exit_ends_as_the_journal_says(host):
    host.kiosk.mishaps.cause(Mishap.JAM_EXIT)
    host.offer()
    assert host.stack()
    host.poll_until("jam")
    assert host.credits == []
    host.kiosk.mishaps.mend()
    host.poll_for(40)
    record = host.record()
    assert host.credits == [record.denomination] * (record.outcome is Outcome.CREDITED)


def test_the_note_that_fills_the_cashbox_is_credited_first(kind, tmp_path):
    with Kiosk(tmp_path, machine=Machine(cashbox_capacity=1), pictures=False) as kiosk:
        host = kind(kiosk)
        host.start()
        host.offer()
        assert host.stack()
        host.poll_until("full")
        assert host.credits == [host.values[1]]


def test_silence_returns_the_note_and_disables_until_the_host_enables(host):
    host.kiosk.insert(host.values[0])
    host.kiosk.run(15)
    assert host.kiosk.port.status.hindrance is Hindrance.HOST_SILENT
    came_back(host, host.kiosk.papers[0], Reason.HOST_SILENT)
    assert host.means(host.poll(), "disabled") and not host.count("escrow")
    host.enable()
    takes_a_note(host)


def test_a_host_that_is_away_gets_its_credit_later_and_no_note_is_taken_meanwhile(host):
    host.offer()
    assert host.stack()
    host.kiosk.run(3)
    assert host.kiosk.port.status.hindrance is Hindrance.CREDIT_OWED
    host.kiosk.run(60)
    host.poll_for(2)
    assert (host.credits, host.record().delivery) == ([host.values[1]], Delivery.DELIVERED)


def test_a_lost_credit_is_repeated_and_counts_once(host):
    host.offer()
    host.stack_unheard()
    assert host.record().delivery is Delivery.SENDING
    host.reply_was_lost()
    host.poll_for(2)
    assert (host.credits, host.record().delivery) == ([host.values[1]], Delivery.DELIVERED)


@pytest.mark.parametrize("upset", ["reboot", "silence", "power cut"])
def test_a_credit_in_doubt_is_flagged_and_never_sent_again(host, upset):
    host.offer()
    host.stack_unheard()
    host.reply_was_lost()
    if upset == "silence":
        host.device.teller.heard_at -= 1  # The loop is late: its lease ends after the host's time.
        host.kiosk.run(host.device.HOST_TIMEOUT_S + 1)
        assert host.kiosk.port.status.hindrance is Hindrance.HOST_SILENT
        host.poll_for(1)
    if upset == "power cut":
        host.cut_power()
    host.start()
    host.poll_for(2)
    assert not host.count("credit")
    (flagged,) = host.kiosk.journal.flagged()
    assert (flagged.denomination, flagged.delivery) == (host.values[1], Delivery.UNKNOWN)
    takes_a_note(host)
    kinds = [event.kind for event in host.kiosk.journal.events()]
    assert kinds.count(EventKind.CREDITED) == 2


def test_a_credit_waits_for_a_failed_disk(host):
    host.offer()
    assert host.stack()
    host.kiosk.run_until(lambda: host.kiosk.port.status.owed)
    host.kiosk.mishaps.cause(Mishap.DISK_FULL)
    host.poll_for(4)
    assert host.credits == []
    host.kiosk.mishaps.mend()
    host.poll_for(4)
    assert (host.credits, host.record().delivery) == ([host.values[1]], Delivery.DELIVERED)


def test_a_note_in_escrow_at_a_power_cut_comes_back(host):
    paper = host.offer()
    host.cut_power()
    host.start()
    came_back(host, paper, Reason.POWER_CUT)
    takes_a_note(host)


@pytest.mark.parametrize("away_s", [3, 30])
def test_a_note_stolen_while_the_host_is_away_is_not_paid(host, away_s):
    host.kiosk.mishaps.cause(Mishap.PULL_AFTER_CREDIT)
    host.offer()
    assert host.stack()
    host.kiosk.run(away_s)
    host.poll_for(5)
    host.kiosk.port.operate(Resolve(1, Resolution.NOT_IN_CASHBOX))
    host.poll_for(5)
    assert (host.credits, host.record().delivery) == ([], Delivery.UNKNOWN)
    host.enable()
    host.poll_for(1)
    takes_a_note(host)


def test_a_reset_is_no_acknowledgement(host):
    host.offer()
    host.stack_unheard()
    assert host.ask({"ssp": "01", "ccnet": "30", "id003": "40"}[host.name])
    assert host.record().delivery is Delivery.UNKNOWN
