"""An evaluation as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from notegate_calibration.evaluation.charts import confusion_matrices, score_histograms
from notegate_calibration.evaluation.trials import Outcome, Share, Summary, Trial, summarise

_GALLERIES = {
    Outcome.WRONG_VALUE: "Given a wrong value",
    Outcome.FALSE_ACCEPT: "Strangers accepted",
    Outcome.REFUSED: "Genuine notes refused",
    Outcome.STRANGER_REFUSED: "Strangers refused",
}


def report(title: str, trials: list[Trial], score_name: str, warnings: Sequence[str]) -> bytes:
    """The page. `warnings` are shown first, since they change how the figures should be read."""
    summary = summarise(trials)
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{style}</style><h1>{escape(title)}</h1>",
        *(f'<p class="warning">{escape(warning)}</p>' for warning in warnings),
        _headlines(summary),
        f'<h2>Confusion matrix</h2><div class="tables">{confusion_matrices(trials)}</div>',
        f"<h2>Scores</h2>{score_histograms(trials, score_name)}",
        _reasons(summary),
        *(_gallery(outcome, trials, score_name) for outcome in _GALLERIES),
        "</html>\n",
    ]
    return "\n".join(parts).encode(errors="replace")  # A file's name need not be valid UTF-8.


def _headlines(summary: Summary) -> str:
    def box(name: str, share: Share) -> str:
        alarm = ' class="bad"' if share.count and share is not summary.accepted else ""
        figure = f"{share.count} of {share.total}" if share.total else "none tried"
        return f"<div{alarm}>{name}<b>{figure}</b><small>{share.rate()}</small></div>"

    boxes = "".join(box(name, share) for name, share in summary.headlines().items())
    return (
        f'<div class="headlines">{boxes}</div><p>The intervals assume that each picture shows a '
        "different note. Several pictures of one note make them too narrow.</p>"
    )


def _reasons(summary: Summary) -> str:
    items = "".join(
        f"<li>{count} &times; <code>{reason}</code>: {escape(reason.explanation)}</li>"
        for reason, count in summary.refusals.items()
    )
    return f"<h2>Why genuine notes were refused</h2><ul>{items}</ul>" if items else ""


def _gallery(outcome: Outcome, trials: list[Trial], score_name: str) -> str:
    """The notes with this outcome, those nearest their threshold first."""
    own = sorted(
        (trial for trial in trials if trial.outcome is outcome),
        key=lambda t: (not t.verdict.nearest, abs(t.verdict.score - t.verdict.threshold)),
    )
    if not own:
        return ""
    shown = "" if outcome is Outcome.STRANGER_REFUSED else " open"
    hint = any(trial.verdict.failed_regions for trial in own)
    return (
        f"<details{shown}><summary><h2>{_GALLERIES[outcome]}: {len(own)}</h2></summary>"
        f"<p>Nearest the threshold first.{' Red marks the regions that failed.' * hint}</p>"
        f'<div class="cards">{"".join(_card(t, score_name) for t in own)}</div></details>'
    )


def _card(trial: Trial, score_name: str) -> str:
    verdict = trial.verdict
    result = f"taken for {verdict.denomination}" if verdict.accepted else str(verdict.refusal)
    lines = [verdict.detail]
    if verdict.nearest:
        against = f"{score_name} {verdict.score:.{2 if verdict.score < 10 else 0}f}"
        lines.append(f"{against} as {verdict.nearest} (threshold {round(verdict.threshold, 2):g})")
    lines.append(str(trial.path))
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{b64encode(trial.thumbnail).decode()}">'
        f"<figcaption><b>{escape(str(trial.truth or 'stranger'))}</b>: {escape(result)}"
        f"{''.join(f'<small>{escape(line)}</small>' for line in lines if line)}"
        "</figcaption></figure>"
    )
