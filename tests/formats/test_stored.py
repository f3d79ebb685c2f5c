"""What users stored with a release opens, whole, in every later one.

The numbered folders hold files as each format version wrote them. They are never rewritten.
"""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from notegate.cli import main
from notegate.config import load_config
from notegate.config.calibration import load_calibration
from notegate.errors import NotegateError
from notegate.recognition.pack import Pack
from notegate.recognition.recogniser import Recogniser
from notegate.simulator.xts import XTS_SIZES
from tests.views import xts_view

FIRST = Path(__file__).with_name("1")


def test_a_pack_still_recognises_its_notes():
    pack = Pack.load(FIRST / "two_values.pack")
    assert pack.sizes == dict(list(XTS_SIZES.items())[:2])
    for note in pack.denominations:
        assert Recogniser(pack).judge(xts_view(note), xts_view(note, True)).denomination == note


def test_a_calibration_keeps_every_figure():
    path = FIRST / "calibration.json"
    stored = json.loads(path.read_text())
    loaded = json.loads(msgspec.json.encode(load_calibration(path, simulated=True)))
    assert loaded == stored


def test_a_config_keeps_its_settings():
    config = load_config(FIRST / "notegate.toml")
    assert (config.host, config.pack, config.machine.cashbox_capacity) == ("ccnet", "LKR", 350)


def test_a_config_of_a_later_version_says_so(tmp_path):
    (tmp_path / "later.toml").write_text('version = 2\nhost = "http"\nnew_key = 1\n')
    with pytest.raises(NotegateError, match="version is 2"):
        load_config(tmp_path / "later.toml")


def test_a_journal_keeps_its_notes_and_takes_more(tmp_path, capsys):
    shutil.copy(FIRST / "journal.sqlite", tmp_path)
    assert main(["simulate", "--state", str(tmp_path), "--count", "1"]) == 0
    capsys.readouterr()
    assert main(["journal", "--state", str(tmp_path), "--json"]) == 0
    *old, new = capsys.readouterr().out.splitlines()
    assert old == (FIRST / "journal.jsonl").read_text().splitlines()
    assert json.loads(new)["id"] == len(old) + 1
