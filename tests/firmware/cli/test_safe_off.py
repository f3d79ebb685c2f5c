import os
import subprocess
import sys

import pytest

from notegate.config import pins_in_use
from notegate.config.hardware import Pin, Pins
from tests.firmware.hardware.board import STAND_INS, stand_in_board

MOVED = 'accept_gate = { gpio = 4, active = "low" }\n'
OFF = dict.fromkeys(["17", "27", "23", "24", "25", "16", "26"], "0") | {"4": "1"}
PROGRAM = """
import sys
from notegate.cli import main
status = main(sys.argv[1:])
print(sorted({"numba", "numpy", "cv2", "picamera2", "sqlite3"} & set(sys.modules)))
sys.exit(status)
"""


def safe_off(folder, config):
    """Runs the command as systemd would. Returns how it ended, and each pin's level."""
    (folder / "notegate.toml").write_text(config)
    log, path = folder / "gpio.log", os.pathsep.join([str(STAND_INS), *sys.path])
    log.touch()
    with stand_in_board(folder):
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, "safe-off", "--config", folder / "notegate.toml"],
            env=os.environ | {"PYTHONPATH": path, "GPIO_LOG": str(log)},
            cwd="/proc",  # Not even root can write here.
            capture_output=True,
            text=True,
        )
    return done, dict(line.split()[1:] for line in log.read_text().splitlines())


def test_outputs_go_off_without_numba_or_the_camera(tmp_path):
    done, driven = safe_off(tmp_path, f'host = "http"\n[pins]\n{MOVED}')
    assert (done.returncode, done.stdout, done.stderr) == (0, "Every output is off.\n[]\n", "")
    assert driven == OFF


@pytest.mark.parametrize("since", ["host = oops", 'host = "http"'])
def test_the_pins_that_the_service_started_with_are_used(tmp_path, monkeypatch, since):
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    pins_in_use.remember(Pins(accept_gate=Pin(4, "low")))
    assert safe_off(tmp_path, since)[1] == OFF


def test_polarity_is_never_guessed(tmp_path):
    done, driven = safe_off(tmp_path, f'host = "http"\n[pin]\n{MOVED}')
    assert (done.returncode, driven) == (1, {})
    assert "pin" in done.stderr
