"""The papers' methods alone, for comparison. They accept foreign notes, so they live on the
bench, where nothing that credits money can import them."""

from abc import ABC, abstractmethod
from dataclasses import replace

from notegate.recognition.pack import Pack
from notegate.recognition.papers import markov, slcrec
from notegate.recognition.papers.proposers import markov_of
from notegate.recognition.rules import wrong_size
from notegate.recognition.verdict import Refusal, Verdict
from notegate.recognition.view import View


class Published(ABC):
    score_name: str

    def judge(self, view: View, back: View | None = None) -> Verdict:
        """With `back`, the Markov paper's rule: both sides are given one value, or neither is."""
        verdict = self._judge_side(view)
        if (
            back
            and verdict.accepted
            and self._judge_side(back).denomination != verdict.denomination
        ):
            return replace(verdict, denomination=None, refusal=Refusal.SIDES_DISAGREE)
        return verdict

    @abstractmethod
    def _judge_side(self, view: View) -> Verdict: ...


class PublishedSlcrec(Published):
    """The strongest output wins if it exceeds a half and the note is that value's size."""

    score_name = "output"

    def __init__(self, pack: Pack, *, side_first: bool = False) -> None:
        self._pack, self._rows = pack, slcrec.EdgeRows()
        networks = slcrec.Slcrec(pack.arrays, len(pack.denominations))
        self._classify = networks.side_first if side_first else networks.published

    def _judge_side(self, view: View) -> Verdict:
        index, output = self._classify(self._rows.describe(view))
        value = self._pack.denominations[index]
        objection = wrong_size(view.size, self._pack.sizes.get(value), value)
        refusal, detail = objection or (None, "")
        if not output > slcrec.WINNING_OUTPUT:
            refusal, detail = Refusal.UNKNOWN, ""
        given = None if refusal else value
        return Verdict(given, refusal, detail, value, output, slcrec.WINNING_OUTPUT)


class PublishedMarkov(Published):
    """The nearest reference wins if it is under the threshold."""

    score_name = "distance"

    def __init__(self, pack: Pack) -> None:
        self._pack, self._diagonals, self._markov = pack, markov.Diagonals(), markov_of(pack)

    def _judge_side(self, view: View) -> Verdict:
        distances = self._markov.distances(self._diagonals.describe(view), view.size)
        value, distance = self._pack.faces[distances.argmin()].denomination, float(distances.min())
        given, refusal = (value, None) if distance < markov.THRESHOLD else (None, Refusal.UNKNOWN)
        return Verdict(given, refusal, "", value, distance, markov.THRESHOLD)


AS_PUBLISHED: dict[str, type[PublishedSlcrec | PublishedMarkov]] = {
    "slcrec": PublishedSlcrec,
    "markov": PublishedMarkov,
}
