"""Stable words for programs that carry a sentence for people, and counts in words."""

from enum import StrEnum
from typing import Self


class Explained(StrEnum):
    """An enumeration whose members are written ``NAME = "word", "Explanation."``."""

    explanation: str

    def __new__(cls, word: str, explanation: str = "") -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        member.explanation = explanation
        return member


def counted(number: int, noun: str) -> str:
    """Such as ``1 note`` or ``3 notes``."""
    return f"{number} {noun}{'' if number == 1 else 's'}"
