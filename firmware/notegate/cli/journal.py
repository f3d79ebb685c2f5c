"""List the recorded notes with their totals, or export them. The service may be running."""

import argparse
import codecs
import sys
from collections.abc import Iterable

from notegate.acceptor.reader import JournalReader
from notegate.acceptor.records import NoteRecord
from notegate.cli import listing
from notegate.cli.state import add_state_option, whole_number

SHOWN = 1000
"""People get this many of the latest notes, unless they ask for another number."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_state_option(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print a line of JSON per note")
    form.add_argument("--csv", action="store_true", help="print CSV, for a spreadsheet")
    parser.add_argument(
        "--last",
        type=whole_number,
        metavar="N",
        help=f"only the latest N notes; default: {SHOWN}, or all with --json or --csv",
    )


def run(args: argparse.Namespace) -> int:
    last = SHOWN if args.last is None and not (args.json or args.csv) else args.last
    with JournalReader(args.state) as journal:
        notes: Iterable[NoteRecord] = (
            journal.all_notes() if last is None else reversed(journal.notes(limit=last))
        )
        if args.json:
            sys.stdout.writelines(f"{listing.json_line(note)}\n" for note in notes)
        elif args.csv:
            # Without the byte-order mark, Excel does not read it as UTF-8.
            listing.write_csv(notes, codecs.getwriter("utf-8-sig")(sys.stdout.buffer))
        else:
            totals = journal.totals()
            print(listing.HEADING, *map(listing.text_line, notes), sep="\n")
            if (earlier := sum(totals.outcomes.values()) - last) > 0:
                print(f"({earlier} earlier notes are not shown: see --last)")
            print("", *listing.totals_lines(totals), f"Period:     {totals.period}", sep="\n")
    return 0
