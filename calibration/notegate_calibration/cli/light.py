"""Set exposure, white balance, the flat field and the ultraviolet limit, and look for leaks."""

import argparse

from notegate_calibration.cli.options import add_rig_options, config_of, opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    from notegate_calibration.bench.light import light

    with opened(args, config) as station:
        light(station)
    return 0
