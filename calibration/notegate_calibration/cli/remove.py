"""Take values out of a pack. No pictures are needed."""

import argparse
from pathlib import Path

from notegate.errors import NotegateError
from notegate_calibration.cli.enrol import check_target, save


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pack", type=Path, metavar="PACK")
    parser.add_argument("currency", metavar="CURRENCY", help="such as LKR")
    parser.add_argument("values", nargs="+", metavar="VALUE", help="such as 5000")
    parser.add_argument("--out", type=Path, required=True, metavar="PACK")


def run(args: argparse.Namespace) -> int:
    from notegate.folders import parse_denomination
    from notegate.recognition.pack import Pack
    from notegate_calibration.enrolment.build import without

    check_target(args.out)
    unwanted = [parse_denomination(args.currency, value) for value in args.values]
    pack = Pack.load(args.pack)
    try:
        smaller = without(pack, unwanted)
    except NotegateError as error:
        raise NotegateError(f"{args.pack}: {error}") from None
    save(smaller, args.out)
    return 0
