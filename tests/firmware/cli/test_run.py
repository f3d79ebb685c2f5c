"""`notegate run` and `notegate doctor`, on the real drivers wired to the simulated machine."""

import os
import signal
import socket
import threading
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from notegate.acceptor.reader import JournalReader
from notegate.cli import checks, main, timing
from notegate.config import load_config
from notegate.hardware import camera
from notegate.hardware.boot import boot_settings
from notegate.simulator.xts import XTS_SIZES, xts_note
from tests.firmware.cli.test_damage import damage
from tests.firmware.hardware.board import eventually, stand_in_board
from tests.firmware.hardware.set_up import SLOW_MACHINE, play_money, set_up
from tests.firmware.hardware.wired import Wires


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """A set-up machine. `configure` replaces the keys above the first section."""
    path, state = tmp_path / "notegate.toml", tmp_path / "state"

    def configure(keys='host = "standalone"', sections=""):
        path.write_text(f'{keys}\nstate = "state"\n[web]\nport = 0{SLOW_MACHINE}{sections}')

    def command(*words):
        return main([*words, "--config", str(path)])

    configure()
    set_up(state)
    config = load_config(path)
    (tmp_path / "config.txt").write_text("include notegate.txt\n")
    (tmp_path / "notegate.txt").write_text(f"dtparam=strict_gpiod\n{boot_settings(config.pins)}")
    monkeypatch.setattr(checks, "BOOT", tmp_path)
    monkeypatch.setattr(checks, "LEAST_FREE_MB", 1)
    with stand_in_board(tmp_path) as board, closing(Wires(board, config)) as wires:
        yield SimpleNamespace(
            board=board, machine=wires.machine, state=state, configure=configure, command=command
        )


@pytest.fixture
def serve(pi, monkeypatch):
    """Runs the service. Once it is ready, calls `meanwhile` and stops it as systemd would."""

    def run(meanwhile):
        heard = []

        def manage():
            heard.append(systemd.recv(4096).decode())
            try:
                meanwhile()
            finally:
                os.kill(os.getpid(), signal.SIGTERM)

        manager = threading.Thread(target=manage, daemon=True)
        manager.start()
        assert pi.command("run") == 0
        manager.join()
        return heard[0]

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + systemd.getsockname()[1:].decode())
        before = signal.signal(signal.SIGTERM, signal.SIG_IGN)  # In case it has already ended.
        yield run
        signal.signal(signal.SIGTERM, before)


def outcomes(state):
    with JournalReader(state) as journal:
        return [(note.outcome, str(note.denomination)) for note in journal.notes() if note.outcome]


def test_a_note_is_credited_through_the_real_drivers(pi, serve):
    def customer():
        eventually(lambda: (25, 1) in pi.board.lgpio.driven)  # It has looked at the empty stage.
        pi.machine.insert(xts_note(min(XTS_SIZES)))
        eventually(lambda: outcomes(pi.state))

    assert serve(customer).startswith("READY=1\nSTATUS=running, with host = standalone\n")
    assert outcomes(pi.state) == [("credited", str(play_money().denominations[0]))]
    assert (pi.machine.world.stacked.total(), pi.machine.world.on) == (1, set())


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda state: (state / "notes.pack").unlink(), "no pack: make one"),
        (lambda state: (state / "notes.pack").write_text("x"), "notes.pack"),
        (lambda state: replace(play_money(), sizes={}).save(state / "notes.pack"), "sizes.csv"),
        (lambda state: (state / "calibration.json").unlink(), "notegate-calibrate wizard"),
    ],
)
def test_a_machine_that_is_not_set_up_stays_disabled_and_says_what_to_do(pi, serve, spoil, words):
    spoil(pi.state)
    pi.machine.insert(xts_note(min(XTS_SIZES)))
    assert words in serve(lambda: eventually(lambda: pi.board.picamera2.bench.opened))
    assert (17, 1) not in pi.board.lgpio.driven


@pytest.mark.parametrize(
    ("keys", "words"),
    [('host = "standalone"\npack = "xts"', "XTS test notes"), ("", "host is missing")],
)
def test_what_is_refused_is_refused_before_any_pin_moves(pi, capsys, keys, words):
    pi.configure(keys)
    assert pi.command("run") == 1
    assert words in capsys.readouterr().err
    assert pi.board.lgpio.driven == []


def test_a_camera_that_stays_dead_ends_the_process_for_systemd_to_restart(pi, capsys, monkeypatch):
    monkeypatch.setattr(camera, "HOPELESS_SECONDS", 0)
    pi.board.picamera2.bench.plugged = False
    assert pi.command("run") == 1
    assert "does not reopen" in capsys.readouterr().err
    assert pi.machine.world.on == set()


def failures(capsys):
    return [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAIL")]


def test_the_doctor_moves_nothing_unless_asked(pi, capsys):
    assert pi.command("doctor") == 0
    assert not any(level for _, level in pi.board.lgpio.driven)
    assert pi.command("doctor", "--outputs") == 0
    assert {gpio for gpio, level in pi.board.lgpio.driven if level} == {17, 27, 22, 23, 24, 25, 16}
    assert (failures(capsys), pi.machine.world.on) == ([], set())


def test_the_doctor_names_every_broken_part_in_order(pi, capsys):
    pi.configure('host = "ssp"\npack = "absent"', '[serial]\nport = "/dev/null"')
    (pi.state / "journal.sqlite").write_text("damaged")
    (checks.BOOT / "notegate.txt").write_text("")
    (pi.state / "calibration.json").unlink()
    pi.board.picamera2.bench.plugged = False
    pi.board.lgpio.levels.update({13: 1, 19: 1})
    assert pi.command("doctor", "--outputs") == 1
    assert [line[6:20].strip() for line in failures(capsys)] == [
        *("journal", "boot settings", "exit beam", "cashbox"),
        *("feed", "accept gate", "return gate", "status light"),
        *("camera above", "calibration", "pack", "serial port"),
    ]
    assert not any(level for _, level in pi.board.lgpio.driven)  # A note may be in the path.


def test_the_doctor_finds_a_reversed_encoder_and_a_dead_lamp(pi, capsys):
    pi.machine.world.mm_per_count *= -1
    drive = pi.machine.set
    pi.machine.set = lambda output, on: drive(output, on and output != "uv_lamp")
    assert pi.command("doctor", "--outputs") == 1
    feed, lamp = failures(capsys)
    assert "exchange pins.encoder_a" in feed
    assert "pins.uv_lamp" in lamp


def test_the_doctor_finds_a_pack_that_the_host_cannot_be_told(pi, capsys):
    pi.configure('host = "pulse"', "[pulse]\nworth = 7")
    assert pi.command("doctor") == 1
    (pack,) = failures(capsys)
    assert "pulse" in pack


@pytest.mark.parametrize("budget", [0, 1e9])
def test_timing_shows_each_stage_and_leaves_no_trace(pi, capsys, monkeypatch, budget):
    monkeypatch.setattr(timing, "NOTES", 2)
    monkeypatch.setattr(timing, "BUDGET_MS", budget)
    pi.board.picamera2.bench.plugged = bool(budget)
    before = set(pi.state.iterdir())
    assert pi.command("doctor", "--timing") == (0 if budget else 1)
    out = capsys.readouterr().out
    frames = "ultraviolet frame" if budget else "frames (calculated)"
    for words in (frames, "recognise", "picture and journal", "total", "2 accepted"):
        assert words in out
    assert set(pi.state.iterdir()) == before
    assert not any(level for _, level in pi.board.lgpio.driven)


def test_the_service_checks_its_journal(pi, serve, caplog):
    damage(pi.state, simulated=False)
    serve(lambda: eventually(lambda: "fault: journal" in caplog.text))
    assert "the journal is damaged" in caplog.text
