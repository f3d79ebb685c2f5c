"""Where a user waits for the acceptor: ``python -m tests.benchmarks.service``, on Linux.

`notegate run` is measured on the real drivers over the tests' stand-in board, with its web process.
"""

import math
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from notegate.acceptor.loop import Acceptor, Setup
from notegate.acceptor.records import Event
from notegate.acceptor.standalone import Standalone
from notegate.acceptor.terms import EventKind
from notegate.config.calibration import nominal_calibration
from notegate.config.machine import Machine
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import shipped_pack
from notegate.rig import Output
from notegate.simulator.clocks import RealTime
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.offers import worn_test_note
from notegate.simulator.renderer import Renderer
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.script import Script
from notegate.simulator.session import simulated_journal
from tests.benchmarks.cache import cache_folder
from tests.benchmarks.table import Row, show
from tests.benchmarks.web import NOTES, fill, megabytes, timed
from tests.firmware.cli.killing import NOTEGATE
from tests.firmware.hardware.board import PI_4, STAND_INS
from tests.firmware.hardware.set_up import set_up

VERDICTS = 200
IDLE_S = 10
ON_BOARD = os.environ | {"PYTHONPATH": str(STAND_INS), "RPI_LGPIO_REVISION": PI_4}

# The stand-in camera streams at 56 fps and shows the empty stage under whichever lamp is lit.
RUN = """
import sys, lgpio, numpy, picamera2, notegate.cli
white, uv = numpy.load("frames.npy")
picamera2.PERIOD, picamera2.see = 1 / 56, lambda *_: (uv if lgpio.levels[25] else white).copy()
lgpio.levels.update({5: 0, 6: 0, 13: 0, 19: 0})
sys.exit(notegate.cli.main(["run", "--config", "notegate.toml"]))
"""


def time_verdicts(state):
    """From the motor's stop to the escrow event, which is published once it is on disk."""
    pack, calibration = shipped_pack("XTS"), nominal_calibration()
    inspector = Inspector(pack, calibration)
    inspector.warm_up()
    machine = Machine(feed_mm_per_s=1500, gate_s=0.005, debounce_s=0.005)  # Quick between notes.
    rig = SimulatedRig(machine, clock=RealTime())
    mishaps, rng, values = Mishaps(rig), np.random.default_rng(0), pack.denominations
    offers = (worn_test_note(values[number % len(values)], rng) for number in range(VERDICTS))
    drive, stops, times = rig.set, [], []

    def timing(output, on):
        drive(output, on)
        if (output, on) == (Output.FEED_FORWARD, False):
            stops.append(time.monotonic())

    def hear(news):
        if isinstance(news, Event) and news.kind is EventKind.ESCROW:
            times.append(1000 * (time.monotonic() - stops[-1]))

    def keep_going():
        host.turn()
        script.turn()
        return not (script.finished or script.stuck)

    rig.set = timing
    with simulated_journal(rig, mishaps, state) as journal:
        setup = Setup(machine, calibration.feed, values, inspector)
        acceptor = Acceptor(rig, rig.clock, journal, setup)
        host, script = (
            Standalone(acceptor.port, rig.clock),
            Script(rig, mishaps, acceptor.port, offers),
        )
        acceptor.port.subscribe(hear)
        acceptor.run(keep_going)
    what = f"Note stopped to verdict recorded, {len(times)} notes"
    return [
        Row(f"{what}, median", statistics.median(times), 100),
        Row(f"{what}, 99th percentile", sorted(times)[math.ceil(0.99 * len(times)) - 1], 100),
    ]


def time_commands(folder):
    fill(folder / "million")
    commands = {
        "`--help`": ["--help"],
        "`simulate --help`": ["simulate", "--help"],
        f"`journal`, {NOTES:,} notes": ["journal", "--state", "million"],
        "`resolve`, likewise": ["resolve", "--state", "million"],
        "`collect`, likewise": ["collect", "--state", "million"],
        "`safe-off`": ["safe-off", "--config", "notegate.toml"],
    }

    def seconds(words):
        def run():
            subprocess.check_output([*NOTEGATE, *words], cwd=folder, env=ON_BOARD)

        return statistics.median(timed(run, 7)) / 1000

    return [Row(f"{name}, median", seconds(words), 0.3, "s") for name, words in commands.items()]


@contextmanager
def running(folder):
    """Gives the process and the seconds until it told systemd that it was ready."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(600)
        notify = "@" + systemd.getsockname()[1:].decode()
        environment = ON_BOARD | {"NOTIFY_SOCKET": notify, "NUMBA_CACHE_DIR": str(folder / "numba")}
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, "-c", RUN], cwd=folder, env=environment) as process:
            try:
                assert b"READY=1\nSTATUS=running" in systemd.recv(4096)
                yield process, time.perf_counter() - start
            finally:
                process.terminate()


def measure_service(folder):
    starts = []
    for _ in range(6):
        with running(folder) as (_, seconds):
            starts.append(seconds)
    with running(folder) as (process, _):
        time.sleep(5)
        main = Path(f"/proc/{process.pid}")
        children = (
            pid for file in main.glob("task/*/children") for pid in file.read_text().split()
        )
        both = [main, *(Path(f"/proc/{pid}") for pid in children)]

        def cpu_s():
            stats = ((one / "stat").read_text().rpartition(")")[2].split() for one in both)
            return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")

        before = cpu_s()
        time.sleep(IDLE_S)
        idle, memory = (cpu_s() - before) / IDLE_S, sum(megabytes(one, "Rss:") for one in both)
    return [
        Row("`run` to ready, no compile cache", starts[0], 30, "s"),
        Row("`run` to ready, warm, median of 5", statistics.median(starts[1:]), 2, "s"),
        Row("`run` and its web process, resident memory", memory, 250, "MB"),
        Row("`run` and its web process, idle CPU", 100 * idle, 2, "%"),
    ]


def rows():
    folder = Path(tempfile.mkdtemp(dir=cache_folder()))  # /tmp may be in memory, and never sync.
    try:
        set_up(folder / "state")
        (folder / "notegate.toml").write_text('host = "standalone"\nstate = "state"\nweb.port = 0')
        np.save(folder / "frames.npy", [Renderer().render(white=True), Renderer().render(uv=True)])
        return [*time_verdicts(folder / "real"), *time_commands(folder), *measure_service(folder)]
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    show(rows())
