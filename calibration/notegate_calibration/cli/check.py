"""Measure drift since calibration: ageing lamps, stray light, dirty glass, a moved camera.

The exit status is 1 if the rig needs service. Nothing is saved.
"""

import argparse

from notegate_calibration.cli.options import add_rig_options, config_of, opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)
    parser.add_argument("--card", action="store_true", help="check the flat field too")
    parser.add_argument(
        "--neglected",
        action="store_true",
        default=None,
        help="with --simulate: the rig after long neglect",
    )


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    from notegate_calibration.bench.check import check

    with opened(args, config) as station:
        check(station, card=args.card)
    return 0
