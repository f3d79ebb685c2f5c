"""Notegate as a user gets it: installed in a fresh environment, away from the checkout."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module", params=["wheel", "git"])
def notegate(request, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)

    def run(*words):
        done = subprocess.run(words, cwd=home, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", home)
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run(home / "bin/pip", "wheel", "--no-deps", ROOT)
        (source,) = home.glob("*.whl")
    run(home / "bin/pip", "install", source)
    return lambda *words: run(home / "bin/notegate", *words)


def values_given(output):
    """For each picture given a value, whether that is the value of its folder."""
    lines = [json.loads(line) for line in output.splitlines()]
    credited = [one for one in lines if one.get("accepted") or one.get("outcome") == "credited"]
    return len(lines), [
        Path(one["file"]).parts[-3:-1] == (one["currency"], one["value"]) for one in credited
    ]


@pytest.mark.parametrize("command", [["simulate", "--json", "--notes"], ["recognise", "--json"]])
def test_real_notes_are_credited_and_strangers_are_not(notegate, notes, command):
    count, right = values_given(notegate(*command, notes / "lkr" / "test"))
    assert all(right)
    assert len(right) >= 0.99 * count > 0
    count, right = values_given(notegate(*command, notes / "strangers" / "test"))
    assert count and not right


def test_the_journal_agrees_with_the_simulated_cashbox(notegate):
    cashbox = re.search(r"Simulated cashbox: +(.+)", notegate("simulate", "--state", "state"))[1]
    assert re.search(rf"Credited: +{cashbox}", notegate("journal", "--state", "state"))
