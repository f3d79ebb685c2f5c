"""The thread and the line, in real time."""

import pytest
import serial

from notegate.config.serial import Serial
from notegate.errors import NotegateError
from notegate.hosts.serial.line import PseudoTerminal, SerialLine
from notegate.hosts.serial.link import serial_host
from notegate.hosts.serial.teller import Teller

h = bytes.fromhex
FIRST_EXCHANGE = {
    "ssp": ("7F 80 01 11 65 82", "7F 80 01 F0 23 80"),
    "ccnet": ("02 03 06 30 41 B3", "02 03 06 00 C2 82"),
    "id003": ("FC 05 11 27 56", "FC 05 40 2B 15"),
}


def read_from(line, size):
    data = b""
    while len(data) < size:
        data += (more := line.read(10))
        assert more
    return data


@pytest.mark.parametrize("name", FIRST_EXCHANGE)
def test_hosts_come_and_go_on_the_pseudo_terminal(kiosk, tmp_path, name):
    link, (command, reply) = tmp_path / "link", map(h, FIRST_EXCHANGE[name])
    link.symlink_to("/dev/pts/99999")
    with serial_host(name, kiosk.port, Serial(), link) as turn:
        for _ in range(3):
            with serial.Serial(str(link), parity="E", timeout=10) as host:
                for _ in range(2):
                    host.write(command)
                    assert host.read(len(reply)) == reply
        turn()
    assert not link.is_symlink()


@pytest.mark.parametrize("name", FIRST_EXCHANGE)
def test_a_serial_port(kiosk, tmp_path, name):
    cable, (command, reply) = PseudoTerminal(tmp_path / "tty"), map(h, FIRST_EXCHANGE[name])
    with serial_host(name, kiosk.port, Serial(port=str(tmp_path / "tty"))):
        cable.write(command)
        assert read_from(cable, len(reply)) == reply
    cable.close()


def test_a_port_that_is_unplugged_is_opened_again(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("notegate.hosts.serial.line.REOPEN_S", 0)
    cable = PseudoTerminal(tmp_path / "tty")
    line = SerialLine(str(tmp_path / "tty"), 9600, "N", 1)
    cable.close()
    assert line.read(0) == line.read(0) == b""
    line.write(b"lost")
    cable = PseudoTerminal(tmp_path / "tty")
    line.read(0)
    line.write(b"back")
    assert read_from(cable, 4) == b"back"
    assert [record.levelname for record in caplog.records] == ["ERROR", "WARNING"]
    line.close()
    cable.close()


@pytest.mark.parametrize(
    ("name", "cause"), [("none", "No such file"), ("file", "not a serial port")]
)
def test_a_port_that_cannot_be_opened(kiosk, tmp_path, name, cause):
    (tmp_path / "file").touch()
    settings = Serial(port=str(tmp_path / name))
    with (
        pytest.raises(NotegateError, match=f"{name}: .*{cause}"),
        serial_host("ssp", kiosk.port, settings),
    ):
        pass


def test_the_link_never_replaces_a_file(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(NotegateError, match=r"mine: cannot make the link \(File exists"):
        PseudoTerminal(tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "kept"


def test_a_crash_of_the_thread_reaches_the_loop(kiosk, tmp_path, monkeypatch):
    monkeypatch.setattr(Teller, "tend", lambda *_: 1 / 0)
    host = serial_host("ssp", kiosk.port, Serial(), tmp_path / "link")
    with host as turn, pytest.raises(ZeroDivisionError):
        kiosk.run_until(turn, seconds=1e6)
