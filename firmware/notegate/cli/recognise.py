"""Name the note in each picture, or say why it is refused.

A picture is cropped to the note, or shows it on a plain background. It has no size and no
ultraviolet frame, so those two checks are not made. The status is 0 if every picture was read.
"""

import argparse
import json
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

from notegate.cli.dispatch import Complaints
from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.money import format_amount
from notegate.recognition.verdict import Refusal, Verdict

_AHEAD = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a picture or a folder")
    parser.add_argument("--pack", type=Path, help="default: the shipped LKR pack")
    parser.add_argument("--json", action="store_true", help="print a line of JSON per picture")
    parser.add_argument("--back", type=Path, help="the same note's other side, which must agree")
    parser.add_argument(
        "--explain", type=Path, metavar="OUT.png", help="draw the note's stages and failed regions"
    )


def run(args: argparse.Namespace) -> int:
    import cv2

    from notegate.pictures import find_pictures
    from notegate.recognition.pack import Pack, shipped_pack
    from notegate.recognition.picture import view_of_picture
    from notegate.recognition.recogniser import Recogniser

    cv2.setNumThreads(1)  # Its threads cost more than they save on pictures this small.
    complaints = Complaints()
    paths = find_pictures(args.paths, complaints)
    if (args.back or args.explain) and len(paths) > 1:
        option = "--back" if args.back else "--explain"
        raise NotegateError(f"{option} is for one note, but {len(paths)} pictures were given")
    if args.explain and args.explain.resolve() in [p.resolve() for p in [*paths, args.back] if p]:
        raise NotegateError(f"{args.explain}: --explain would overwrite the picture itself")
    if args.explain and args.explain.suffix.lower() != ".png":
        raise NotegateError(f"{args.explain}: --explain writes a PNG, so name it something.png")
    recogniser = Recogniser(Pack.load(args.pack) if args.pack else shipped_pack("LKR"))
    for path, reading in _read_ahead(paths, args.back):
        try:
            sides = reading.result()
        except NotegateError as error:
            complaints(error)
            continue
        start = time.perf_counter()
        views = [view for view in map(view_of_picture, sides) if view]
        if len(views) == len(sides):
            verdict = recogniser.judge(*views)
        else:
            verdict = Verdict(None, Refusal.NO_NOTE, "nothing is large enough to read")
        ms = (time.perf_counter() - start) * 1000
        print((_for_programs if args.json else _for_people)(path, verdict, ms))
        if args.explain:
            from notegate.recognition.explain import explain

            if len(views) < len(sides):
                raise NotegateError(f"{path}: there is no note to explain")
            # Of two sides, show the one that was refused, if one was.
            view = min(views, key=lambda side: recogniser.judge(side).accepted)
            write_atomically(args.explain, explain(recogniser, view, verdict))
    return complaints.status


def _read_ahead(paths: list[Path], back: Path | None) -> Iterator[tuple[Path, Future[list[Any]]]]:
    """Each picture is decoded on another core while the ones before it are judged."""
    from notegate.pictures import read_picture

    def read(path: Path) -> list[Any]:
        return [read_picture(side) for side in (path, back) if side]

    with ThreadPoolExecutor(1) as reader:
        readings = ((path, reader.submit(read, path)) for path in paths)
        ahead = deque(islice(readings, _AHEAD))
        while ahead:
            ahead.extend(islice(readings, 1))
            yield ahead.popleft()


def _for_programs(path: Path, verdict: Verdict, ms: float) -> str:
    note = verdict.denomination
    return json.dumps(
        {
            "file": str(path),
            "accepted": verdict.accepted,
            "currency": note.currency if note else None,
            "value": format_amount(note.value) if note else None,
            "reason": verdict.refusal,
            "ms": round(ms, 3),
        }
    )


def _for_people(path: Path, verdict: Verdict, ms: float) -> str:
    if verdict.refusal:
        return f"{path}: refused, {verdict.refusal}: {verdict.detail} ({ms:.1f} ms)"
    return f"{path}: accepted, {verdict.denomination} ({ms:.1f} ms)"
