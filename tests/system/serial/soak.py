"""One host driver against `notegate simulate`, over a bad cable and through power cuts."""

import itertools
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from notegate.acceptor.reader import JournalReader
from notegate.acceptor.terms import Delivery, EventKind, Outcome, Reason
from tests.system.serial.wire import Wire

HOSTS = Path(__file__).parent / "hosts"
NOTEGATE = Path(sys.executable).with_name("notegate")
STALL_S = 120
"""With no note finished for this long, the run has failed."""


@dataclass(frozen=True)
class Driver:
    protocol: str
    program: str
    mode: tuple = ()
    stalls_on_noise: bool = False

    def command(self, port):
        runner = "node" if self.program.endswith(".js") else sys.executable
        return [runner, HOSTS / self.program, port, *self.mode]


DRIVERS = {
    "essp6": Driver("ssp", "essp6_host.py"),
    "smiley-plain": Driver("ssp", "ssp_host.js", ("plain",)),
    "smiley-encrypted": Driver("ssp", "ssp_host.js", ("encrypted",)),
    "cashcode-bv": Driver("ccnet", "ccnet_host.js", stalls_on_noise=True),
    "id003-polled": Driver("id003", "id003_host.py", ("polled",)),
    "id003-interrupt": Driver("id003", "id003_host.py", ("interrupt",)),
}


@dataclass(frozen=True)
class Result:
    notes: list
    counted: list
    """The values that the host credited, in order."""
    happened: Counter

    def values(self, *deliveries):
        return [note.denomination.value for note in self.notes if note.delivery in deliveries]

    @property
    def returns(self):
        return sum(note.reason == Reason.HOST_RETURNED for note in self.notes)

    def check(self):
        """The host counted each delivered credit once, and nothing else that is not flagged."""
        credits = [note for note in self.notes if note.outcome is Outcome.CREDITED]
        flagged = [note for note in credits if note.delivery is not Delivery.DELIVERED]
        assert all(note.delivery is Delivery.UNKNOWN for note in flagged)
        assert len(flagged) <= self.happened["device restarts"] + self.happened["host restarts"]
        possible = (
            [note.denomination.value for note in credits if note not in missed]
            for size in range(len(flagged) + 1)
            for missed in itertools.combinations(flagged, size)
        )
        assert self.counted in possible, (self.counted, credits)
        assert self.counted and self.returns
        assert all(self.happened[what] for what in ("dropped", "corrupted", "device restarts"))


def credit_on_its_way(journal):
    return any(note.delivery is Delivery.SENDING for note in journal.notes(limit=1))


def note_in_escrow(journal):
    return journal.events(journal.last_seq() - 1)[-1].kind is EventKind.ESCROW


def between_notes(journal):
    return any(note.delivery is Delivery.DELIVERED for note in journal.notes(limit=1))


class Soak:
    def __init__(self, driver, folder, one_in, seed):
        self._driver, self._folder, self._seed = driver, folder, seed
        self._wire = Wire(folder / "device", one_in, seed)
        self._happened = Counter()
        self._corrupted = 0
        self._device = self._start_device()
        self._host = None

    def run(self, notes, cuts):
        """Feed `notes`, killing the device at each of the moments in `cuts`, evenly spaced."""
        self._until(lambda: (self._folder / "device").exists(), with_host=False)
        self._host = self._start_host()
        with JournalReader(self._folder / "state") as journal:
            due = {notes * (n + 1) // (len(cuts) + 1): cut for n, cut in enumerate(cuts)}
            for count in range(1, notes + 1):
                self._until(lambda n=count: sum(journal.totals().outcomes.values()) >= n)
                if count in due:
                    self._until(lambda cut=due[count]: cut(journal))
                    self._restart_device()
            self._until(lambda: between_notes(journal))
            self._stop(self._device)
            self._stop(self._host)
            lines = (self._folder / "host.log").read_text().splitlines()
            counted = [Decimal(x.split()[-1]) for x in lines if x.startswith("kiosk credit")]
            return Result(list(journal.all_notes()), counted, self._happened + self._wire.faults)

    def close(self):
        for process in filter(None, (self._device, self._host)):
            process.kill()
            process.wait()
        self._wire.close()

    def _until(self, condition, with_host=True):
        give_up = time.monotonic() + STALL_S
        while not condition():
            assert time.monotonic() < give_up, f"stalled: see the logs in {self._folder}"
            assert self._device.poll() is None, (self._folder / "device.log").read_text()
            if with_host:
                self._mind_host()
            time.sleep(0.02)

    def _mind_host(self):
        """Start the kiosk again when it gives up, as its supervisor would."""
        corrupted = self._wire.faults["corrupted"]
        if self._driver.stalls_on_noise and corrupted > self._corrupted:
            time.sleep(0.05)
            self._stop(self._host)
        self._corrupted = corrupted
        if self._host.poll() is not None:
            log = (self._folder / "host.log").read_text()
            assert "AssertionError" not in log, log
            self._happened["host restarts"] += 1
            self._host = self._start_host()

    def _restart_device(self):
        self._wire.cut = True
        self._device.kill()
        self._device.wait()
        self._wire.unplug_device()
        self._happened["device restarts"] += 1
        self._device = self._start_device()
        self._until(lambda: (self._folder / "device").exists(), with_host=False)
        self._wire.cut = False

    def _start_device(self):
        options = {
            "--protocol": self._driver.protocol,
            "--pty": self._folder / "device",
            "--state": self._folder / "state",
            "--seed": self._seed + self._happened["device restarts"],
        }
        words = [str(word) for option in options.items() for word in option]
        return self._start([NOTEGATE, "simulate", *words], "device.log")

    def _start_host(self):
        self._wire.replug_host()
        return self._start(self._driver.command(self._wire.host_port), "host.log")

    def _start(self, command, log):
        with (self._folder / log).open("a") as output:
            return subprocess.Popen(command, stdout=output, stderr=output)

    @staticmethod
    def _stop(process):
        process.terminate()
        process.wait(30)


def soak(name, folder, *, notes, cuts, one_in, seed=1):
    with closing(Soak(DRIVERS[name], folder, one_in, seed)) as run:
        return run.run(notes, cuts)
