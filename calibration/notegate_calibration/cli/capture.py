"""Photograph and measure both sides of each value, into a folder that is ready for `enrol`."""

import argparse
import shlex

from notegate_calibration.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_capture_options(parser)
    options.add_rig_options(parser)


def run(args: argparse.Namespace) -> int:
    config = options.config_of(args)
    folder, values = options.pictures_folder(args, config), options.default_values(args)
    from notegate_calibration.bench.capture import capture

    with options.opened(args, config) as station:
        capture(station, folder, values)
    enrol = ["notegate-calibrate", "enrol", str(folder), "--out", str(options.pack_file(config))]
    print(f"Next: {shlex.join(enrol)}")
    return 0
