"""`enrol`, `remove` and `recognise`, as someone would use them together."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from notegate.cli import main as notegate
from notegate.folders import folder_of
from notegate.recognition.pack import Pack
from notegate.simulator.xts import XTS_SIZES, xts_picture
from notegate.sizes import write_sizes
from notegate_calibration.cli import main as calibrate

ONE, TWO, THREE, *_ = XTS_SIZES


def fill(root, *values):
    for value in values:
        folder_of(root, value).mkdir(parents=True)
        for name in ("front", "back"):
            picture = Image.fromarray(xts_picture(value, back=name == "back"))
            picture.save(folder_of(root, value) / f"{name}.jpg")
    write_sizes(root / "sizes.csv", {value: XTS_SIZES[value] for value in values})
    return root


def run(command, *words):
    return command([str(word) for word in words])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = fill(tmp_path_factory.mktemp("notes"), ONE, TWO)
    assert run(calibrate, "enrol", root, "--out", root / "my.pack") == 0
    return root


def recognise(capsys, root, *words):
    capsys.readouterr()
    status = run(notegate, "recognise", "--json", "--pack", root / "my.pack", *words)
    out, errors = capsys.readouterr()
    return status, [json.loads(line) for line in out.splitlines()], errors.splitlines()


def test_a_line_of_json_for_each_picture(capsys, root, tmp_path):
    status, lines, errors = recognise(capsys, root, folder_of(root, ONE), fill(tmp_path, THREE))
    assert (status, errors, len(lines)) == (0, [], 4)
    assert lines[0].pop("ms") > 0
    assert lines[0] == {
        "file": str(folder_of(root, ONE) / "back.jpg"),
        "accepted": True,
        "currency": "XTS",
        "value": "1",
        "reason": None,
    }
    assert (lines[3]["accepted"], lines[3]["value"], bool(lines[3]["reason"])) == (
        False,
        None,
        True,
    )


def test_each_bad_file_gets_one_line_and_the_rest_are_read(capsys, root, tmp_path):
    good = folder_of(root, ONE) / "front.jpg"
    for name, data in (("empty", b""), ("cut", good.read_bytes()[:3000]), ("text", b"hello")):
        (tmp_path / f"{name}.jpg").write_bytes(data)
    (tmp_path / "bare").mkdir()
    bad = [tmp_path / name for name in ("bare", "absent.jpg", "empty.jpg", "cut.jpg", "text.jpg")]
    status, lines, errors = recognise(capsys, root, *bad, good)
    assert (status, [line["accepted"] for line in lines]) == (1, [True])
    assert [line.split(": ")[1] for line in errors] == list(map(str, bad))


def test_a_picture_too_small_to_hold_a_note(capsys, root, tmp_path):
    Image.fromarray(np.zeros((1, 900, 3), np.uint8)).save(tmp_path / "line.png")
    assert recognise(capsys, root, tmp_path)[1][0]["reason"] == "no_note"


@pytest.mark.parametrize(("value", "reason"), [(ONE, None), (TWO, "sides_disagree")])
def test_the_back_must_agree(capsys, root, value, reason):
    front, back = folder_of(root, ONE) / "front.jpg", folder_of(root, value) / "back.jpg"
    assert recognise(capsys, root, front, "--back", back)[1][0]["reason"] == reason


def test_explain_draws_one_note_and_never_over_it(capsys, root, tmp_path):
    front = folder_of(root, ONE) / "front.jpg"
    assert recognise(capsys, root, front, "--explain", tmp_path / "why.png")[0] == 0
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")
    assert "one note" in recognise(capsys, root, root, "--explain", tmp_path / "all.png")[2][0]
    assert "overwrite" in recognise(capsys, root, front, "--explain", front)[2][0]


def test_a_value_is_added_and_removed_without_the_others_pictures(root, tmp_path):
    pack = tmp_path / "more.pack"
    more = fill(tmp_path, THREE)
    assert run(calibrate, "enrol", more, "--add-to", root / "my.pack", "--out", pack) == 0
    assert run(calibrate, "remove", pack, "xts", "1", "--out", pack) == 0
    assert Pack.load(pack).sizes == {value: XTS_SIZES[value] for value in (TWO, THREE)}


def test_enrol_names_a_bad_picture_and_uses_the_rest(capsys, tmp_path):
    (folder_of(fill(tmp_path, ONE), ONE) / "bad.jpg").write_bytes(b"")
    assert run(calibrate, "enrol", tmp_path, "--out", tmp_path / "my.pack") == 1
    assert "bad.jpg: the file is empty" in capsys.readouterr().err
    assert len(Pack.load(tmp_path / "my.pack").faces) == 2


def test_enrol_overwrites_only_a_pack_and_only_with_a_whole_one(capsys, tmp_path):
    sizes = (fill(tmp_path, ONE) / "sizes.csv").read_bytes()
    assert run(calibrate, "enrol", tmp_path, "--out", tmp_path / "sizes.csv") == 1
    assert (tmp_path / "sizes.csv").read_bytes() == sizes
    (tmp_path / "my.pack").write_bytes(b"old")
    table = np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8)
    Image.fromarray(table).save(folder_of(tmp_path, ONE) / "table.png")
    assert run(calibrate, "enrol", tmp_path, "--out", tmp_path / "my.pack") == 1
    assert "table.png: no note's outline" in capsys.readouterr().err
    assert (tmp_path / "my.pack").read_bytes() == b"old"


def test_a_spreadsheet_is_not_taken_for_a_pack(root, tmp_path):
    with zipfile.ZipFile(tmp_path / "sizes.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    before = (tmp_path / "sizes.xlsx").read_bytes()
    assert run(calibrate, "enrol", root, "--out", tmp_path / "sizes.xlsx") == 1
    assert (tmp_path / "sizes.xlsx").read_bytes() == before


def test_enrol_of_an_empty_folder_leaves_the_old_pack(capsys, tmp_path):
    (tmp_path / "my.pack").write_bytes(b"old")
    assert run(calibrate, "enrol", tmp_path, "--out", tmp_path / "my.pack") == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert (tmp_path / "my.pack").read_bytes() == b"old"
