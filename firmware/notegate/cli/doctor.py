"""Check every part in the order of bringing a machine up, and say how to mend what fails.

Stop the service first, and run this as its user: sudo -u notegate notegate doctor
"""

import argparse

from notegate.cli.options import add_config_option
from notegate.config import DEFAULT_PATH, Config, load_config
from notegate.hardware.boot import boot_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--outputs",
        action="store_true",
        help="also run the motor, gates and lamps; first close the box, to keep the ultraviolet in",
    )
    choice.add_argument(
        "--timing", action="store_true", help="time each stage of a note on this board instead"
    )
    choice.add_argument(
        "--boot-settings",
        action="store_true",
        help="print the lines of config.txt that the pins need instead",
    )


def run(args: argparse.Namespace) -> int:
    if args.boot_settings:
        print(boot_settings(load_config(args.config).pins))
        return 0
    if args.timing:
        from notegate.cli.timing import print_budget

        if args.config == DEFAULT_PATH and not args.config.exists():  # Not installed: any computer.
            return print_budget(Config(host="standalone"), None)
        config = load_config(args.config)
        return print_budget(config, config.state_path)

    from notegate.cli.checks import check_all

    return check_all(args.config, args.outputs)
