"""Judging labelled pictures, and counting what came of it."""

import io
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from statistics import NormalDist

from PIL import Image

from notegate.errors import NotegateError
from notegate.money import Denomination
from notegate.pictures import ErrorHandler, read_picture
from notegate.recognition.explain import marked_note
from notegate.recognition.picture import view_of_picture
from notegate.recognition.verdict import Refusal, Verdict
from notegate.recognition.view import View

Judge = Callable[[View], Verdict]

_THUMBNAIL = 256
_Z = NormalDist().inv_cdf(0.975)


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    WRONG_VALUE = "wrong_value"
    FALSE_ACCEPT = "false_accept"
    STRANGER_REFUSED = "stranger_refused"


@dataclass(frozen=True)
class Trial:
    """One picture, the value that it should get (a stranger has none), and the verdict."""

    path: Path
    truth: Denomination | None
    verdict: Verdict
    thumbnail: bytes = b""
    """A JPEG of the note, if one was asked for and the note was not rightly accepted."""

    @property
    def outcome(self) -> Outcome:
        given = self.verdict.denomination
        if self.truth is None:
            return Outcome.STRANGER_REFUSED if given is None else Outcome.FALSE_ACCEPT
        if given is None:
            return Outcome.REFUSED
        return Outcome.ACCEPTED if given == self.truth else Outcome.WRONG_VALUE


@dataclass(frozen=True)
class Share:
    """So many out of so many."""

    count: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest at none and at all."""
        if not self.total:
            return 0.0, 1.0
        spread = _Z * math.sqrt(self.count * (1 - self.count / self.total) + _Z**2 / 4)
        centre, scale = self.count + _Z**2 / 2, self.total + _Z**2
        return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)

    def rate(self) -> str:
        """The percentage with its interval. Nothing, if nothing was tried."""
        if not self.total:
            return ""
        low, high = self.interval
        return f"{self.count / self.total:.2%} (95% interval {low:.2%} to {high:.2%})"

    def __str__(self) -> str:
        return f"{self.count} of {self.total}, {self.rate()}" if self.total else "none tried"


@dataclass(frozen=True)
class Summary:
    accepted: Share
    wrong_values: Share
    false_accepts: Share
    refusals: dict[Refusal, int]
    """Why genuine notes were refused, commonest first."""

    def headlines(self) -> dict[str, Share]:
        return {
            "Genuine notes accepted": self.accepted,
            "Given a wrong value": self.wrong_values,
            "Strangers accepted": self.false_accepts,
        }


def run_trials(
    judge: Judge,
    pictures: Iterable[tuple[Path, Denomination | None]],
    on_error: ErrorHandler,
    *,
    thumbnails: bool = False,
) -> Iterator[Trial]:
    """A trial of each picture that can be read. The others go to `on_error`."""
    for path, truth in pictures:
        try:
            picture = read_picture(path)
        except NotegateError as error:
            on_error(error)
            continue
        view = view_of_picture(picture)
        verdict = judge(view) if view else Verdict(None, Refusal.NO_NOTE)
        if thumbnails and not (truth and verdict.denomination == truth):
            shown = marked_note(view, verdict, _THUMBNAIL) if view else Image.fromarray(picture)
            yield Trial(path, truth, verdict, _jpeg(shown))
        else:
            yield Trial(path, truth, verdict)


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    scale = min(_THUMBNAIL / max(image.size), 1)
    image = image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
    image.save(file, "JPEG", quality=70)
    return file.getvalue()


def summarise(trials: list[Trial]) -> Summary:
    counts = Counter(trial.outcome for trial in trials)
    genuine = sum(trial.truth is not None for trial in trials)
    reasons = Counter(t.verdict.refusal for t in trials if t.truth and t.verdict.refusal)
    return Summary(
        accepted=Share(counts[Outcome.ACCEPTED], genuine),
        wrong_values=Share(counts[Outcome.WRONG_VALUE], genuine),
        false_accepts=Share(counts[Outcome.FALSE_ACCEPT], len(trials) - genuine),
        refusals=dict(reasons.most_common()),
    )
