"""`notegate run` with a serial and a pulse host, on the real drivers and the simulated machine."""

from contextlib import closing

from notegate.acceptor.reader import JournalReader
from notegate.acceptor.terms import Delivery
from notegate.hosts.serial.framing import CCNET
from notegate.hosts.serial.line import PseudoTerminal
from notegate.simulator.xts import XTS_SIZES, xts_note
from tests.firmware.cli import test_run as service
from tests.firmware.hardware.board import eventually

pi, serve = service.pi, service.serve
VALUE = sorted(XTS_SIZES)[1]


def delivered(state):
    with JournalReader(state) as journal:
        return [note for note in journal.notes() if note.delivery is Delivery.DELIVERED]


def test_a_credit_goes_out_on_the_configured_port(pi, serve, tmp_path):
    pi.configure('host = "ccnet"', f'[serial]\nport = "{tmp_path / "tty"}"')
    statuses = []

    def ask(command):
        cable.write(CCNET.encode(bytes.fromhex(command)))
        return CCNET.data_of(cable.read(10)).hex()

    def poll():
        statuses.append(ask("33"))
        cable.write(CCNET.encode(b"\0"))
        return statuses[-1]

    def kiosk():
        ask("30")
        ask("34 FF FF FF 00 00 00")
        pi.machine.insert(xts_note(VALUE))
        eventually(lambda: poll() and delivered(pi.state))

    with closing(PseudoTerminal(tmp_path / "tty")) as cable:
        serve(kiosk)
    assert statuses.count("8101") == len(delivered(pi.state)) == 1


def test_a_credit_goes_out_on_the_pulse_pin(pi, serve):
    pi.configure('host = "pulse"', "[pulse]\nworth = 0.5")

    def customer():
        pi.machine.insert(xts_note(VALUE))
        eventually(lambda: delivered(pi.state))

    serve(customer)
    assert pi.board.lgpio.driven.count((26, 1)) == 2 * VALUE.value
