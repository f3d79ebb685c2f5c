"""The options that the commands for a state folder share."""

import argparse
from pathlib import Path

DEFAULT_STATE = Path("/var/lib/notegate")


def add_state_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--state", type=Path, default=DEFAULT_STATE, metavar="DIR", help="default: %(default)s"
    )


def whole_number(text: str) -> int:
    """An argparse type."""
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number, such as 10")
    return int(text)
