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
TESTS = "tests/firmware/acceptor"

# Each guard's module, its code, the code without it, and words of the tests that must fail.
GUARDS = {
    "intent before the gate": (
        "custody",
        "if self._books.attempt(partial(self._journal.save, note)) is None:",
        "if False:",
        "goes_through_the_states",
    ),
    "host's consent": (
        "handling",
        "if note.consented and not note.reason:",
        "if not note.reason:",
        "late_stack",
    ),
    "exit beam sees the note": (
        "movements",
        "elif self._has_passed(sensors, followed):",
        "elif travel > self._allowed_mm:",
        "only_doubt and exit_blind",
    ),
    "travel matches the note": (
        "movements",
        "abs(span - self._length_mm) <= tolerance",
        "True",
        "blink",
    ),
    "overrun past a fluttering edge": (
        "movements",
        "= OVERRUN_MM + ",
        "= ",
        "only_doubt and bouncing",
    ),
    "a window is no end": (
        "movements",
        "2 * max(self._unseen_window_mm, 0.0)",
        "0",
        "window_is_not",
    ),
    "pull while moving": (
        "movements",
        "- sensors.counts) > PULL_MM",
        "- sensors.counts) > 1e9",
        "only_doubt and pull_",
    ),
    "pull on the stage": ("handling", "- counts) > PULL_MM", "- counts) > 1e9", "pulled_in_escrow"),
    "moved by hand in a jam": (
        "handling",
        "if stack.spent or beams.",
        "if False and beams.",
        "by_hand",
    ),
    "no credit for a flawed passage": (
        "custody",
        "if note.reason is None:",
        "if True:",
        "only_doubt and wheel_slip",
    ),
    "doubt is flagged": (
        "custody",
        "if note.phase is Phase.AT_INLET:\n                self._f",
        "if True:\n                self._f",
        "operator_takes_out",
    ),
    "inlet alone clears nothing": (
        "custody",
        "self.stacking and left_stage",
        "self.stacking",
        "does_not_clear",
    ),
    "second note clears nothing": (
        "custody",
        "left_stage and not self.followed",
        "left_stage",
        "does_not_clear",
    ),
    "second note is recorded": (
        "handling",
        "if not stack.failure and self._admit_follower() and not stack.near_flap:",
        "if False:",
        "only_doubt and second_note_late",
    ),
    "second note is risked once": (
        "custody",
        "self.place(follower, Phase.STACKING)",
        "pass",
        "do_not_lose",
    ),
    "returned means taken": (
        "handling",
        "or self._beams.steadily(Input.INLET, False)",
        "or True",
        "only_doubt and not_collected",
    ),
    "notes outlast a restart": (
        "custody",
        "self._journal.unfinished()",
        "[]",
        "every_step and credited",
    ),
    "one outcome per note": (
        "journal",
        "note.id)[0][0] is not None:",
        "note.id)[0][0] == 0:",
        "told_once",
    ),
    "failed writes are kept": ("books", "self._backlog.append(write)", "pass", "told_once"),
    "full sync": ("database", "synchronous = FULL", "synchronous = OFF", "full_sync"),
    "fraud latches": (
        "handling",
        "self._books.eventually(self._books.journal.accuse)",
        "pass",
        "fraud_outlasts",
    ),
    "a blind exit beam latches": (
        "custody",
        "Fault.EXIT_BEAM if unseen else None",
        "None",
        "only_doubt and exit_blind",
    ),
    "no stack without a cashbox": (
        "handling",
        "Fault.JOURNAL, Fault.CASHBOX_REMOVED",
        "Fault.JOURNAL",
        "missing_cashbox",
    ),
    "output deadlines": ("outputs", "now >= since + self._limits[output]", "False", "crawling"),
    "motor off while writing": (
        "loop",
        "port, outputs.rest)",
        "port, lambda: None)",
        "only_doubt and snag",
    ),
    "outputs off at exit": ("loop", "self._outputs.all_off()", "pass", "error_in_mid"),
    "lease runs out": ("handling", "if self._now >= lease.until:", "if False:", "silent_host"),
    "escrow runs out": ("handling", "self._now >= self.escrow_until", "False", "late_stack"),
    "stale frames": ("shoot", "frame.exposed_at < after", "False", "never_judged"),
    "credit is delivered once": (
        "books",
        "owed.delivery is Delivery.SENDING or",
        "False or",
        "on_its_way",
    ),
}


def first_failure(module, guard, without, words):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT / "firmware/notegate", Path(folder, "notegate"))
        path = copy / "acceptor" / f"{module}.py"
        source = path.read_text()
        assert source.count(guard) == 1, f"{path.name} no longer has this once: {guard}"
        path.write_text(source.replace(guard, without))
        pytest = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider"]
        environment = os.environ | {"PYTHONPATH": folder}
        done = subprocess.run(
            [*pytest, TESTS, "-k", words], cwd=ROOT, env=environment, capture_output=True, text=True
        )
    failed = re.search(r"^(?:FAILED|ERROR) \S+::(\S+)", done.stdout, re.M)
    assert failed or done.returncode == 0, done.stdout
    return failed and failed[1]


def main(word=""):
    all_words = " or ".join(f"({change[-1]})" for change in GUARDS.values())
    assert not first_failure("loop", "BEAT_S = ", "BEAT_S = ", all_words), "they fail as it is"
    missed = 0
    for name, change in GUARDS.items():
        if word in name:
            failure = first_failure(*change)
            missed += not failure
            print(f"{name:<32}{failure or 'NO TEST FAILS'}", flush=True)
    return missed > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
