"""What a comparison must show for a note to be accepted. The same for every currency."""

from collections.abc import Sequence

import numpy as np

from notegate.money import Denomination, Size
from notegate.recognition.features import Features
from notegate.recognition.matcher import MONOCHROME, Match
from notegate.recognition.pack import Face, Rival
from notegate.recognition.verdict import Refusal

Objection = tuple[Refusal, str]

SAME_DESIGN = 0.4
"""Unrelated notes' edges correlate less."""
NO_COLOUR, PALE = 0.2, 0.36
"""Colour contrast as a share of the enrolled face's. A faded note and a tinted copy are both pale,
but only the note keeps the pattern."""
PATTERN_KEPT = 0.45
MOST_COLOUR_SHORTFALL = 0.45
LEAST_BALANCE, LEAST_BALANCE_IN_A_SERIES = 0.6, 0.7
"""Half of another value agrees better where the values share a design."""
SERIES = 0.5
"""The likeness from which two values share a design."""
EVEN_BALANCE, EVEN_EDGES = 0.78, 0.72
LOPSIDED = 0.72
"""With less balance, other values are searched for harder in the worse half."""
HALF_LEAD = 0.05
SAME_SIDE = 0.45
"""The correlation of edges from which two views show one side."""
ONE_GOOD_HALF = 0.5
BLANK_HALF = 0.4
"""The strength of its edges, as a share of the other half's."""
LEAST_COVERAGE = 0.7
FAILED_REGION = 0.3
RIVAL_REACH = 0.25
"""A note of a rival's value may correlate this much better with a face than the rival does."""
RIVAL_LEAD = 0.2
"""A note must beat a rival by this share of what the face itself would beat it by."""
SIZE_TOLERANCE_MM = 2.0
"""Less than half the 5 mm that usually lies between neighbouring values."""

UNSPECIFIC = {Refusal.UNKNOWN, Refusal.DETAILS_DIFFER, Refusal.PARTIAL, Refusal.WRONG_COLOUR}
"""A mirror image may be refused for any of these."""


def objection(match: Match, note: Features, face: Face) -> Objection | None:
    """Why this is not that face, if it is not."""
    name, enrolled = face.denomination, face.features.colour_contrast
    same_design = match.edges >= SAME_DESIGN
    in_series = any(rival.likeness >= SERIES and not rival.mirrored for rival in face.rivals)
    least_balance = LEAST_BALANCE_IN_A_SERIES if in_series else LEAST_BALANCE
    share = note.colour_contrast / enrolled if enrolled >= MONOCHROME else 1.0
    if share < (NO_COLOUR if match.colours >= PATTERN_KEPT else PALE):
        found = Refusal.NO_COLOUR, f"it has {share:.0%} of {name}'s colour"
    elif not match.coverage >= LEAST_COVERAGE:
        found = Refusal.PARTIAL, f"it shows {match.coverage:.0%} of {name}"
    elif not match.balance >= least_balance:
        same_design = max(match.halves[0]) >= ONE_GOOD_HALF
        found = Refusal.PARTIAL, f"one half matches {name} and the other does not"
    elif not match.colour_shortfall <= MOST_COLOUR_SHORTFALL:
        found = Refusal.WRONG_COLOUR, f"its colours correlate {match.colours:.2f} with {name}'s"
    elif not match.score >= face.threshold:
        found = Refusal.DETAILS_DIFFER, unknown(match, face)[1]
    else:
        return None
    return found if same_design else unknown(match, face)


def unknown(match: Match, face: Face) -> Objection:
    needs = f"{face.denomination}, which needs {face.threshold:.2f}"
    return Refusal.UNKNOWN, f"it scores {match.score:.2f} as {needs}"


def blank_half(note: Features) -> Objection | None:
    """A plainer reason for a note that is refused anyway."""
    quarters = np.abs(note.edges).reshape(2, len(note.edges) // 2, 2, -1).sum((1, 3), np.int32)
    for halves in (quarters.sum(axis=0), quarters.sum(axis=1)):
        if halves.min() < BLANK_HALF * halves.max():
            return Refusal.PARTIAL, "one half of it is blank"
    return None


def rivals_to_beat(match: Match, face: Face) -> list[Rival]:
    """Those whose notes could have scored this well."""
    return [rival for rival in face.rivals if rival.twin or match.edges < rival.edges + RIVAL_REACH]


def beats(mine: Match, theirs: Match, rival: Rival) -> bool:
    return mine.likeness - theirs.likeness >= RIVAL_LEAD * (1 - rival.likeness)


def is_even(match: Match) -> bool:
    """If a match is not, its worst half must be clearly less like any other value."""
    left, right, top, bottom = match.halves[0]
    return (
        match.balance >= EVEN_BALANCE
        and min(left, right) >= EVEN_EDGES * max(left, right)
        and min(top, bottom) >= EVEN_EDGES * max(top, bottom)
    )


def worst_half(match: Match) -> int:
    return match.halves[0].index(min(match.halves[0]))


def loses_a_half(mine: Match, theirs: Match) -> bool:
    half = worst_half(mine)
    return mine.halves[0][half] < theirs.halves[0][half] + HALF_LEAD


def wrong_size(seen: Size | None, enrolled: Size | None, name: Denomination) -> Objection | None:
    if not seen or not enrolled:
        return None
    gaps = seen.length_mm - enrolled.length_mm, seen.width_mm - enrolled.width_mm
    if all(abs(gap) <= SIZE_TOLERANCE_MM for gap in gaps):
        return None
    return Refusal.WRONG_SIZE, f"it measures {seen}, and {name} is {enrolled}"


def failed_regions(correlations: Sequence[float]) -> tuple[int, ...]:
    least = max(FAILED_REGION, max(correlations) / 2)
    return tuple(index for index, value in enumerate(correlations) if value < least)
