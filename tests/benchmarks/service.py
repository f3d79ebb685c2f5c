"""`notegate run` and `safe-off` as systemd starts them, on rpi-lgpio with stand-in devices."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.table import Row, show
from tests.firmware.hardware.board import PI_4, STAND_INS
from tests.firmware.hardware.set_up import set_up

NOTEGATE = Path(sys.executable).with_name("notegate")


def safe_off_s(config, environment):
    start = time.perf_counter()
    command = [NOTEGATE, "safe-off", "--config", config]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def ready_s(config, environment):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(600)
        address = {"NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode()}
        command, start = [NOTEGATE, "run", "--config", config], time.perf_counter()
        with subprocess.Popen(command, env=environment | address, stderr=subprocess.DEVNULL) as run:
            try:
                assert b"READY=1\nSTATUS=running" in systemd.recv(4096)
                return time.perf_counter() - start
            finally:
                run.terminate()


def rows():
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "notegate.toml")
        config.write_text('host = "http"\nstate = "state"\n[web]\nport = 0\n')
        set_up(Path(folder, "state"))
        environment = os.environ | {"PYTHONPATH": str(STAND_INS), "RPI_LGPIO_REVISION": PI_4}
        environment |= {"NUMBA_CACHE_DIR": f"{folder}/numba", "OPENBLAS_NUM_THREADS": "1"}
        cold = ready_s(config, environment)
        warm = statistics.median(ready_s(config, environment) for _ in range(5))
        safe = statistics.median(safe_off_s(config, environment) for _ in range(11))
    return [
        Row("`run`: start to ready, no compile cache", cold, 30, "s"),
        Row("`run`: start to ready, warm compile cache", warm, 2, "s"),
        Row("`safe-off`", safe, 0.3, "s"),
    ]


if __name__ == "__main__":
    show(rows())
