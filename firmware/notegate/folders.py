"""Folders of pictures laid out as ``<CURRENCY>/<value>/<pictures>``, and values as people write."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from notegate.errors import NotegateError
from notegate.money import Denomination, format_amount
from notegate.pictures import ErrorHandler, find_pictures, raise_error

_LAYOUT = "<CURRENCY>/<value>/<pictures>, such as LKR/100/front.jpg"

# Groups of two digits are the Indian way: 1,00,000.
_NUMBER = re.compile(
    r"(?P<whole>\d*|(?!0)\d{1,3}(?P<group>[,.'\u2019_\s])(?:\d{2,3}(?P=group))*\d{3})"
    r"(?:(?!(?P=group))[.,](?P<fraction>\d+))?"
)
_THOUSANDS_OR_FRACTION = re.compile(r"((?!0)\d{1,3})([.,])(\d{3})")
_LONGEST_NUMBER = 24  # Within Decimal's precision, and room for a hundred trillion.


@dataclass(frozen=True)
class LabelledPicture:
    """A picture file, and the value that its folder gives it."""

    path: Path
    denomination: Denomination


def _parse_value(text: str, decimal_comma: bool) -> Decimal:
    """A positive number with any usual grouping and decimal mark.

    ``1,000`` is a thousand, unless `decimal_comma` says that it might be one. ``1.000`` always
    might be either, and is refused.
    """
    text = text.strip()
    if doubtful := _THOUSANDS_OR_FRACTION.fullmatch(text):
        before, mark, after = doubtful.groups()
        if mark == "." or decimal_comma:
            small = format_amount(Decimal(f"{before}.{after}"))
            spelling = f"{small}0" if _THOUSANDS_OR_FRACTION.fullmatch(small) else small
            raise NotegateError(f"{text!r} is ambiguous: write {before}{after} or {spelling}")
        return Decimal(before + after)
    if len(text) <= _LONGEST_NUMBER and (match := _NUMBER.fullmatch(text)):
        digits = re.sub(r"\D", "", match["whole"])
        if number := Decimal(f"0{digits}.{match['fraction'] or ''}"):
            return Decimal(format_amount(number))
    raise NotegateError(f"{text[:40]!r} is not a number above zero, such as 100 or 0.50")


def parse_denomination(currency: str, value: str, *, decimal_comma: bool = False) -> Denomination:
    """``("lkr", "1,000")`` is LKR 1000. The value may repeat the code: ``LKR 1000``."""
    code = currency.strip().upper()
    if not re.fullmatch("[A-Z]{3}", code):
        raise NotegateError(f"{currency[:40]!r} is not a three-letter currency code, such as LKR")
    amount = re.sub(f"^{code}|{code}$", "", value.strip(), count=1, flags=re.IGNORECASE)
    return Denomination(code, _parse_value(amount, decimal_comma))


def find_labelled(root: Path, on_error: ErrorHandler = raise_error) -> list[LabelledPicture]:
    """Every picture under `root` with its value, ordered by value and then by name.

    A value's folder may have subfolders. Each folder that does not fit the layout goes to
    `on_error` once, and is left out if that returns.
    """
    if not root.is_dir():
        raise NotegateError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
    by_folder: dict[tuple[str, ...], list[Path]] = {}
    for path in find_pictures([root], on_error):
        by_folder.setdefault(path.parent.relative_to(root).parts[:2], []).append(path)
    labelled: list[LabelledPicture] = []
    for names, paths in by_folder.items():
        try:
            if len(names) < 2:
                raise NotegateError(f"{paths[0].name} is not in a value's folder")
            denomination = parse_denomination(*names)
        except NotegateError as error:
            on_error(NotegateError(f"{root.joinpath(*names)}: {error} (the layout is {_LAYOUT})"))
        else:
            labelled += [LabelledPicture(path, denomination) for path in paths]
    return sorted(labelled, key=lambda picture: (picture.denomination, picture.path))


def denomination_of(picture: Path) -> Denomination | None:
    """The value named by the nearest ``<CURRENCY>/<value>`` above a picture, if there is one."""
    for folder in picture.absolute().parents[:3]:
        try:
            return parse_denomination(folder.parent.name, folder.name)
        except NotegateError:
            continue
    return None


def folder_of(root: Path, denomination: Denomination) -> Path:
    """Where under `root` to save this value's pictures."""
    return root / denomination.currency / format_amount(denomination.value)
