"""Notegate, a banknote acceptor for the Raspberry Pi."""

from collections.abc import Sequence

from notegate.cli.dispatch import dispatch

COMMANDS = {
    "run": "run the acceptor on a Raspberry Pi",
    "simulate": "run the acceptor on the simulated rig",
    "recognise": "name the notes in pictures",
    "journal": "list or export the recorded notes and their totals",
    "resolve": "settle an uncertain note",
    "collect": "record that the cashbox was emptied",
    "doctor": "check every part and say how to mend what fails",
    "safe-off": "force every output to its safe level",
}


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("notegate", __name__, COMMANDS, argv)
