"""Real SIGKILLs of `notegate simulate`. Each run forks from a process that has done the imports."""

import json
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter

from notegate.acceptor.reader import JournalReader
from notegate.cli import main
from notegate.config.machine import Machine
from notegate.simulator.memory import Memory
from notegate.simulator.world import World

NOTEGATE = [sys.executable, "-c", "import sys, notegate.cli; sys.exit(notegate.cli.main())"]


def cashbox(state):
    world = World(Machine(), 1.0, 0.0, lambda: None)
    Memory(state, world).close()
    return +world.stacked


def worth(note):
    return f"{note['currency']} {note['value']}"


def simulate(state, count, seed):
    os.dup2(os.open(state / "printed", os.O_WRONLY | os.O_APPEND | os.O_CREAT), 1)
    sys.exit(main(["simulate", "--json", f"--state={state}", f"--count={count}", f"--seed={seed}"]))


def kill_again_and_again(state, kills):
    """Gives the journal's notes and the printed ones, once they have been checked.

    Rendering takes most of a run's time. So that kills meet the gate and the credit too, two in
    three come within a few milliseconds of an event.
    """
    context, rng = multiprocessing.get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload(["notegate.cli.simulation"])

    def start(count, seed=0):
        process = context.Process(target=simulate, args=(state, count, seed))
        process.start()
        return process

    start(0).join()
    for seed in range(kills):
        with JournalReader(state) as journal:
            wanted = journal.last_seq() + rng.randint(3, 6)
            process = start(1000, seed)
            while process.is_alive() and journal.last_seq() < wanted:
                time.sleep(0.001)
        time.sleep(rng.uniform(0, rng.choice([0.003, 0.01, 0.15])))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
    start(0).join()
    return _check(state)


def _check(state):
    listed = subprocess.check_output([*NOTEGATE, "journal", "--state", state, "--json"], text=True)
    notes, told = (
        [json.loads(line) for line in text.splitlines()]
        for text in (listed, (state / "printed").read_text())
    )
    assert [note["id"] for note in notes] == list(range(1, len(notes) + 1))
    assert len({note["id"] for note in told}) == len(told), "a note was printed twice"
    assert all(notes[note["id"] - 1] == note for note in told), "a printed note is not on disk"
    credited, doubtful = (
        Counter(worth(note) for note in notes if note["outcome"] == outcome)
        for outcome in ("credited", "uncertain")
    )
    assert credited <= cashbox(state) <= credited + doubtful
    return notes, told
