"""Memory over one long run: ``python -m tests.benchmarks.memory [NOTES [RENDERED]]``, on Linux."""

import subprocess
import sys
import tempfile
from pathlib import Path

from notegate.acceptor.standalone import Standalone
from notegate.config.machine import Machine
from tests.benchmarks.table import print_table
from tests.benchmarks.web import megabytes
from tests.firmware.cli.killing import NOTEGATE
from tests.kiosk import Kiosk

SAMPLES = 5


def loop_alone(notes):
    machine = Machine(cashbox_capacity=1_000_000, pictures_mb=1)
    with tempfile.TemporaryDirectory() as folder, Kiosk(Path(folder), machine=machine) as kiosk:
        kiosk.each_turn = Standalone(kiosk.port, kiosk.clock).turn
        values = (*kiosk.port.denominations, None)
        for number in range(1, notes + 1):
            kiosk.run_until(lambda: kiosk.port.status.accepting and not kiosk.rig.world.papers)
            kiosk.papers.clear()
            kiosk.events.clear()
            kiosk.insert(values[number % len(values)])
            if number % (notes // SAMPLES) == 0:
                yield megabytes(Path("/proc/self"), "Rss:")


def whole_command(notes):
    words = [*NOTEGATE, "simulate", "--json", "--count", str(2 * notes)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for number in range(1, notes + 1):
            process.stdout.readline()
            if number % (notes // SAMPLES) == 0:
                yield megabytes(Path(f"/proc/{process.pid}"), "Rss:")
        process.terminate()


def main(notes=15_000, rendered=250):
    runs = {
        f"Loop and journal, {notes:,} notes": loop_alone(notes),
        f"`notegate simulate`, {rendered:,} notes": whole_command(rendered),
    }
    print_table(
        ["Resident MB after", *(f"{100 * n // SAMPLES}%" for n in range(1, SAMPLES + 1))],
        [[name, *(f"{mb:.1f}" for mb in samples)] for name, samples in runs.items()],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
