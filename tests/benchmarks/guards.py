"""Remove each guard on the money from a copy of the code, and see a test fail.

Run it as ``python -m tests.benchmarks.guards [WORD]``. WORD picks the guards whose name has it.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTS = [f"tests/firmware/acceptor/test_{name}.py" for name in ("faults", "commands", "loop")]
TESTS += [f"tests/firmware/acceptor/test_{name}.py" for name in ("journal", "money")]

GUARDS = {
    "intent before the gate": (
        "custody",
        "if self._books.attempt(partial(self._journal.save, note)) is None:",
        "if False:",
    ),
    "no gate if the intent fails": (
        "handling",
        "if self._custody.intend_to_stack(note):",
        "if self._custody.intend_to_stack(note) or True:",
    ),
    "host's consent": ("handling", "if note.consented and not note.reason:", "if not note.reason:"),
    "exit beam sees the note": (
        "movements",
        "elif self._has_passed(sensors, followed):",
        "elif travel > self._allowed_mm:",
    ),
    "travel matches the note": ("movements", "abs(span - self._length_mm) <= tolerance", "True"),
    "overrun past a fluttering edge": ("movements", "tolerance, OVERRUN_MM", "tolerance, 0"),
    "pull while moving": ("movements", "- sensors.counts) > PULL_MM", "- sensors.counts) > 1e9"),
    "pull on the stage": ("handling", "- counts) > PULL_MM", "- counts) > 1e9"),
    "moved by hand in a jam": ("handling", "if stack.spent or beams.", "if False and beams."),
    "no credit for a flawed passage": ("custody", "if note.reason is None:", "if True:"),
    "doubt is flagged": (
        "custody",
        "if note.phase is Phase.AT_INLET:\n                self._f",
        "if True:\n                self._f",
    ),
    "inlet alone clears nothing": ("custody", "self.stacking and left_stage", "self.stacking"),
    "second note clears nothing": ("custody", "left_stage and not self.followed", "left_stage"),
    "second note is recorded": (
        "handling",
        "if not stack.failure and self._admit_follower() and not stack.near_flap:",
        "if False:",
    ),
    "second note is risked once": ("custody", "self.place(follower, Phase.STACKING)", "pass"),
    "returned means taken": ("handling", "or self._beams.steadily(Input.INLET, False)", "or True"),
    "notes outlast a restart": ("custody", "self._journal.unfinished()", "[]"),
    "one outcome per note": ("journal", "note.id)[0][0] is not None:", "note.id)[0][0] == 0:"),
    "failed writes are kept": ("books", "self._backlog.append(write)", "pass"),
    "full sync": ("database", "synchronous = FULL", "synchronous = OFF"),
    "fraud latches": ("handling", "self._books.eventually(self._books.journal.accuse)", "pass"),
    "a blind exit beam latches": ("custody", "Fault.EXIT_BEAM if unseen else None", "None"),
    "no stack without a cashbox": (
        "handling",
        "Fault.JOURNAL, Fault.CASHBOX_REMOVED",
        "Fault.JOURNAL",
    ),
    "output deadlines": ("outputs", "now >= since + self._limits[output]", "False"),
    "motor off while writing": ("loop", "port, outputs.rest)", "port, lambda: None)"),
    "outputs off at exit": ("loop", "self._outputs.all_off()", "pass"),
    "lease runs out": ("handling", "if self._now >= lease.until:", "if False:"),
    "escrow runs out": ("handling", "self._now >= self.escrow_until", "False"),
    "stale frames": ("shoot", "frame.exposed_at < after", "False"),
    "credit is delivered once": ("books", "owed.delivery is Delivery.SENDING or", "False or"),
}


def first_failure(module, guard, without):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT / "firmware/notegate", Path(folder, "notegate"))
        path = copy / "acceptor" / f"{module}.py"
        source = path.read_text()
        assert source.count(guard) == 1, f"{path.name} no longer has this once: {guard}"
        path.write_text(source.replace(guard, without))
        pytest = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider"]
        environment = os.environ | {"PYTHONPATH": folder}
        done = subprocess.run(
            [*pytest, *TESTS], cwd=ROOT, env=environment, capture_output=True, text=True
        )
    failed = re.search(r"^(?:FAILED|ERROR) \S+::(\S+)", done.stdout, re.M)
    assert failed or done.returncode == 0, done.stdout
    return failed and failed[1]


def main(word=""):
    assert not first_failure("loop", "BEAT_S = ", "BEAT_S = "), "the tests fail as they are"
    missed = 0
    for name, change in GUARDS.items():
        if word in name:
            failure = first_failure(*change)
            missed += not failure
            print(f"{name:<32}{failure or 'NO TEST FAILS'}", flush=True)
    return missed > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
