"""Make a pack from DIR/<CURRENCY>/<value>/<pictures> and, if there is one, DIR/sizes.csv.

One picture of each side is enough. A value's folder may mix sides, designs and orientations.
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from notegate.cli.dispatch import Complaints
from notegate.errors import NotegateError
from notegate.words import counted

if TYPE_CHECKING:
    from notegate.recognition.pack import Pack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="PACK")
    parser.add_argument(
        "--add-to",
        type=Path,
        metavar="PACK",
        help="start from this pack; a value in DIR replaces the same value in it",
    )
    parser.add_argument(
        "--method",
        choices=("edges", "slcrec", "markov"),
        help="what proposes the faces to verify (default: edges, or that of --add-to)",
    )


def run(args: argparse.Namespace) -> int:
    from notegate.recognition.pack import Pack
    from notegate_calibration.enrolment.build import enrol_folder

    check_target(args.out)
    base = Pack.load(args.add_to) if args.add_to else None
    complaints = Complaints()
    method = args.method or (base.method if base else "edges")
    enrolment = enrol_folder(args.folder, complaints, method, base)
    for warning in enrolment.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if complaints.status and args.out.exists():
        raise NotegateError(f"{args.out} is left as it was: mend the above, or write a new pack")
    save(enrolment.pack, args.out)
    return complaints.status


def check_target(path: Path) -> None:
    from notegate.recognition.pack import Pack

    if not path.parent.is_dir():
        raise NotegateError(f"{path.parent}: no such folder")
    spare = path.is_file() and (path.suffix == ".pack" or not path.stat().st_size)
    if path.exists() and not spare:
        try:
            Pack.load(path)
        except NotegateError:
            raise NotegateError(
                f"{path}: this is not a pack, so it will not be overwritten"
            ) from None


def save(pack: "Pack", path: Path) -> None:
    """Write the pack, and say what is in it."""
    pack.save(path)
    for note in pack.denominations:
        faces = [face for face in pack.faces if face.denomination == note]
        pictures = counted(sum(face.pictures for face in faces), "picture")
        size = pack.sizes.get(note, "no size")
        print(f"{note!s:>16}  {counted(len(faces), 'face'):>9}  {pictures:>13}  {size}")
    print(
        f"{path}: {counted(len(pack.denominations), 'value')}, {counted(len(pack.faces), 'face')}"
    )
    if len(pack.sizes) < len(pack.denominations):
        print("The acceptor needs every value's size: put a sizes.csv beside the pictures.")
