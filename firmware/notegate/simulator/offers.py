"""What the simulated customers bring."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from notegate.errors import NotegateError
from notegate.folders import denomination_of
from notegate.money import Denomination
from notegate.pictures import ErrorHandler
from notegate.simulator.fakes import xts_fakes
from notegate.simulator.photographs import Photographs
from notegate.simulator.sheet import Sheet
from notegate.simulator.wear import worn
from notegate.simulator.xts import XTS_SIZES, xts_note

_GOOD_PER_FAKE = 2


@dataclass(frozen=True)
class Offer:
    name: str
    sheet: Sheet
    worth: Denomination | None = None
    """Its true value, for counting the cashbox. The loop never sees this."""


@cache
def fake_names() -> tuple[str, ...]:
    return tuple(name for name, _ in xts_fakes())


def fake(name: str) -> Offer:
    """Made afresh, since keeping them all would take 30 MB."""
    return next(Offer(name, sheet) for each, sheet in xts_fakes() if each == name)


def worn_test_note(value: Denomination, rng: np.random.Generator) -> Offer:
    return Offer(f"test note {value}", worn(xts_note(value), rng).any_way_round(rng), value)


def drawn_notes(count: int | None, seed: int) -> Iterator[Offer]:
    """Worn test notes with things to refuse among them. With no `count`, each such thing once."""
    rng = np.random.default_rng(seed)
    values = list(XTS_SIZES)
    bad = itertools.chain.from_iterable(xts_fakes() for _ in itertools.count())
    if count is None:
        count = len(fake_names()) * (_GOOD_PER_FAKE + 1)
    for number in range(1, count + 1):
        if number % (_GOOD_PER_FAKE + 1):
            yield worn_test_note(values[rng.integers(len(values))], rng)
        else:
            yield Offer(*next(bad))


def photographs(
    paths: list[Path], sizing: Photographs, seed: int, on_error: ErrorHandler
) -> Iterator[Offer]:
    """Each picture once, either end first."""
    rng = np.random.default_rng(seed)
    for path in paths:
        try:
            sheet = sizing.sheet(path)
        except NotegateError as error:
            on_error(error)
        else:
            name = os.fsencode(path).decode(errors="replace")
            yield Offer(
                name, sheet.turned() if rng.random() < 0.5 else sheet, denomination_of(path)
            )
