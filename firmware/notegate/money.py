"""Values and sizes of notes. Amounts are decimals, never floats."""

from dataclasses import dataclass
from decimal import Decimal

TEST_CURRENCY = "XTS"
"""ISO 4217's code for testing. Such notes are never credited on real hardware."""


def format_amount(amount: Decimal) -> str:
    """The one spelling of an amount in files and interfaces: ``1000``, ``0.5``."""
    return format(amount.normalize(), "f")


@dataclass(frozen=True, order=True)
class Denomination:
    """One value of one currency, such as LKR 500."""

    currency: str
    value: Decimal

    def __str__(self) -> str:
        return f"{self.currency} {format_amount(self.value)}"


@dataclass(frozen=True)
class Size:
    """A note's long and short side."""

    length_mm: float
    width_mm: float

    def __str__(self) -> str:
        return f"{self.length_mm:.1f} x {self.width_mm:.1f} mm"
