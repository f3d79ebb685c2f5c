"""What recognition says of a note. Plain data: importing this loads neither numpy nor numba."""

from dataclasses import dataclass

from notegate.money import Denomination
from notegate.words import Explained

REGION_ROWS, REGION_COLUMNS = 4, 8


class Refusal(Explained):
    """Why a note was not recognised. The words are a public interface."""

    NO_NOTE = "no_note", "There is no note in the picture."
    TOO_DARK = "too_dark", "The picture is too dark to read."
    TOO_BRIGHT = "too_bright", "The picture is blown out."
    BLANK = "blank", "The paper has no print on it."
    UNKNOWN = "unknown", "It matches no enrolled note."
    MIRRORED = "mirrored", "It is a mirror image of an enrolled note."
    PARTIAL = "partial", "Only part of it matches an enrolled note."
    DETAILS_DIFFER = "details_differ", "The design is an enrolled one, but its details are not."
    AMBIGUOUS = "ambiguous", "It matches more than one value."
    NO_COLOUR = "no_colour", "It is a black-and-white copy of a note enrolled in colour."
    WRONG_COLOUR = "wrong_colour", "Its colours are not those of the enrolled note."
    SIDES_DISAGREE = "sides_disagree", "Its two sides are not the two sides of one value."
    WRONG_SIZE = "wrong_size", "It is not the size of the value that it shows."
    FOLDED = "folded", "It is folded: its outline is too small or a large part is turned over."
    OVERLAPPING = "overlapping", "Its outline is that of two notes, one over the other."
    LENGTH_MISMATCH = "length_mismatch", "The sensor and the camera disagree on its length."
    UV_GLOW = "uv_glow", "The paper glows under ultraviolet light, as office paper does."


@dataclass(frozen=True)
class Verdict:
    """Either a denomination or a refusal, with the evidence."""

    denomination: Denomination | None
    refusal: Refusal | None = None
    detail: str = ""
    """The measurement behind a refusal, for people."""
    nearest: Denomination | None = None
    """The closest enrolled value, accepted or not. Never credit this."""
    score: float = 0.0
    threshold: float = 0.0
    failed_regions: tuple[int, ...] = ()
    """Row-major indices into `REGION_ROWS` x `REGION_COLUMNS`, over the view as it was seen."""

    def __post_init__(self) -> None:
        if (self.denomination is None) == (self.refusal is None):
            raise ValueError("a verdict has either a denomination or a refusal")

    @property
    def accepted(self) -> bool:
        return self.denomination is not None
