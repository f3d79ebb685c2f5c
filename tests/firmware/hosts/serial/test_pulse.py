"""Pulses, counted and timed at the pin."""

import random
import select
import socket
from decimal import Decimal
from itertools import pairwise

import pytest

from notegate.acceptor.commands import Resolve
from notegate.acceptor.terms import Delivery, Hindrance, Outcome, Reason, Resolution, State
from notegate.config.serial import Pulse
from notegate.hardware.notify import Notifier
from notegate.hosts.serial.pulse import PulseHost
from notegate.money import Denomination
from notegate.rig import Input, Output
from notegate.simulator.mishap import Mishap
from tests.kiosk import Kiosk

VALUES = tuple(Denomination("XTS", Decimal(value)) for value in ("0.5", "1", "2.5", "5"))
WORTH = Decimal("0.5")


class Counter:
    """The machine that counts: it sees the pulse pin and drives the inhibit pin."""

    def __init__(self, kiosk):
        self.kiosk, self.edges = kiosk, []
        drive = kiosk.rig.set

        def watch(output, on):
            if output is Output.PULSE and on != (Output.PULSE in kiosk.rig.world.on):
                self.edges.append((kiosk.clock.now(), on))
            drive(output, on)

        kiosk.rig.set = watch
        self.plug_in()

    def plug_in(self):
        host = PulseHost(self.kiosk.port, Pulse(WORTH), self.kiosk.clock)
        self.kiosk.each_turn = host.turn

    @property
    def amount(self):
        return WORTH * sum(on for _, on in self.edges)

    def inhibit(self, asserted):
        with self.kiosk.rig.hands_on() as world:
            world.troubles.stuck[Input.INHIBIT] = asserted

    def insert(self, value):
        self.kiosk.run_until(lambda: self.kiosk.port.status.accepting)
        return self.kiosk.insert(value)

    def record(self):
        self.kiosk.run(8)
        return self.kiosk.journal.notes(limit=1)[0]


@pytest.fixture
def counter(tmp_path):
    with Kiosk(tmp_path, denominations=VALUES, pictures=False) as kiosk:
        yield Counter(kiosk)


def test_a_hundred_notes(counter):
    rng, kiosk, total = random.Random(0), counter.kiosk, 0
    for _ in range(100):
        value = rng.choice([None, *VALUES])
        paper = counter.insert(value)
        kiosk.run_until(lambda p=paper: p.place != "path" and kiosk.port.status.accepting)
        total += value.value if value else 0
        assert counter.amount == total
    notes = list(kiosk.journal.all_notes())
    assert sum(n.denomination.value for n in notes if n.delivery is Delivery.DELIVERED) == total
    for (began, on), (ended, _) in pairwise(counter.edges):
        assert ended - began == pytest.approx(0.05, abs=0.002) if on else ended - began > 0.0999


def test_no_note_is_taken_while_inhibited_and_the_last_change_wins(counter):
    for asserted in (True, False, True, False, True):
        counter.inhibit(asserted)
        counter.kiosk.run(0.01)
    counter.kiosk.run(1)
    paper = counter.kiosk.insert(VALUES[1])
    counter.kiosk.run(1)
    assert counter.kiosk.port.status.inhibit and not counter.kiosk.port.status.enabled
    assert paper.lead_mm < 40
    counter.inhibit(False)
    assert (counter.record().delivery, counter.amount) == (Delivery.DELIVERED, 1)


def test_it_stays_enabled_and_an_inhibit_returns_the_note_being_read(counter):
    counter.kiosk.run(30)
    paper = counter.insert(VALUES[1])
    counter.kiosk.run_until(lambda: counter.kiosk.port.status.state is State.READING)
    counter.inhibit(True)
    assert (counter.record().reason, paper.place, counter.amount) == (
        Reason.DISABLED,
        "customer",
        0,
    )
    assert counter.kiosk.port.status.hindrance is Hindrance.HOST_DISABLED


def test_a_train_waits_for_the_inhibit_to_end_even_across_a_power_cut(counter):
    counter.insert(VALUES[3])
    counter.kiosk.run_until(lambda: counter.kiosk.port.status.state is State.STACKING)
    counter.inhibit(True)
    assert (counter.record().delivery, counter.amount) == (Delivery.OWED, 0)
    counter.kiosk.restart()
    counter.plug_in()
    assert (counter.record().delivery, counter.amount) == (Delivery.OWED, 0)
    counter.inhibit(False)
    counter.kiosk.run_until(lambda: counter.amount)
    counter.inhibit(True)
    assert (counter.record().delivery, counter.amount) == (Delivery.DELIVERED, 5)


def test_a_train_cut_short_is_flagged_and_not_repeated(counter):
    counter.insert(VALUES[3])
    counter.kiosk.run_until(lambda: counter.amount == 2)
    counter.kiosk.restart()
    counter.plug_in()
    assert (counter.record().delivery, counter.amount) == (Delivery.UNKNOWN, 2)


@pytest.mark.parametrize(
    ("mishap", "amount"),
    [
        (Mishap.WEAK_MOTOR, 1),
        (Mishap.PULL_BEFORE_CREDIT, 0),
        (Mishap.JAM_GATE, 0),
        (Mishap.CAMERA_UNPLUGGED, 0),
    ],
)
def test_only_a_note_in_the_cashbox_gives_pulses(counter, mishap, amount):
    counter.kiosk.run(1)
    counter.kiosk.mishaps.cause(mishap)
    counter.insert(VALUES[1])
    counter.kiosk.run(20)
    assert counter.amount == amount == counter.kiosk.journal.totals().outcomes[Outcome.CREDITED]


@pytest.mark.parametrize("inhibited", [True, False])
def test_a_stolen_note_is_paid_no_further(counter, inhibited):
    kiosk = counter.kiosk
    kiosk.mishaps.cause(Mishap.PULL_AFTER_CREDIT)
    counter.insert(VALUES[3])
    kiosk.run_until(lambda: kiosk.port.status.state is State.STACKING)
    counter.inhibit(inhibited)
    kiosk.run_until(lambda: kiosk.port.status.faults)
    paid = counter.amount
    kiosk.run(10)
    kiosk.port.operate(Resolve(1, Resolution.NOT_IN_CASHBOX))
    counter.inhibit(False)
    assert (counter.record().delivery, counter.amount) == (Delivery.UNKNOWN, paid)
    assert paid < 5 and kiosk.port.status.accepting


@pytest.mark.parametrize("sent", [0, 2])
def test_a_disk_that_fails_before_or_during_a_train_pays_once(counter, sent):
    kiosk = counter.kiosk
    counter.insert(VALUES[3])
    kiosk.run_until(lambda: kiosk.port.status.owed and counter.amount == sent)
    kiosk.mishaps.cause(Mishap.DISK_FAILING)
    kiosk.run(5)
    assert counter.amount == (5 if sent else 0)
    kiosk.mishaps.mend()
    assert (counter.record().delivery, counter.amount) == (Delivery.DELIVERED, 5)


def test_a_stop_waits_for_a_long_train_and_asks_systemd_for_the_time(tmp_path, monkeypatch):
    value, heard = Denomination("XTS", Decimal(50)), []
    with (
        Kiosk(tmp_path, denominations=(value,), pictures=False) as kiosk,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd,
    ):
        systemd.bind("")
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + systemd.getsockname()[1:].decode())
        counter, notifier = Counter(kiosk), Notifier(kiosk.clock, "")

        def stopping():
            notifier.stopping()
            heard.extend(systemd.recv(99) for _ in select.select([systemd], [], [], 0)[0])

        counter.insert(value)
        kiosk.run_until(lambda: counter.amount)
        kiosk.acceptor.run(lambda: False, stopping)
        assert (kiosk.journal.note(1).delivery, counter.amount) == (Delivery.DELIVERED, 50)
    assert len(heard) > 10 and set(heard) == {b"WATCHDOG=1\nEXTEND_TIMEOUT_USEC=30000000"}
