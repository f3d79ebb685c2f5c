"""Measure focus, scale, lens distortion and the stage's place, from the printed target."""

import argparse

from notegate_calibration.cli.options import add_rig_options, config_of, opened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    from notegate_calibration.bench.optics import optics

    with opened(args, config) as station:
        optics(station)
    return 0
