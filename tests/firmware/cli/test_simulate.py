"""`notegate simulate`, with the real renderer and recognition."""

import json
import shutil
from collections import Counter

import pytest

from notegate.acceptor.journal import Journal, driving
from notegate.acceptor.note import Note, Phase
from notegate.acceptor.reader import JournalReader
from notegate.cli import main
from notegate.rig import SystemClock
from tests.firmware.cli.killing import cashbox, kill_again_and_again, worth

FIELDS = ["id", "file", "outcome", "currency", "value", "reason"]


def lines(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_the_demo_credits_every_test_note_and_nothing_else(capsys):
    assert main(["simulate"]) == 0
    *_, counts, credited, truth = (text := capsys.readouterr().out).splitlines()
    rows = [line for line in text.splitlines() if line[:6].strip().isdigit()]
    assert [("credited" in row) for row in rows] == [("test note" in row) for row in rows]
    assert f"{len(rows) * 2 // 3} credited, {len(rows) // 3} returned, 0 uncertain" in counts
    assert credited.split(":")[1].strip() == truth.split(":")[1].strip()


def test_the_journal_lists_what_was_printed_and_a_seed_repeats_it(tmp_path, capsys):
    words = ["simulate", "--json", "--count", "3", "--seed", "7"]
    assert main([*words, "--state", str(tmp_path)]) == 0
    printed = lines(capsys)
    assert [list(note) for note in printed] == [FIELDS] * 3
    assert [worth(note) in note["file"] for note in printed] == [True, True, False]
    assert (main(words), lines(capsys)) == (0, printed)
    assert (main(["journal", "--state", str(tmp_path), "--json"]), lines(capsys)) == (0, printed)
    with JournalReader(tmp_path) as journal:
        assert journal.picture(3).startswith(b"\xff\xd8")


def test_real_photographs_are_credited_and_a_bad_file_stops_nothing(notes, tmp_path, capsys):
    folder = tmp_path / "notes"
    for picture in sorted((notes / "lkr/test").rglob("*.jpg"))[::40]:
        (value := folder / "LKR" / picture.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, value)
    shutil.copy(min((notes / "strangers").rglob("*.jpg")), folder / "stranger.jpg")
    (folder / "LKR/20/broken.jpg").write_bytes(b"not a picture")
    assert main(["simulate", "--json", "--notes", str(folder), "--state", str(tmp_path)]) == 1
    out, error = capsys.readouterr()
    assert "broken.jpg" in error and error.count("\n") == 1
    *good, stranger = map(json.loads, out.splitlines())
    assert [note["value"] for note in good] == [note["file"].split("/")[-2] for note in good]
    assert (len(good), stranger["outcome"]) == (10, "returned")
    assert cashbox(tmp_path) == Counter(map(worth, good))


def test_pictures_in_no_values_folder_are_not_refused_for_their_size(notes, tmp_path, capsys):
    folders = sorted((notes / "lkr/test/LKR").iterdir())
    for folder in folders:
        shutil.copy(min(folder.iterdir()), tmp_path / f"{folder.name}.jpg")
    assert main(["simulate", "--notes", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert f"Credited:   LKR {sum(int(folder.name) for folder in folders)} in 6 notes" in out
    assert "Simulated cashbox: 6 unlabelled notes" in out


@pytest.mark.parametrize(
    ("mishap", "fault"),
    [("uv_lamp_dead", "uv_lamp"), ("white-lamp-dead", "white_lamp"), ("jam_stage", "jam")],
)
def test_a_fault_strikes_at_its_note_and_the_run_goes_on(capsys, mishap, fault):
    assert main(["simulate", "--json", "--count", "4", "--fault", f"{mishap}@2"]) == 0
    out, error = capsys.readouterr()
    outcomes = [json.loads(line)["outcome"] for line in out.splitlines()]
    assert outcomes == ["credited", "returned", "returned", "credited"]
    assert f"fault: {fault}." in error and f"cleared: {fault}" in error


def test_fraud_stops_the_run_until_the_operator_resolves_it(tmp_path, capsys):
    state = ["--state", str(tmp_path)]
    assert main(["simulate", "--count", "2", "--fault", "pull_after_credit", *state]) == 1
    assert "keeps its fraud fault" in capsys.readouterr().err
    assert main(["simulate", "--count", "1", *state]) == 1
    assert main(["resolve", "1", "not_in_cashbox", *state]) == 0
    assert main(["simulate", "--count", "1", *state]) == 0


def test_a_full_cashbox_is_emptied_and_the_run_goes_on(tmp_path, capsys):
    (config := tmp_path / "c.toml").write_text('host = "http"\n[machine]\ncashbox_capacity = 1')
    assert main(["simulate", "--json", "--count", "2", "--config", str(config)]) == 0
    assert [note["outcome"] for note in lines(capsys)] == ["credited"] * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--notes", "absent"], "absent: no such folder"),
        (["--notes", "empty"], "empty: there are no pictures"),
        (["--pack", "file"], "file: "),
        (["--state", "file"], "file: "),
        (["--protocol", "ssp"], "go together"),
        (["--count", "8", "--fault", "jam_gate@99"], "feeds no note 99"),
        (["--serve", "--port", "0", "--fault", "snag"], "feeds no note 1"),
        (["--fault", "jam_gate@999"], "feeds no note 999"),
        (["--port", "1"], "need --serve"),
        (["--serve", "--port", "70000"], "port"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").write_text("text")
    assert main(["simulate", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_run_with_nothing_to_feed_still_settles_what_a_kill_left(tmp_path, capsys):
    with driving(tmp_path, simulated=True), Journal(tmp_path, SystemClock()) as journal:
        journal.admit(Note(1, Phase.STACKING), None)
    assert main(["simulate", "--json", "--count", "0", "--state", str(tmp_path)]) == 0
    assert [(note["outcome"], note["reason"]) for note in lines(capsys)] == [
        ("uncertain", "power_cut")
    ]


def test_real_kills_lose_no_credit_and_duplicate_none(tmp_path):
    notes, _ = kill_again_and_again(tmp_path, kills=6)
    assert len(notes) >= 6


def test_each_pulse_train_is_printed_and_adds_up_to_its_note(capsys):
    assert main(["simulate", "--protocol", "pulse", "--count", "3", "--json"]) == 0
    out, error = capsys.readouterr()
    values = [note["value"] for note in map(json.loads, out.splitlines()) if note["value"]]
    assert [line.split(" = ")[1] for line in error.splitlines()] == values and len(values) == 2


def test_a_pulse_config_that_cannot_work_is_refused(tmp_path, capsys):
    (config := tmp_path / "c.toml").write_text('host = "pulse"\n[pulse]\nworth = 7')
    assert main(["simulate", "--count", "1", "--config", str(config)]) == 1
    assert "pulse.worth is 7" in capsys.readouterr().err
