"""Run the acceptor on a Raspberry Pi, until it is stopped. systemd starts this at boot."""

import argparse
import logging
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from notegate.cli.options import add_config_option
from notegate.config import Config, load_config, pins_in_use
from notegate.rig import CameraError, SystemClock

log = logging.getLogger(__name__)

T = TypeVar("T")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    pins_in_use.remember(config.pins)
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("notegate").setLevel(logging.INFO)

    from notegate.acceptor.loop import Setup
    from notegate.cli.loading import NotSetUp, calibrated_settings, calibration_for, pack_for
    from notegate.cli.service import serve
    from notegate.config.calibration import Feed
    from notegate.hardware.notify import Notifier
    from notegate.hardware.pi import open_rig
    from notegate.recognition.inspector import Inspector

    to_do: list[str] = []

    def attempt(load: Callable[[Config], T]) -> T | None:
        try:
            return load(config)
        except NotSetUp as error:
            to_do.append(str(error))
            return None

    pack, calibration = attempt(pack_for), attempt(calibration_for)
    with closing(open_rig(config, calibrated_settings(config))) as rig:
        inspector, not_set_up = None, ""
        if pack is not None and calibration is not None:
            inspector = Inspector(pack, calibration)
            inspector.warm_up()
        else:
            not_set_up = "; ".join([*to_do, "then run sudo systemctl restart notegate"])
            log.warning("disabled: %s", not_set_up)
        notifier = Notifier(SystemClock(), not_set_up or f"running, with host = {config.host}")

        def each_turn() -> None:
            if inspector and any(camera.hopeless for camera in rig.cameras):
                raise CameraError("a camera does not reopen: check its cable; stopping to restart")
            notifier.turn()

        feed = calibration.feed if calibration else Feed()
        values = pack.denominations if pack else ()
        setup = Setup(config.machine, feed, values, inspector, not_set_up)
        serve(config, rig, setup, each_turn, notifier.stopping)
    return 0
