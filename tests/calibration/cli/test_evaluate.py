import io
import json
import re
from base64 import b64decode

import pytest
from PIL import Image, ImageOps

from notegate.folders import folder_of
from notegate.recognition.pack import SHIPPED
from notegate.simulator.xts import XTS_SIZES, xts_picture
from notegate_calibration.cli import main
from notegate_calibration.evaluation.trials import Share

ONE, FIVE, *_ = XTS_SIZES
PACK = SHIPPED / "XTS.pack"


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture
def folders(tmp_path):
    """Two good notes, a misfiled one and a blank one; a stranger and a note posing as one."""
    one, five = (Image.fromarray(xts_picture(value)) for value in (ONE, FIVE))
    genuine, strangers = tmp_path / "test", tmp_path / "strangers"
    save(one, folder_of(genuine, ONE) / "good.jpg")
    save(five, folder_of(genuine, FIVE) / "good.jpg")
    save(five, folder_of(genuine, ONE) / "<b>misfiled.jpg")
    save(Image.new("RGB", (10, 5)), folder_of(genuine, FIVE) / "speck.png")
    save(ImageOps.mirror(one), strangers / "mirrored.jpg")
    save(one, strangers / "posing.jpg")
    return genuine, strangers


def evaluate(*arguments, pack=PACK):
    return main(["evaluate", "--pack", *map(str, (pack, *arguments))])


def test_prints_each_count_with_its_interval(folders, capsys):
    assert evaluate(folders[0], "--strangers", folders[1]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Genuine notes accepted: 2 of 4, 50.00% (95% interval 15.00% to 85.00%)",
        "Given a wrong value:    1 of 4, 25.00% (95% interval 4.56% to 69.94%)",
        "Strangers accepted:     1 of 2, 50.00% (95% interval 9.45% to 90.55%)",
        "Genuine notes refused:  1 no_note",
    ]


def test_none_out_of_many_is_not_certainty():
    assert Share(0, 486).interval == pytest.approx((0, 0.00784), abs=1e-5)


def test_json_lists_every_mistake(folders, capsys):
    evaluate(folders[0], "--strangers", folders[1], "--json")
    result = json.loads(capsys.readouterr().out)
    assert [result[key]["count"] for key in ("accepted", "wrong_values", "false_accepts")] == [
        2,
        1,
        1,
    ]
    assert [(one["outcome"], one["given"], one["reason"]) for one in result["mistakes"]] == [
        ("wrong_value", {"currency": "XTS", "value": "5"}, None),
        ("refused", None, "no_note"),
        ("false_accept", {"currency": "XTS", "value": "1"}, None),
    ]


def test_the_report_stands_alone_and_shows_every_refused_or_wrong_note(folders, tmp_path):
    evaluate(folders[0], "--strangers", folders[1], "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    pictures = [b64decode(link.removeprefix("data:image/jpeg;base64,")) for link in links]
    assert [Image.open(io.BytesIO(data)).format for data in pictures] == ["JPEG"] * 4
    assert "&lt;b&gt;misfiled.jpg" in page
    assert '<th>XTS 1</th><td class="good">1</td><td class="bad">1</td>' in page
    assert page.count("<svg") == 2


def test_a_damaged_picture_is_named_and_the_rest_are_scored(folders, capsys):
    (folder_of(folders[0], ONE) / "empty.jpg").touch()
    assert evaluate(folders[0]) == 1
    out, err = capsys.readouterr()
    assert "2 of 4" in out
    assert err.endswith("empty.jpg: the file is empty\n")


def test_values_that_the_pack_lacks_count_as_strangers(folders, capsys):
    folder_of(folders[0], FIVE).rename(folders[0] / "XTS" / "7")
    evaluate(folders[0])
    out = capsys.readouterr().out
    assert "counted as strangers: XTS 7." in out
    assert "Strangers accepted:     1 of 2" in out


def test_a_report_cannot_replace_another_kind_of_file(folders, capsys):
    picture = folders[1] / "posing.jpg"
    before = picture.read_bytes()
    assert evaluate(folders[0], "--report", picture) == 1
    assert ".html" in capsys.readouterr().err
    assert picture.read_bytes() == before


def test_as_published_leaves_out_the_verifier_and_says_so(folders, tmp_path, capsys):
    assert evaluate(folders[0], "--as-published") == 1
    assert "--method slcrec or markov" in capsys.readouterr().err

    save(Image.fromarray(xts_picture(ONE)), folder_of(tmp_path / "enrol", ONE) / "a.png")
    pack = tmp_path / "markov.pack"
    main(["enrol", str(tmp_path / "enrol"), "--method", "markov", "--out", str(pack)])
    (folders[1] / "posing.jpg").unlink()
    for flags, admitted in [([], 0), (["--as-published"], 1)]:
        capsys.readouterr()
        evaluate(tmp_path / "enrol", "--strangers", folders[1], "--json", *flags, pack=pack)
        result = json.loads(capsys.readouterr().out)
        assert result["false_accepts"]["count"] == len(result["warnings"]) == admitted
