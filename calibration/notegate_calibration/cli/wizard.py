"""From a bare rig to taking notes: sheet, optics, light, feed, capture, check, enrol and a trial.

Each step is saved when it passes. A one-page report is left in the state folder.
"""

import argparse

from notegate_calibration.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_capture_options(parser)
    options.add_rig_options(parser)


def run(args: argparse.Namespace) -> int:
    config = options.config_of(args)
    values, state = options.default_values(args), config.state_path
    from notegate_calibration.bench.wizard import Files, wizard

    pictures, pack = options.pictures_folder(args, config), options.pack_file(config)
    with options.opened(args, config, reports=True) as station:
        wizard(station, Files(state / "sheet.pdf", pictures, pack, state / "report.html"), values)
    if pack != config.pack_path:
        print(f'The config has pack = "{config.pack}". To use your own, set pack = "{pack.name}".')
    if not args.simulate:
        print("Next: sudo systemctl start notegate")
    return 0
