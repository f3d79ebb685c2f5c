"""How each protocol numbers and spells a pack's values.

A host multiplies out these tables to get money, so whatever does not fit exactly is refused here,
before the line opens.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from notegate.errors import NotegateError
from notegate.money import Denomination, format_amount

MOST_PULSES = 1000


class Slots:
    """The numbered places (channels, types, codes) that a protocol has for values, from 0."""

    def __init__(self, values: Mapping[int, Denomination]) -> None:
        self.values = dict(values)
        self.slots: dict[Denomination | None, int] = {each: slot for slot, each in values.items()}

    def chosen_by(self, mask: int) -> frozenset[Denomination]:
        """The values whose bits are set. Bits of unused slots mean nothing."""
        return frozenset(value for slot, value in self.values.items() if mask >> slot & 1)


class SspTable(Slots):
    """Channel 1 is slot 0."""

    def __init__(self, denominations: Iterable[Denomination]) -> None:
        ordered = _in_order("SSP", denominations, 16)
        super().__init__(dict(enumerate(ordered)))
        # Hosts read the four bytes as a signed number.
        units = [_whole_units("SSP", each, below=2**31) for each in ordered]
        multiplier = 1 if max(units) < 256 else math.gcd(*units)
        self.has_short_values = (
            len({each.currency for each in ordered}) == 1
            and multiplier < 2**24
            and max(units) // multiplier < 256
        )
        """Whether hosts older than version 6, with one byte a value, can be told the truth."""
        if not self.has_short_values:
            multiplier = 0
        self.currency = ordered[0].currency.encode()
        self.multiplier = multiplier.to_bytes(3, "big")
        self.short_values = bytes(multiplier and unit // multiplier for unit in units)
        self.long_values = b"".join(
            [each.currency.encode() for each in ordered]
            + [unit.to_bytes(4, "little") for unit in units]
        )


class CcnetTable(Slots):
    """Whole units only: a host is known to read a negative exponent as a huge positive one."""

    def __init__(self, denominations: Iterable[Denomination]) -> None:
        ordered = _in_order("CCNET", denominations, 24)
        super().__init__(dict(enumerate(ordered)))
        rows = b""
        for each in ordered:
            mantissa, exponent = _scientific("CCNET", each, shorten_from=10)
            rows += bytes([mantissa, *each.currency.encode(), exponent])
        self.rows = rows.ljust(24 * 5, b"\0")


class Id003Table(Slots):
    """Escrow code 61 is slot 0."""

    FIRST_CODE = 0x61
    _COUNTRIES: Mapping[str, int] = {"USD": 0x01, "CAD": 0x08, "EUR": 0xE0}
    _LAYOUTS: Mapping[str, Sequence[int | None]] = {
        "USD": (1, 2, 5, 10, 20, 50, 100),
        "EUR": (None, 5, 10, 20, 50, 100, 200, 500),
    }
    """Some hosts never ask for the table and assume these places."""

    def __init__(self, denominations: Iterable[Denomination], country: int | None = None) -> None:
        ordered = _in_order("ID-003", denominations, 8)
        currency = _one_currency("ID-003", ordered)
        layout: Sequence[Decimal | int | None]
        layout = self._LAYOUTS.get(currency) or [each.value for each in ordered]
        for each in ordered:
            if each.value not in layout:
                raise _cannot("ID-003", each, f"hosts know no escrow code for it in {currency}")
        super().__init__({layout.index(each.value): each for each in ordered})
        country = self._COUNTRIES.get(currency, 0) if country is None else country
        self.rows = b""
        for slot in range(8):
            row = (0, 0, 0)
            if slot in self.values:
                row = (country, *_scientific("ID-003", self.values[slot], shorten_from=100))
            self.rows += bytes([self.FIRST_CODE + slot, *row])


def pulse_counts(denominations: Iterable[Denomination], worth: Decimal) -> dict[Denomination, int]:
    """How many pulses, each worth `worth`, stand for each value."""
    ordered = sorted(denominations)
    _one_currency("pulse", ordered)
    each_worth = f"pulses when pulse.worth is {format_amount(worth)}"
    for each in ordered:
        if each.value > worth * MOST_PULSES:
            raise _cannot("pulse", each, f"it would take over {MOST_PULSES} {each_worth}")
        if each.value % worth:
            raise _cannot("pulse", each, f"it is not a whole number of {each_worth}")
    return {each: int(each.value / worth) for each in ordered}


def _cannot(protocol: str, denomination: Denomination, why: str) -> NotegateError:
    return NotegateError(
        f"{protocol} cannot express the pack's {denomination}: {why}; "
        "remove that value from the pack or choose another host"
    )


def _in_order(
    protocol: str, denominations: Iterable[Denomination], places: int
) -> list[Denomination]:
    ordered = sorted(denominations)
    if not 1 <= len(ordered) <= places:
        raise NotegateError(
            f"{protocol} has places for 1 to {places} values and the pack has {len(ordered)}; "
            "use a pack with fewer values or choose another host"
        )
    for each in ordered:
        if not (len(each.currency) == 3 and each.currency.isascii()):
            raise _cannot(protocol, each, "a currency must be three ASCII letters")
    return ordered


def _one_currency(protocol: str, denominations: Sequence[Denomination]) -> str:
    currencies = sorted({each.currency for each in denominations})
    if len(currencies) != 1:
        raise NotegateError(
            f"{protocol} hosts count one currency and the pack has {', '.join(currencies)}; "
            "use a pack of one currency or choose another host"
        )
    return currencies[0]


def _whole_units(protocol: str, denomination: Denomination, below: int) -> int:
    if not 0 < denomination.value < below:
        raise _cannot(protocol, denomination, f"values must be under {below}")
    if denomination.value != int(denomination.value):
        raise _cannot(protocol, denomination, "values must be whole units")
    return int(denomination.value)


def _scientific(protocol: str, denomination: Denomination, shorten_from: int) -> tuple[int, int]:
    """A mantissa and a power of ten, spelt as that protocol's own validators spell them."""
    # Hosts multiply these out as doubles.
    mantissa, exponent = _whole_units(protocol, denomination, below=2**53), 0
    while mantissa >= shorten_from and mantissa % 10 == 0:
        mantissa, exponent = mantissa // 10, exponent + 1
    if mantissa > 255:
        raise _cannot(protocol, denomination, "values must be at most 255 times a power of ten")
    return mantissa, exponent
