"""``sizes.csv``: the true size of each value, as a spreadsheet or an editor saves it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.folders import parse_denomination
from notegate.money import Denomination, Size, format_amount

FILE_NAME = "sizes.csv"
COLUMNS = ("currency", "value", "length_mm", "width_mm")
BYTE_LIMIT = 4_000_000
SIDE_RANGE_MM = (30, 400)
"""Wide enough for any banknote, and narrow enough to catch centimetres and inches."""


def sizes_in(folder: Path) -> dict[Denomination, Size]:
    """The sizes in the folder's ``sizes.csv``, in any letter case; none if it has no such file."""
    found = sorted(path for path in folder.iterdir() if path.name.lower() == FILE_NAME)
    if len(found) > 1:
        raise NotegateError(f"{folder}: has both {found[0].name} and {found[1].name}: keep one")
    return read_sizes(found[0]) if found else {}


def read_sizes(path: Path) -> dict[Denomination, Size]:
    """Each value's size. Other columns, and rows above the header, are ignored."""
    try:
        with path.open("rb") as file:
            data = file.read(BYTE_LIMIT + 1)
        if len(data) > BYTE_LIMIT:
            raise NotegateError(f"larger than {BYTE_LIMIT // 1_000_000} MB")
        return _parse(data.decode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise NotegateError(f"{path}: {error.strerror}") from None
    except (NotegateError, csv.Error) as error:
        raise NotegateError(f"{path}: {error}") from None


def write_sizes(path: Path, sizes: Mapping[Denomination, Size]) -> None:
    """Save the sizes, to a tenth of a millimetre."""
    lines = [",".join(COLUMNS)] + [
        f"{note.currency},{format_amount(note.value)},{size.length_mm:.1f},{size.width_mm:.1f}"
        for note, size in sorted(sizes.items())
    ]
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def _parse(text: str) -> dict[Denomination, Size]:
    sizes: dict[Denomination, Size] = {}
    for line, (currency, value, length, width), delimiter in _rows(text):
        try:
            note = parse_denomination(currency, value, decimal_comma=delimiter == ";")
            size = Size(*sorted((_side(length), _side(width)), reverse=True))
            if sizes.setdefault(note, size) != size:
                raise NotegateError(f"{note} is {size} here, but {sizes[note]} above")
        except NotegateError as error:
            raise NotegateError(f"line {line}: {error}") from None
    if not sizes:
        raise NotegateError("there are no sizes under the header")
    return sizes


def _rows(text: str) -> Iterator[tuple[int, list[str], str]]:
    """Each filled row's line number, its cells in the order of `COLUMNS`, and the delimiter."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        header = next((row for row in rows if set(COLUMNS) <= set(map(_column, row))), None)
        if header is not None:
            break
    else:
        raise NotegateError(
            f"no row names the columns {', '.join(COLUMNS)} (from a spreadsheet, save as CSV UTF-8)"
        )
    names = [_column(cell) for cell in header]
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise NotegateError(f"line {rows.line_num}: there are two columns named {twice[0]}")
    used = max(index for index, name in enumerate(names) if name) + 1
    for row in rows:
        if not "".join(row).strip() or row[0].startswith("#") or row == header:
            continue
        if "".join(row[used:]).strip():
            raise NotegateError(
                f"line {rows.line_num}: more cells than the header has: write 1000 and 67.5, "
                "not 1,000 and 67,5"
            )
        by_name = dict(zip(names, row, strict=False))
        if empty := [name for name in COLUMNS if not by_name.get(name, "").strip()]:
            raise NotegateError(f"line {rows.line_num}: {empty[0]} is missing")
        yield rows.line_num, [by_name[name] for name in COLUMNS], delimiter


def _column(title: str) -> str:
    """``Length (mm)``, ``lengthMm`` and ``length`` all name ``length_mm``."""
    letters = re.sub(r"[\W_]", "", title.lower())
    return re.sub("^(length|width)(mm)?$", r"\1_mm", letters)


def _side(text: str) -> float:
    # No side is a thousand millimetres, so a comma or a point can only be the decimal mark.
    match = re.fullmatch(r"\+?(\d+(?:\.\d*)?)\s*(?:mm)?", text.strip().lower().replace(",", "."))
    if not match or not SIDE_RANGE_MM[0] <= float(match[1]) <= SIDE_RANGE_MM[1]:
        raise NotegateError(
            f"{text.strip()[:40]!r} is not a note's side in millimetres "
            f"({SIDE_RANGE_MM[0]} to {SIDE_RANGE_MM[1]})"
        )
    return float(match[1])
