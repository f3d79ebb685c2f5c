"""`notegate journal`, `resolve` and `collect`."""

import csv
import io
import subprocess
import sys
from decimal import Decimal

import pytest

from notegate.acceptor.journal import Journal, driving
from notegate.acceptor.note import Note
from notegate.acceptor.terms import EventKind, Outcome
from notegate.cli import main
from notegate.money import Denomination
from notegate.rig import SystemClock
from notegate.simulator.mishap import Mishap
from tests.firmware.acceptor.scenarios import SCENARIOS
from tests.firmware.acceptor.trial import Trial

DIME = Denomination("XTS", Decimal("0.10"))
NAMES = ["=1+1", ' @SUM("a"),b', "-2\n+3", "\x1b[2Jதமிழ்.jpg", None]


@pytest.fixture
def command(tmp_path, capsys):
    """Runs a command on a journal of three credits, a return and a note in doubt."""
    outcomes = [*[Outcome.CREDITED] * 3, Outcome.RETURNED, Outcome.UNCERTAIN]
    with driving(tmp_path), Journal(tmp_path, SystemClock()) as journal:
        journal.announce(EventKind.STARTED, detail="XTS 0.1, XTS 1000")
        for number, (name, outcome) in enumerate(zip(NAMES, outcomes, strict=True), 1):
            note = Note(number, denomination=DIME if name else None, reason="jammed")
            journal.admit(note, name)
            journal.finish(note, outcome)

        def run(*words, status=0):
            assert main([*words, "--state", str(tmp_path)]) == status
            out, error = capsys.readouterr()
            return error if status else out

        yield run


def test_people_get_a_line_per_note_and_exact_totals(command):
    text = command("journal")
    assert "3 credited, 1 returned, 1 uncertain" in text and "XTS 0.3 in 3 notes" in text
    assert "\x1b" not in text and text.index("\n\n") == text.index("\n", text.index("     5  "))
    assert "3 earlier notes" in command("journal", "--last", "2")


def test_text_stays_text_in_a_spreadsheet(command):
    data = command("journal", "--csv").encode()
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert [row["file"] for row in rows] == [*(f"'{name}" for name in NAMES[:3]), NAMES[3], ""]
    assert [row["value"] for row in rows] == ["0.1"] * 3 + ["", ""]


def test_resolving_and_collecting(command):
    offered = [line.split()[:5] for line in command("resolve").splitlines()[2:]]
    assert offered == [
        ["notegate", "resolve", "5", f"{no}in_cashbox", "--state"] for no in ("", "not_")
    ]
    assert "never read" in command("resolve", "5", "in_cashbox", status=1)
    assert "does not wait" in command("resolve", "1", "not_in_cashbox", status=1)
    assert "XTS 1000.3" in command("resolve", "5", "in_cashbox", "--value", "xts", "1,000")
    assert "No note waits" in command("resolve")
    assert "Period:     1" in command("journal")
    assert "XTS 1000.3 in 4 notes" in command("collect", "--period", "1")
    assert "not open" in command("collect", "--period", "1", status=1)
    assert "none was recorded" in command("collect")
    assert "Credited:   XTS 0.3 in 3 notes\nIn cashbox: nothing" in command("journal")


@pytest.mark.parametrize("word", ["journal", "resolve", "collect"])
def test_a_folder_with_no_journal_is_named_and_left_empty(tmp_path, capsys, word):
    assert main([word, "--state", str(tmp_path)]) == 1
    assert f"{tmp_path}: there is no journal" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_listing_loads_no_heavy_library(command, tmp_path):
    code = (
        "import sys, notegate.cli; notegate.cli.main(sys.argv[1:]);"
        "sys.exit(bool({'numpy', 'numba', 'cv2'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, "journal", "--state", tmp_path], check=True)


def test_a_wrong_value_is_refused_when_resolving(tmp_path, capsys):
    with Trial(tmp_path) as trial:
        SCENARIOS[Mishap.EXIT_BLIND].play(trial)
        read = trial.journal.note(1).denomination
        other = next(value for value in trial.port.denominations if value != read)
    resolve = ["resolve", "1", "in_cashbox", "--state", str(tmp_path), "--value"]
    for value, cause in (("USD 999999", "not in the pack"), (str(other), "another value")):
        assert main([*resolve, *value.split()]) == 1
        assert cause in capsys.readouterr().err
    assert main([*resolve, *str(read).split()]) == 0
