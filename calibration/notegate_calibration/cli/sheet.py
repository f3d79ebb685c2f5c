"""Write a PDF at true scale: the optics target, a ruler, the length gauges and the test notes."""

import argparse
import textwrap
from pathlib import Path

from notegate.errors import NotegateError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("sheet.pdf"), metavar="FILE", help="default: %(default)s"
    )
    # The sheet is the same for every rig. These let a script give each step the same options.
    parser.add_argument("--config", "--seed", "--state", help=argparse.SUPPRESS)
    parser.add_argument("--simulate", "--yes", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from notegate.files import write_atomically
    from notegate_calibration.bench.printing import HOW_TO_PRINT, sheet_pdf

    try:
        write_atomically(args.out, sheet_pdf())
    except OSError as error:
        raise NotegateError(f"{args.out}: {error.strerror}") from None
    print(f"Wrote {args.out}.\n{textwrap.fill(HOW_TO_PRINT, 78)}")
    return 0
