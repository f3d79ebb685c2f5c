"""From a view to a verdict: a proposer names a few faces, and the note must verify against one."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from notegate.money import Size
from notegate.recognition import rules
from notegate.recognition.features import Features
from notegate.recognition.matcher import WORTH_STUDY, Match, Matcher
from notegate.recognition.pack import Pack, Rival
from notegate.recognition.proposer import Proposal, proposer_of
from notegate.recognition.rules import Objection
from notegate.recognition.verdict import Refusal, Verdict
from notegate.recognition.view import View
from notegate_kernels.jit import F32

_LIKELIEST = 3
_HALF_WORTH_STUDY = 0.16
"""Less than for a whole note, since half of the reference has nothing to match."""


class Candidate(NamedTuple):
    """A face that the note was compared with."""

    face: int
    turned: bool
    mesh: F32
    match: Match


class Recogniser:
    """Judges notes against one pack. Use it from one thread at a time."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.matcher = Matcher()
        self.proposals: list[int] = []
        """The faces proposed for the last side that was judged."""
        self.best: Candidate | None = None
        """The face that it was accepted as, or came nearest to."""
        self._faces_of = Counter(face.denomination for face in pack.faces)
        self._proposer = proposer_of(pack)
        self.reference = lru_cache(maxsize=256)(self._reference)
        """A face's features, given its index and whether it is turned and mirrored."""

    def judge(self, view: View, back: View | None = None) -> Verdict:
        """With `back`, the two must be different faces of one value."""
        verdict = self._judge_side(view)
        if back is None or not verdict.accepted:
            return verdict
        first, front = self.best, self.matcher.note.copy()
        other = self._judge_side(back)
        if not other.accepted:
            refusal, detail = other.refusal, f"the other side: {other.detail}"
        elif other.denomination != verdict.denomination:
            refusal = Refusal.SIDES_DISAGREE
            detail = f"one side is {verdict.denomination}, the other {other.denomination}"
        elif first and self._is_same_side(first, front):
            refusal, detail = Refusal.SIDES_DISAGREE, "both sides show the same face"
        else:
            return verdict
        return replace(verdict, denomination=None, refusal=refusal, detail=detail)

    def _is_same_side(self, first: Candidate, front: Features) -> bool:
        """Worn pictures of one side can be enrolled as several faces."""
        if self.best and self.best.face == first.face:
            return True
        value = self.pack.faces[first.face].denomination
        return self._faces_of[value] > 2 and any(
            self.matcher.study(way, self.matcher.place(way)[1]).edges > rules.SAME_SIDE
            for way in (front, front.turned())
        )

    def _reference(self, face: int, turned: bool, mirrored: bool = False) -> Features:
        return self.pack.faces[face].reference.posed(turned=turned, mirrored=mirrored)

    def _judge_side(self, view: View) -> Verdict:
        self.proposals, self.best = [], None
        if unreadable := self.matcher.load(view.patch):
            return Verdict(None, *unreadable)
        proposals = self._proposer.propose(view, self.matcher.note)
        self.proposals = list(dict.fromkeys(face for face, _ in proposals))
        if not proposals:
            return Verdict(None, Refusal.UNKNOWN, "no face was proposed")
        self.best = self._glance(proposals[0])
        if self.best:
            return self._verdict(self.best, None, view.size)
        self.best, objection = self._study(proposals)
        if objection and objection[0] in (Refusal.UNKNOWN, Refusal.NO_COLOUR):
            objection = rules.blank_half(self.matcher.note) or objection
        if objection and objection[0] in rules.UNSPECIFIC:
            objection = self._as_mirror_image(view, self.best) or objection
        return self._verdict(self.best, objection, view.size)

    def _glance(self, proposal: Proposal) -> Candidate | None:
        """The quick way, for a note that lies flat and that no rival could explain."""
        face, reference = self.pack.faces[proposal[0]], self.reference(*proposal)
        _, mesh = self.matcher.place(reference, widely=False)
        match = self.matcher.glance(reference, mesh)
        if rules.objection(match, self.matcher.note, face) or rules.rivals_to_beat(match, face):
            return None
        return Candidate(*proposal, mesh, match) if rules.is_even(match) else None

    def _study(self, proposals: list[Proposal]) -> tuple[Candidate, Objection | None]:
        """The first proposal that verifies; failing that, the nearest, and what is wrong."""
        refused: list[tuple[Candidate, Objection]] = []
        unlike: list[tuple[float, Proposal, F32]] = []
        for proposal in proposals:
            rough, mesh = self.matcher.place(self.reference(*proposal))
            if rough < WORTH_STUDY:
                unlike.append((rough, proposal, mesh))
                if len(unlike) == self._proposer.patience and not refused:
                    break
                continue
            candidate, objection = self._verify(proposal, mesh, proposals)
            if objection is None:
                return candidate, None
            refused.append((candidate, objection))
        if refused:
            return max(refused, key=lambda pair: pair[0].match.score)
        _, proposal, mesh = max(unlike, key=lambda one: one[0])
        match = self.matcher.glance(self.reference(*proposal), mesh)
        face = self.pack.faces[proposal[0]]
        objection = rules.objection(match, self.matcher.note, face) or rules.unknown(match, face)
        return Candidate(*proposal, mesh, match), objection

    def _verify(
        self, proposal: Proposal, mesh: F32, others: list[Proposal]
    ) -> tuple[Candidate, Objection | None]:
        face = self.pack.faces[proposal[0]]
        match = self.matcher.study(self.reference(*proposal), mesh)
        candidate = Candidate(*proposal, mesh, match)
        objection = rules.objection(match, self.matcher.note, face)
        for rival in rules.rivals_to_beat(match, face):
            objection = objection or self._lost_to(rival, candidate)
        if not rules.is_even(match):
            rivals = [(r.face, r.turned != candidate.turned) for r in face.rivals if not r.mirrored]
            lopsided = match.balance < rules.LOPSIDED
            for other in dict.fromkeys((others if lopsided else others[:_LIKELIEST]) + rivals):
                objection = objection or self._joined_to(other, candidate)
        return candidate, objection

    def _joined_to(self, other: Proposal, candidate: Candidate) -> Objection | None:
        mine, theirs = (self.pack.faces[face].denomination for face in (candidate.face, other[0]))
        if mine == theirs:
            return None
        reference = self.reference(*other)
        starts = [self.matcher.place_half(reference, rules.worst_half(candidate.match))]
        if candidate.match.balance < rules.LOPSIDED:
            starts.append(self.matcher.place(reference))
        for rough, mesh in starts:
            if rough > _HALF_WORTH_STUDY and rules.loses_a_half(
                candidate.match, self.matcher.study(reference, mesh)
            ):
                return Refusal.PARTIAL, f"one half is {mine}, but the other may be {theirs}"
        return None

    def _lost_to(self, rival: Rival, candidate: Candidate) -> Objection | None:
        """A rival can veto a face. It is credited only if it is proposed and verifies itself."""
        mine, other = (self.pack.faces[face].denomination for face in (candidate.face, rival.face))
        if rival.twin:
            return Refusal.AMBIGUOUS, f"{mine} and {other} share this face"
        reference = self.reference(rival.face, rival.turned != candidate.turned, rival.mirrored)
        theirs = self.matcher.study(reference, self.matcher.place(reference)[1])
        if rules.beats(candidate.match, theirs, rival):
            return None
        if rival.mirrored:
            return Refusal.MIRRORED, f"it may be {other} in a mirror"
        return Refusal.AMBIGUOUS, (
            f"its likeness is {candidate.match.likeness:.2f} to {mine} "
            f"and {theirs.likeness:.2f} to {other}"
        )

    def _as_mirror_image(self, view: View, nearest: Candidate) -> Objection | None:
        for index, turned in self._proposer.propose(view, self.matcher.note, mirrored=True)[:1]:
            face, reference = self.pack.faces[index], self.reference(index, turned, True)
            rough, mesh = self.matcher.place(reference)
            needed = max(face.threshold, nearest.match.score)
            if rough > WORTH_STUDY and self.matcher.study(reference, mesh).score > needed:
                return Refusal.MIRRORED, f"it is {face.denomination} in a mirror"
        return None

    def _verdict(self, best: Candidate, objection: Objection | None, size: Size | None) -> Verdict:
        face = self.pack.faces[best.face]
        note = face.denomination
        failed: tuple[int, ...] = ()
        if objection:
            self.matcher.glance(self.reference(best.face, best.turned), best.mesh)
            failed = rules.failed_regions(self.matcher.regions())
        objection = objection or rules.wrong_size(size, self.pack.sizes.get(note), note)
        refusal, detail = objection or (None, "")
        return Verdict(
            None if refusal else note,
            refusal,
            detail,
            note,
            best.match.score,
            face.threshold,
            failed,
        )
