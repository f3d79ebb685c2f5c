"""Record that the cashbox was emptied, and print what it should have held."""

import argparse

from notegate.acceptor.journal import Journal
from notegate.cli import listing
from notegate.cli.state import add_state_option, whole_number
from notegate.errors import NotegateError
from notegate.rig import SystemClock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--period",
        type=whole_number,
        metavar="N",
        help="close only this period, which `notegate journal` shows; default: the open one",
    )
    add_state_option(parser)


def run(args: argparse.Namespace) -> int:
    with Journal(args.state, SystemClock()) as journal:
        if args.period not in (None, current := journal.period()):
            raise NotegateError(f"period {args.period} is not open: period {current} is")
        if not journal.collect(args.period):
            print("No note has gone in since the last collection, so none was recorded.")
            return 0
        (collection,) = journal.collections(1)
        print(f"Collection {collection.id}: {listing.money(collection.counts)}")
        for value, count in collection.counts.items():
            print(f"{count:>6} x {value}")
        if flagged := journal.totals().flagged:
            print(f"To resolve: {flagged}; `notegate resolve` lists them")
    return 0
