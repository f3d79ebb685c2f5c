"""Score a pack on pictures laid out as <CURRENCY>/<value>/<pictures>, which it was not enrolled
from. The exit status is 0 if every picture was read, whatever the figures."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from notegate.cli.dispatch import complain
from notegate.errors import NotegateError
from notegate.files import write_atomically

if TYPE_CHECKING:
    from notegate.money import Denomination
    from notegate.pictures import ErrorHandler
    from notegate.recognition.pack import Pack
    from notegate_calibration.evaluation.trials import Judge, Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="pictures of genuine notes")
    parser.add_argument("--pack", type=Path, required=True, help="the pack to score")
    parser.add_argument(
        "--strangers", type=Path, metavar="DIR", help="pictures that must all be refused"
    )
    parser.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write a page with charts and pictures"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--as-published",
        action="store_true",
        help="score a slcrec or markov pack's method alone, with no verification",
    )


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from notegate.recognition.pack import Pack
    from notegate_calibration.evaluation.report import report
    from notegate_calibration.evaluation.trials import run_trials

    errors: list[str] = []

    def on_error(error: NotegateError) -> None:
        errors.append(str(error))
        with tqdm.external_write_mode(file=sys.stderr):
            complain(error)

    if args.report:
        _check_report_path(args.report)
    pack = Pack.load(args.pack)
    judge, score_name, warnings = _judge(args, pack)
    pictures = _pictures(args, pack, warnings, on_error)
    progress = tqdm(pictures, unit=" pictures", leave=False, disable=None)
    trials = list(run_trials(judge, progress, on_error, thumbnails=bool(args.report)))
    if not trials:
        return 1  # Each cause has had its line.
    if args.json:
        print(json.dumps(_as_json(trials, pack.method, args.as_published, warnings, errors)))
    else:
        print(_as_text(trials, warnings))
    if args.report:
        warnings += [f"Left out: {error}" for error in errors]
        title = f"{args.pack.name} on {args.folder}"
        write_atomically(args.report, report(title, trials, score_name, warnings))
        print(f"Wrote {args.report}", file=sys.stderr)
    return 1 if errors else 0


def _check_report_path(path: Path) -> None:
    """Before the work, and so that a slip cannot replace a pack or a picture."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise NotegateError(f"{path}: the report must be a file whose name ends in .html")
    if not path.parent.is_dir():
        raise NotegateError(f"{path.parent}: no such folder")


def _judge(args: argparse.Namespace, pack: Pack) -> tuple[Judge, str, list[str]]:
    """What judges a view, what its score is called, and what the reader should know of it."""
    if not args.as_published:
        from notegate.recognition.recogniser import Recogniser

        return Recogniser(pack).judge, "score", []
    from notegate_calibration.papers.published import AS_PUBLISHED

    if pack.method not in AS_PUBLISHED:
        raise NotegateError(
            f"{args.pack}: --as-published needs a pack enrolled with --method slcrec or markov"
        )
    method = AS_PUBLISHED[pack.method](pack)
    warning = f"This is {pack.method} as published, unverified. It never credits money alone."
    return method.judge, method.score_name, [warning]


def _pictures(
    args: argparse.Namespace, pack: Pack, warnings: list[str], on_error: ErrorHandler
) -> list[tuple[Path, Denomination | None]]:
    """Each picture with the value that it should get."""
    from notegate.folders import find_labelled
    from notegate.pictures import find_pictures

    labelled, enrolled = find_labelled(args.folder, on_error), set(pack.denominations)
    if absent := sorted({picture.denomination for picture in labelled} - enrolled):
        more = f" and {len(absent) - 8} more" if len(absent) > 8 else ""
        names = ", ".join(map(str, absent[:8])) + more
        warnings.append(f"Not in the pack, so counted as strangers: {names}.")
    strangers = find_pictures([args.strangers], on_error) if args.strangers else []
    return [
        *((p.path, p.denomination if p.denomination in enrolled else None) for p in labelled),
        *((path, None) for path in strangers),
    ]


def _as_text(trials: list[Trial], warnings: list[str]) -> str:
    from notegate_calibration.evaluation.trials import summarise

    summary = summarise(trials)
    lines = warnings + [f"{name + ':':24}{share}" for name, share in summary.headlines().items()]
    if summary.refusals:
        reasons = ", ".join(f"{count} {reason}" for reason, count in summary.refusals.items())
        lines.append(f"{'Genuine notes refused:':24}{reasons}")
    return "\n".join(lines)


def _as_json(
    trials: list[Trial], method: str, as_published: bool, warnings: list[str], errors: list[str]
) -> dict[str, object]:
    from notegate.money import format_amount
    from notegate_calibration.evaluation.trials import Share, summarise

    def share(share: Share) -> dict[str, object]:
        interval = [round(end, 5) for end in share.interval]
        return {"count": share.count, "total": share.total, "interval": interval}

    def value(note: Denomination | None) -> dict[str, str] | None:
        return {"currency": note.currency, "value": format_amount(note.value)} if note else None

    summary = summarise(trials)
    return {
        "method": method,
        "as_published": as_published,
        "accepted": share(summary.accepted),
        "wrong_values": share(summary.wrong_values),
        "false_accepts": share(summary.false_accepts),
        "refusals": summary.refusals,
        "mistakes": [
            {
                "file": str(trial.path),
                "outcome": trial.outcome,
                "expected": value(trial.truth),
                "given": value(trial.verdict.denomination),
                "reason": trial.verdict.refusal,
            }
            for trial in trials
            if trial.verdict.denomination != trial.truth
        ],
        "warnings": warnings,
        "errors": errors,
    }
