from decimal import Decimal
from pathlib import Path

import pytest

from notegate.errors import NotegateError
from notegate.folders import denomination_of, find_labelled, folder_of, parse_denomination
from notegate.money import Denomination

SPELLINGS = {
    "1000": ["1000", "1,000", "1 000", "1\u202f000", "1'000", "1_000", "1,000.00", "1.000,00"],
    "100000": ["1,00,000", "100,000", "LKR 100000", "100000 lkr"],
    "1000000": ["1.000.000", "1,000,000"],
    "0.5": ["0.50", "0,50", ".5", "0.500", "0,500"],
    "20": ["020", " 20 ", "20.0", "২০"],
}


@pytest.mark.parametrize(
    ("value", "text"), [(value, text) for value, texts in SPELLINGS.items() for text in texts]
)
def test_values_as_people_write_them(value, text):
    note = parse_denomination("lkr", text)
    assert (note.currency, str(note.value)) == ("LKR", value)


@pytest.mark.parametrize(
    "text", ["", "0", "0.00", "-5", "1e3", "NaN", "ten", "100 old", "1,000,00", "20 50", "9" * 40]
)
def test_what_is_not_a_value_is_refused(text):
    with pytest.raises(NotegateError, match="not a number above zero"):
        parse_denomination("LKR", text)


def test_an_ambiguous_value_is_not_guessed():
    with pytest.raises(NotegateError, match=r"'2\.500' is ambiguous: write 2500 or 2\.5$"):
        parse_denomination("KWD", "2.500")
    with pytest.raises(NotegateError, match="ambiguous"):
        parse_denomination("KWD", "1,000", decimal_comma=True)


def lay_out(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_pictures_get_their_folders_value_in_order(tmp_path):
    lay_out(tmp_path, "lkr/1,000/old/a.jpg", "lkr/20/b.png", "KWD/0.50/c.tif", "lkr/.DS_Store")
    assert [(str(p.denomination), p.path.name) for p in find_labelled(tmp_path)] == [
        ("KWD 0.5", "c.tif"),
        ("LKR 20", "b.png"),
        ("LKR 1000", "a.jpg"),
    ]


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("rupees/20", "three-letter"),
        ("LKR/1.000", "ambiguous"),
        ("LKR", "not in a value's folder"),
        (".", "not in a value's folder"),
    ],
)
def test_a_misfit_folder_is_named_once_and_the_rest_kept(tmp_path, folder, cause):
    lay_out(tmp_path, "LKR/50/a.jpg", f"{folder}/b.jpg", f"{folder}/c.jpg")
    errors = []
    assert [p.path.name for p in find_labelled(tmp_path, errors.append)] == ["a.jpg"]
    (error,) = map(str, errors)
    assert error.startswith(f"{tmp_path / folder}: ")
    assert cause in error


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(NotegateError, match="gone: no such folder"):
        find_labelled(tmp_path / "gone")


def test_a_single_pictures_value():
    half = Denomination("KWD", Decimal("0.50"))
    assert denomination_of(folder_of(Path("notes"), half) / "front" / "a.jpg") == half
    assert denomination_of(Path("/strangers/test/a.jpg")) is None
