import os
import subprocess
import sys

from tests.firmware.hardware.board import STAND_INS, stand_in_board

PROGRAM = """
import sys
from notegate.cli import main
status = main(sys.argv[1:])
print(sorted({"numba", "numpy", "cv2", "picamera2", "sqlite3"} & set(sys.modules)))
sys.exit(status)
"""


def test_outputs_go_off_despite_a_broken_config_and_an_unwritable_folder(tmp_path):
    config, log = tmp_path / "notegate.toml", tmp_path / "gpio.log"
    config.write_text('host = oops\n[pins]\naccept_gate = { gpio = 4, active = "low" }\n')
    path = os.pathsep.join([str(STAND_INS), *sys.path])
    with stand_in_board(tmp_path):
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, "safe-off", "--config", config],
            env=os.environ | {"PYTHONPATH": path, "GPIO_LOG": str(log)},
            cwd="/proc",  # Not even root can write here.
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stdout, done.stderr) == (0, "Every output is off.\n[]\n", "")
    driven = dict(line.split()[1:] for line in log.read_text().splitlines())
    assert driven == dict.fromkeys(["17", "27", "23", "24", "25", "16", "26"], "0") | {"4": "1"}
