"""What the person enrolling should know: misfiled pictures and values that look alike."""

from collections.abc import Iterator, Sequence

from notegate.recognition import rules
from notegate.recognition.pack import Face, Pack


def misfiled(faces: Sequence[Face], names: Sequence[Sequence[str]]) -> dict[int, list[str]]:
    return {}


def remarks(pack: Pack) -> Iterator[str]:
    pairs = {
        tuple(sorted((face.denomination, pack.faces[rival.face].denomination)))
        for face in pack.faces
        for rival in face.rivals
        if rival.likeness >= rules.TWINS and not rival.mirrored
    }
    for one, other in sorted(pairs):
        yield f"{one} and {other} have a face that cannot be told apart: it will be refused."
