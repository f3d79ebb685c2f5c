"""Force every output to its safe level. systemd runs this however the service ended."""

import argparse

from notegate.cli.options import add_config_option
from notegate.config import load_config, pins_in_use
from notegate.hardware.gpio import Lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)


def run(args: argparse.Namespace) -> int:
    # The lines are not closed: a kernel that keeps a released line's level then keeps it off.
    Lines(pins_in_use.recall() or load_config(args.config).pins).claim_outputs()
    print("Every output is off.")
    return 0
