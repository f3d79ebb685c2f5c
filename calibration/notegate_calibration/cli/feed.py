"""Measure the encoder, the beams and the travel times with the gauges, and try each actuator."""

import argparse

from notegate_calibration.cli.options import add_rig_options, config_of, opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    from notegate_calibration.bench.feed import feed

    with opened(args, config) as station:
        feed(station)
    return 0
