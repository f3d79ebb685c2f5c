"""The option that the commands for real hardware share."""

import argparse
from pathlib import Path

from notegate.config import DEFAULT_PATH


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, default=DEFAULT_PATH, metavar="FILE", help="default: %(default)s"
    )
