"""The papers' methods as proposers: they choose the faces that a note is verified against."""

from collections.abc import Callable

from notegate.recognition.pack import Pack
from notegate.recognition.papers.markov import Diagonals, Markov
from notegate.recognition.papers.slcrec import WINNING_OUTPUT, EdgeRows, Slcrec
from notegate.recognition.view import View
from notegate_kernels.jit import F32


def describer(method: str) -> Callable[[View], F32]:
    """What measures a view's features for ``slcrec`` or ``markov``. One per thread."""
    return (Diagonals() if method == "markov" else EdgeRows()).describe


def proposer(pack: Pack) -> Callable[[View], list[int]]:
    """What names the faces of `pack` that a view may show, best first. One per thread."""
    describe = describer(pack.method)
    if pack.method == "markov":
        markov = markov_of(pack)
        return lambda view: markov.matches(describe(view), view.size)

    networks = Slcrec(pack.arrays, len(pack.denominations))
    faces_of = [
        [index for index, face in enumerate(pack.faces) if face.denomination == denomination]
        for denomination in pack.denominations
    ]

    def propose(view: View) -> list[int]:
        features = describe(view)
        answers = networks.side_first(features), networks.published(features)
        winners = dict.fromkeys(value for value, output in answers if output > WINNING_OUTPUT)
        return [face for value in winners for face in faces_of[value]]

    return propose


def markov_of(pack: Pack) -> Markov:
    """The references of a ``markov`` pack, each at its value's size."""
    return Markov(pack.arrays, [pack.sizes.get(face.denomination) for face in pack.faces])
