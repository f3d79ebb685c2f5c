"""Settle a flagged note, or list them. This corrects the totals and never sends a credit."""

import argparse
import shlex

from notegate.acceptor.commands import Reply, Resolve
from notegate.acceptor.journal import Journal
from notegate.acceptor.terms import Resolution
from notegate.cli import listing
from notegate.cli.state import DEFAULT_STATE, add_state_option, whole_number
from notegate.errors import NotegateError
from notegate.rig import SystemClock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", type=whole_number, help="the note's id")
    parser.add_argument(
        "finding", nargs="?", choices=[str(word) for word in Resolution], help="what you found"
    )
    parser.add_argument(
        "--value",
        nargs=2,
        metavar=("CURRENCY", "VALUE"),
        help="for a note found in the cashbox whose value was never read",
    )
    add_state_option(parser)


def run(args: argparse.Namespace) -> int:
    with Journal(args.state, SystemClock()) as journal:
        if args.id is None:
            _list_flagged(journal)
            return 0
        if args.finding is None:
            raise NotegateError(f"note {args.id}: say what you found: {', '.join(Resolution)}")
        value = None
        if args.value:
            from notegate.folders import parse_denomination

            value = parse_denomination(*args.value)
            if str(value) not in journal.values():
                raise NotegateError(f"{value}: {Reply.UNKNOWN_VALUE.explanation}")
        reply = journal.resolve(Resolve(args.id, Resolution(args.finding), value))
        if reply is not Reply.OK:
            raise NotegateError(f"note {args.id}: {reply.explanation}")
        print(f"Note {args.id}: {Resolution(args.finding).explanation}")
        print(f"In cashbox: {listing.money(journal.totals().cashbox)}")
    return 0


def _list_flagged(journal: Journal) -> None:
    notes, folder = journal.flagged(), journal.path.parent
    state = "" if folder == DEFAULT_STATE else f" --state {shlex.quote(str(folder))}"
    print(listing.HEADING if notes else "No note waits to be resolved.")
    for note in reversed(notes):
        print(listing.text_line(note))
        for finding in note.choices:
            print(f"{'':8}notegate resolve {note.id} {finding}{state}")
