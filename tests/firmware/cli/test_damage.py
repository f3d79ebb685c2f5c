"""A journal with one old page of events lost, which no ordinary query touches."""

import sqlite3
from contextlib import closing

import pytest

from notegate.acceptor.database import FILE_NAME, JournalError
from notegate.acceptor.journal import driving
from notegate.acceptor.terms import Fault
from notegate.cli import checks, main, service
from tests.firmware.acceptor.trial import Trial
from tests.firmware.hosts.web.client import eventually, follow
from tests.firmware.hosts.web.desk import open_desk

PAGE = 4096


def damage(state, simulated):
    path = state / FILE_NAME
    with driving(state, simulated=simulated), closing(sqlite3.connect(path)) as db, db:
        query = "INSERT INTO events (at, kind, detail) VALUES (0, 'started', ?)"
        db.executemany(query, [(f"event {number:04}",) for number in range(1000)])
    data = bytearray(path.read_bytes())
    start = data.index(b"event 0500") // PAGE * PAGE
    data[start : start + PAGE] = bytes(PAGE)
    path.write_bytes(data)


def test_a_stream_ends_at_the_damage_and_tells_the_loop(tmp_path):
    damage(tmp_path, simulated=False)
    with open_desk(tmp_path) as desk, follow(desk.kiosk, after=0) as stream:
        with pytest.raises(EOFError):
            stream.until(kind="status")
        assert "damaged" in eventually(lambda: desk.port.damage)


def test_the_check_at_the_start_faults_the_device_for_good(tmp_path):
    damage(tmp_path, simulated=True)
    with Trial(tmp_path) as trial, service.checking_journal(trial.port):
        eventually(lambda: trial.port.damage)
        paper = trial.insert(trial.port.denominations[0])
        trial.run(10)
        assert trial.status.faults == (Fault.JOURNAL,) and "damaged" in trial.status.detail
        assert paper.lead_mm < 40


def test_the_doctor_finds_it(tmp_path):
    damage(tmp_path, simulated=False)
    with pytest.raises(JournalError, match="damaged"):
        checks._journal(tmp_path)


def test_the_simulator_feeds_nothing(tmp_path, capsys):
    damage(tmp_path, simulated=True)
    assert main(["simulate", "--count", "1", "--state", str(tmp_path)]) == 1
    out, error = capsys.readouterr()
    assert "damaged" in error and not out
