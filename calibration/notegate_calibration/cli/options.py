"""The options that the bench's steps share, and the rig that they choose."""

from __future__ import annotations

import argparse
import signal
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from notegate.config import DEFAULT_PATH, Config, load_config
from notegate.errors import NotegateError
from notegate.money import format_amount

if TYPE_CHECKING:
    from notegate.rig import Clock, Rig
    from notegate_calibration.bench.pieces import Hands
    from notegate_calibration.bench.station import Station

SIMULATED_STATE = Path("notegate-bench")


def add_rig_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help=f"default for a real rig: {DEFAULT_PATH}"
    )
    parser.add_argument("--yes", action="store_true", help="give every prompt its default answer")
    group = parser.add_argument_group("the simulated rig")
    group.add_argument("--simulate", action="store_true", help="use a carelessly built one")
    group.add_argument("--seed", type=int, metavar="N", help="which one (default: 0)")
    group.add_argument(
        "--state", type=Path, metavar="DIR", help=f"for its files (default: {SIMULATED_STATE})"
    )
    parser.set_defaults(notes=None, neglected=None)


def add_capture_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--values", nargs="+", metavar="WORD", help="the notes to capture, as in LKR 20 50 100"
    )
    parser.add_argument(
        "--pictures", type=Path, metavar="DIR", help="default: captured/ in the state folder"
    )
    parser.add_argument(
        "--notes",
        type=Path,
        metavar="DIR",
        help="with --simulate: feed DIR/<CURRENCY>/<value>/<pictures> instead of test notes",
    )


def config_of(args: argparse.Namespace) -> Config:
    """A simulated rig takes its shape from a config, but never that machine's state folder."""
    from msgspec.structs import replace

    if not args.simulate:
        for name in ("seed", "state", "notes", "neglected"):
            if getattr(args, name) is not None:
                raise NotegateError(f"--{name} is for the simulated rig: add --simulate")
        if not (args.config or DEFAULT_PATH.exists()):
            raise NotegateError(
                f"{DEFAULT_PATH}: no such file; give --config, or --simulate to try with no machine"
            )
        return load_config(args.config or DEFAULT_PATH)
    if (args.seed or 0) < 0:
        raise NotegateError("--seed must not be negative")
    config = Config(host="standalone", state=str(args.state or SIMULATED_STATE))
    if args.config:
        real = load_config(args.config)
        config = replace(config, machine=real.machine, camera=real.camera)
    return config


def pictures_folder(args: argparse.Namespace, config: Config) -> Path:
    return Path(args.pictures or config.state_path / "captured")


def pack_file(config: Config) -> Path:
    """The config's pack file, or the usual one if the config names a pack in the wheel."""
    return config.pack_path if config.pack_path.suffix else config.state_path / "notes.pack"


def default_values(args: argparse.Namespace) -> str:
    if args.values:
        from notegate_calibration.bench.capture import parse_values

        parse_values(text := " ".join(args.values))  # A slip shows now, and not three steps on.
        return text
    if not args.simulate:
        if args.yes:
            raise NotegateError("--yes needs the notes to be named, as in --values LKR 20 50 100")
        return ""
    from notegate_calibration.bench.simulated import wallet_of

    by_currency = groupby(wallet_of(args.notes), lambda note: note.currency)
    return " ".join(
        " ".join([code, *(format_amount(note.value) for note in own)]) for code, own in by_currency
    )


@contextmanager
def opened(args: argparse.Namespace, config: Config, *, reports: bool = False) -> Iterator[Station]:
    """The rig, ready for a step. However the step ends, every output is off afterwards.

    Unless the command writes its own `reports`, a failure's pictures go to a temporary page.
    """
    from notegate_calibration.bench.dialogue import Dialogue, StepFailed
    from notegate_calibration.bench.report import temporary_report
    from notegate_calibration.bench.station import Station, starting_point

    path, cameras = config.calibration_path, len(config.camera.numbers)
    _require_writable(path.parent, create=args.simulate)
    calibration = starting_point(path, cameras, simulated=args.simulate)
    dialogue = Dialogue(yes=args.yes)
    with ExitStack() as stack:
        # Neither a dropped connection nor Ctrl-Z may leave a motor or a lamp running.
        for number, handler in (
            (signal.SIGTERM, signal.default_int_handler),
            (signal.SIGHUP, signal.default_int_handler),
            (signal.SIGQUIT, signal.default_int_handler),
            (signal.SIGTSTP, signal.SIG_IGN),
        ):
            stack.callback(signal.signal, number, signal.signal(number, handler))
        rig, clock, hands = _simulated(args, config) if args.simulate else _real(config)
        stack.enter_context(closing(rig))
        if args.simulate:
            dialogue.tell("This rig is simulated, and so are the hands that do what is asked.")
        try:
            yield Station(rig, clock, config.machine, hands, dialogue, path, calibration)
        except StepFailed as error:
            if dialogue.failed and dialogue.section.pictures and not reports:
                dialogue.tell(f"What the camera saw: {temporary_report(dialogue.section, error)}")
            raise
        except KeyboardInterrupt:
            dialogue.tell("")
            dialogue.tell("Interrupted: this step changed nothing. Check that the path is empty.")
            raise


def _require_writable(folder: Path, *, create: bool) -> None:
    """Find out now, and not after the measurements, that they cannot be saved."""
    import tempfile

    try:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        hint = "" if create else "; after systemd/install.sh, run this with sudo -u notegate"
        raise NotegateError(f"{folder}: cannot be written ({error.strerror}){hint}") from None


def _real(config: Config) -> tuple[Rig, Clock, Hands]:
    from notegate.hardware.pi import open_rig
    from notegate.rig import SystemClock
    from notegate_calibration.bench.pieces import Person

    return open_rig(config), SystemClock(), Person()


def _simulated(args: argparse.Namespace, config: Config) -> tuple[Rig, Clock, Hands]:
    from notegate.simulator.flaws import hidden_flaws, neglected
    from notegate.simulator.rig import SimulatedRig
    from notegate_calibration.bench.simulated import SimulatedHands, wallet_of

    flaws = hidden_flaws(seed := args.seed or 0)
    flaws = neglected(flaws) if args.neglected else flaws
    rig = SimulatedRig(config.machine, flaws, seed, len(config.camera.numbers))
    return rig, rig.clock, SimulatedHands(rig, wallet_of(args.notes), seed)
