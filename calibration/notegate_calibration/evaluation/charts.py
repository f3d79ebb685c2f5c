"""The report's confusion matrix and score histograms, as HTML and SVG."""

import math
from collections import Counter, defaultdict
from html import escape

import numpy as np

from notegate.money import Denomination
from notegate_calibration.evaluation.trials import Outcome, Trial

_BINS, _LEFT, _WIDTH, _TOP, _HEIGHT = 60, 44, 720, 22, 120


def confusion_matrices(trials: list[Trial]) -> str:
    """What each value was taken for. One table per currency, so that hundreds of values fit."""
    by_currency: dict[str, list[Trial]] = defaultdict(list)
    currencies = sorted({trial.truth.currency for trial in trials if trial.truth})
    strangers_go_with = currencies[0] if len(currencies) == 1 else "strangers"
    for trial in trials:
        by_currency[trial.truth.currency if trial.truth else strangers_go_with].append(trial)
    return "".join(_matrix(group) for _, group in sorted(by_currency.items()))


def _matrix(trials: list[Trial]) -> str:
    counts = Counter((trial.truth, trial.verdict.denomination) for trial in trials)
    columns: list[Denomination | None] = [*sorted({n for pair in counts for n in pair if n}), None]
    heads = "".join(f"<th>{escape(str(given or 'refused'))}</th>" for given in columns)
    rows = [f"<tr><th>is &darr; taken for &rarr;</th>{heads}</tr>"]
    truths = {truth for truth, _ in counts}
    for truth in filter(truths.__contains__, columns):
        cells = ""
        for given in columns:
            kind = "good" if given == truth else "bad" if given else "doubt"
            count = counts[truth, given]
            cells += f'<td class="{kind}">{count}</td>' if count else "<td>&middot;</td>"
        rows.append(f"<tr><th>{escape(str(truth or 'stranger'))}</th>{cells}</tr>")
    return f'<div class="scroll"><table>{"".join(rows)}</table></div>'


def score_histograms(trials: list[Trial], score_name: str) -> str:
    """Genuine notes above strangers on one axis, with the threshold through both.

    Where faces have thresholds of their own, the axis is the score less the face's threshold.
    """
    scored = [t for t in trials if t.verdict.nearest and math.isfinite(t.verdict.score)]
    unscored = len(trials) - len(scored)
    remark = f"<p>Refused before any score was taken, so not drawn: {unscored}.</p>" * bool(
        unscored
    )
    if not scored:
        return remark
    thresholds = sorted({trial.verdict.threshold for trial in scored})
    if len(thresholds) == 1:
        line, axis, label = thresholds[0], score_name, f"threshold {round(thresholds[0], 2):g}"
    else:
        line, axis = 0.0, f"{score_name} less the nearest face's threshold"
        label = f"threshold ({thresholds[0]:.2f} to {thresholds[-1]:.2f})"
    places = np.array([t.verdict.score - t.verdict.threshold + line for t in scored])
    step = (max(places.max(), line) - min(places.min(), line)) / _BINS or 1.0
    # Bins are counted from the threshold, so that none straddles it.
    bins = np.floor((places - line) / step).astype(int)
    first = min(int(bins.min()), 0) - 1
    bars = Counter(zip((bins - first).tolist(), (t.outcome for t in scored), strict=True))
    groups = {
        "Genuine notes": (Outcome.WRONG_VALUE, Outcome.REFUSED, Outcome.ACCEPTED),
        "Strangers": (Outcome.FALSE_ACCEPT, Outcome.STRANGER_REFUSED),
    }
    figures = ""
    for title, outcomes in groups.items():
        if own := {key: count for key, count in bars.items() if key[1] in outcomes}:
            key = "".join(
                f'<span class="key {outcome}">{outcome.replace("_", " ")}</span>'
                for outcome in outcomes[::-1]
            )
            picture = _bars(own, outcomes) + _axis(first, step, line, label, axis)
            figures += (
                f"<figure><figcaption><b>{title}</b>{key}</figcaption>"
                f'<svg viewBox="0 0 {_LEFT + _WIDTH + 24} {_TOP + _HEIGHT + 40}" role="img" '
                f'aria-label="{title} by {escape(axis)}">{picture}</svg></figure>'
            )
    return figures + remark


def _x(place: float) -> float:
    return round(_LEFT + place * _WIDTH / (_BINS + 3), 1)


def _bars(counts: dict[tuple[int, Outcome], int], stacking: tuple[Outcome, ...]) -> str:
    totals: Counter[int] = Counter()
    for (place, _), count in counts.items():
        totals[place] += count
    tallest = max(totals.values())
    svg = f'<text x="{_LEFT - 6}" y="{_TOP + 8}" text-anchor="end">{tallest}</text>'
    for place in totals:
        top = float(_TOP + _HEIGHT)
        for outcome in stacking:
            if count := counts.get((place, outcome), 0):
                height = max(_HEIGHT * count / tallest, 3)  # One wrong credit must show.
                top -= height
                svg += (
                    f'<rect class="{outcome}" x="{_x(place)}" y="{top:.1f}" height="{height:.1f}" '
                    f'width="{_x(0.9) - _LEFT:.1f}"><title>{count}</title></rect>'
                )
    return svg


def _axis(first: int, step: float, line: float, label: str, name: str) -> str:
    floor, at = _TOP + _HEIGHT, _x(-first)
    svg = (
        f'<path d="M{_LEFT} {_TOP}V{floor}h{_WIDTH}"/>'
        f'<path d="M{at} {_TOP - 6}V{floor}" stroke-dasharray="4 3"/>'
        f'<text x="{min(max(at, 110), _WIDTH - 40)}" y="11" text-anchor="middle">{label}</text>'
        f'<text x="{_LEFT + _WIDTH / 2}" y="{floor + 35}" text-anchor="middle">'
        f"{escape(name)}</text>"
    )
    low, span = line + first * step, (_BINS + 3) * step
    power = 10.0 ** math.floor(math.log10(span / 4))
    tick = next(power * factor for factor in (5, 2, 1) if power * factor <= span / 4)
    for index in range(math.ceil(low / tick), math.floor((low + span) / tick) + 1):
        x = _x((index * tick - low) / step)
        svg += f'<path d="M{x} {floor}v4"/>'
        svg += f'<text x="{x}" y="{floor + 17}" text-anchor="middle">{index * tick:g}</text>'
    return svg
