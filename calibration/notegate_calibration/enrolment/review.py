"""What the person enrolling should know: misfiled pictures and values that look alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from notegate.money import Denomination
from notegate.recognition import rules
from notegate.recognition.pack import Face

MAY_BE_SAME = 0.67
"""Two notes that show the same face are seldom less alike, and other values seldom more."""
OUTNUMBERED = 2
"""A face that another value shows this many times as often belongs to that value."""


def misfiled(faces: Sequence[Face], names: Sequence[Sequence[str]]) -> dict[int, list[str]]:
    """The faces to leave out, each with a warning for every one of its pictures."""
    found = {}
    for index, face in enumerate(faces):
        for other in _lookalikes(face, faces):
            if other.pictures >= OUTNUMBERED * face.pictures and names[index]:
                found[index] = [
                    f"{name} looks misfiled, and is left out: it shows {other.denomination}."
                    for name in names[index]
                ]
                break
    return found


def remarks(faces: Sequence[Face], names: Sequence[Sequence[str]]) -> Iterator[str]:
    """Of the faces that go into the pack."""
    counts = Counter(face.denomination for face in faces)
    usual: dict[Denomination, int] = {}
    for face in faces:
        usual[face.denomination] = max(face.pictures, usual.get(face.denomination, 0))
    for face, own in zip(faces, names, strict=True):
        note = face.denomination
        subject = f"a face of {note}"
        if own:
            subject += f" ({', '.join(own[:3])}{', ...' * (len(own) > 3)})"
        if twins := _values(faces[r.face] for r in face.rivals if rules.is_twin(r)):
            yield f"{subject} cannot be told apart from {twins}, so it will be refused."
        elif own and (alike := _values(_lookalikes(face, faces))):
            yield f"{subject} is very like {alike}. Take it out if it is misfiled."
        elif own and face.pictures == 1 and counts[note] > 2 and usual[note] > 1:
            yield f"{subject} is like no other picture of it. Take it out if it is misfiled."


def _lookalikes(face: Face, faces: Sequence[Face]) -> list[Face]:
    return [faces[r.face] for r in face.rivals if r.likeness >= MAY_BE_SAME and not r.mirrored]


def _values(faces: Iterable[Face]) -> str:
    return " or ".join(map(str, sorted({face.denomination for face in faces})))
