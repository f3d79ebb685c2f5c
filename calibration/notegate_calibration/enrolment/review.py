"""Misfiled pictures, and values that look alike.

A picture under the wrong value would credit every note like it at that value. It shows as a face
too many, since a note has two sides, that verifies as another value's.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from notegate.money import Denomination
from notegate.recognition.matcher import Match
from notegate.recognition.pack import Face

TWINS, VERY_LIKE, LIKE = 0.8, 0.7, 0.62
"""Likenesses. Values of one series reach the last often, and the first if they share a picture."""
WOULD_VERIFY = 0.5
OUTNUMBERED = 2
_SIDES = 2


def may_be_one_face(
    face: Face, other: Face, match: Match, faces_of: Mapping[Denomination, int]
) -> bool:
    """Whether `face` must be refused because of another value's."""

    def is_stray(one: Face) -> bool:
        doubtful = one.pictures <= 2 or match.likeness >= VERY_LIKE
        return faces_of[one.denomination] > _SIDES and doubtful and match.score >= WOULD_VERIFY

    outnumbers = face.pictures >= OUTNUMBERED * other.pictures
    return match.likeness >= TWINS or is_stray(face) or (is_stray(other) and not outnumbers)


def misfiled(faces: Sequence[Face], names: Sequence[Sequence[str]]) -> dict[int, list[str]]:
    """The faces to leave out, each with a warning for every one of its pictures."""
    counts, found = Counter(face.denomination for face in faces), {}
    for index, face in enumerate(faces):
        for other in (faces[r.face] for r in face.rivals if r.twin and r.likeness >= LIKE):
            spare = names[index] and counts[face.denomination] > _SIDES
            if spare and other.pictures >= OUTNUMBERED * face.pictures:
                found[index] = [
                    f"{name} looks misfiled, and is left out: it shows {other.denomination}."
                    for name in names[index]
                ]
                break
    return found


def remarks(faces: Sequence[Face], names: Sequence[Sequence[str]]) -> Iterator[str]:
    """Of the faces that go into the pack."""
    counts = Counter(face.denomination for face in faces)
    often_seen = {face.denomination for face in faces if face.pictures > 1}
    for face, own in zip(faces, names, strict=True):
        note = face.denomination
        subject = f"a face of {note}"
        if own:
            subject += f" ({', '.join(own[:3])}{', ...' * (len(own) > 3)})"
        very_like = [r for r in face.rivals if r.likeness >= VERY_LIKE and not r.mirrored]
        odd = counts[note] > _SIDES and (note in often_seen or counts[note] % _SIDES)
        if twins := _values(faces[rival.face] for rival in face.rivals if rival.twin):
            yield (
                f"{subject} cannot be told apart from {twins}, so it will be refused. "
                "Is a picture misfiled?"
            )
        elif own and very_like:
            alike = _values(faces[rival.face] for rival in very_like)
            yield f"{subject} is very like {alike}. Take it out if it is misfiled."
        elif own and face.pictures == 1 and odd:
            yield f"{subject} is one of {counts[note]}, and seen only once. Is it misfiled?"


def _values(faces: Iterable[Face]) -> str:
    return " or ".join(map(str, sorted({face.denomination for face in faces})))
