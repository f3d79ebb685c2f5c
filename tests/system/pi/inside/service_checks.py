"""Runs in a booted container, in this order: the shipped unit under real systemd."""

import json
import os
import signal
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

from notegate.config import DEFAULT_PATH
from notegate.config.hardware import Pins
from notegate.rig import Output
from tests.firmware.hardware.board import eventually
from tests.firmware.hardware.set_up import SLOW_MACHINE, set_up

STATE, CACHE = Path("/var/lib/notegate"), Path("/var/cache/notegate")
UNIT = Path("/etc/systemd/system/notegate.service")
MOTOR = Pins().feed_forward.gpio


def run(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(autouse=True)
def log_of_a_failure(request):
    yield
    if request.session.testsfailed:
        print(run("journalctl", "--unit=notegate", "--lines=40"))


def show(name):
    return run("systemctl", "show", "--value", f"--property={name}", "notegate")


def patiently(probe):
    return eventually(probe, lambda _: time.sleep(0.1))


def ready(other_than=0):
    """The main process, once the unit is active."""
    patiently(lambda: show("MainPID") != str(other_than) and show("SubState") == "running")
    return int(show("MainPID"))


def ask(path):
    token = (STATE / "token").read_text().strip()
    headers = {"Authorization": f"Bearer {token}"}
    request = urllib.request.Request(f"http://127.0.0.1:8420/api/{path}", headers=headers)
    with urllib.request.urlopen(request, timeout=60) as reply:
        return json.load(reply)


def credits():
    lines = run("notegate", "journal", "--json").splitlines()
    return sum(json.loads(line)["outcome"] == "credited" for line in lines)


def take_a_note(pid):
    patiently(lambda: ask("status")["state"] == "idle")
    before = credits()
    os.kill(pid, signal.SIGUSR1)
    patiently(lambda: credits() == before + 1)


def driven():
    """(process, GPIO, level) of every write so far."""
    return [tuple(map(int, line.split())) for line in (STATE / "gpio.log").read_text().splitlines()]


def test_the_unit_is_well_formed_and_scores_at_most_3():
    run("systemd-analyze", "verify", "--recursive-errors=no", UNIT)
    print(run("systemctl", "--version").splitlines()[0])
    print(run("systemd-analyze", "security", "--threshold=30", "notegate").splitlines()[-1])


def test_it_starts_at_boot_without_privilege_and_says_what_to_do():
    status = Path(f"/proc/{ready()}/status").read_text()
    assert "CapBnd:\t0000000000000000" in status and "Seccomp:\t2" in status
    assert "Uid:\t0\t" not in status
    assert show("NRestarts") == "0"
    assert "notegate-calibrate wizard" in show("StatusText")
    assert ask("status")["state"] == "disabled"
    patiently(lambda: "notegate-calibrate wizard" in run("journalctl", "--unit=notegate"))


def test_once_it_is_ready_a_note_compiles_nothing():
    set_up(STATE)
    DEFAULT_PATH.write_text(f'host = "standalone"\n{SLOW_MACHINE}')
    run("systemctl", "restart", "notegate")
    compiled = set(CACHE.rglob("*.nbc"))
    take_a_note(ready())
    assert compiled and set(CACHE.rglob("*.nbc")) == compiled


def test_an_idle_loop_feeds_the_watchdog():
    pid, fed = ready(), set()
    patiently(lambda: fed.add(show("WatchdogTimestampMonotonic")) or len(fed) > 6)
    assert ready() == pid


def test_a_hang_with_the_motor_on_ends_in_safe_outputs_and_a_restart():
    hung = ready()
    os.kill(hung, signal.SIGUSR2)
    restarted = ready(other_than=hung)
    writes = driven()
    last = max(index for index, write in enumerate(writes) if write[0] == hung)
    assert writes[last] == (hung, MOTOR, 1)
    following = writes[last + 1 : last + 1 + len(Output)]
    (safe_off,) = {pid for pid, _, _ in following}
    assert safe_off not in (hung, restarted)
    assert [write[1:] for write in following] == [(Pins()[output].gpio, 0) for output in Output]
    assert "Failed with result 'watchdog'" in run("journalctl", "--unit=notegate")
    take_a_note(restarted)


def test_it_restarts_for_ever_and_mends_an_emptied_compile_cache():
    index = next(CACHE.rglob("grey.*.nbi"))
    index.write_bytes(b"")
    pid = ready()
    for _ in range(6):  # By default systemd gives up after five.
        os.kill(pid, signal.SIGKILL)
        pid = ready(other_than=pid)
    assert index.stat().st_size > 0
    assert show("StartLimitIntervalUSec") == "0"


def test_the_doctor_tells_of_a_stop_and_runs_from_a_private_folder():
    run("systemctl", "stop", "notegate")
    assert show("Result") == "success"
    stand_ins = ["PYTHONPATH=/src/tests/firmware/hardware/stand_ins", "RPI_LGPIO_REVISION=c03114"]
    doctor = ["runuser", "-u", "notegate", "--", "env", *stand_ins, "notegate", "doctor"]
    doctor[-2:-2] = [f"NUMBA_CACHE_DIR={CACHE}"]  # This only saves compiling again.
    report = subprocess.run(doctor, cwd="/root", text=True, capture_output=True).stdout
    for part in ("state folder", "journal", "boot settings", "pins, encoder", "pack"):
        assert f"ok    {part}" in report, report


def test_an_upgrade_replaces_the_running_service_and_keeps_its_journal():
    run("systemctl", "start", "notegate")
    old, before = ready(), credits()
    offline = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/opt/wheels"}
    assert "Installed and starting" in run("/src/systemd/install.sh", env=offline)
    command = Path(f"/proc/{ready(other_than=old)}/cmdline").read_text()
    assert command.startswith(str(Path("/opt/notegate/current").readlink()))
    assert credits() == before > 0
