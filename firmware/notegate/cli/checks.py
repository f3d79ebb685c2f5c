"""`notegate doctor`: one line for each part, in bring-up order."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from notegate.acceptor.database import FILE_NAME
from notegate.acceptor.port import Port
from notegate.acceptor.reader import JournalReader
from notegate.cli.loading import calibrated_settings, calibration_for, pack_for
from notegate.config import Config, load_config
from notegate.errors import NotegateError
from notegate.hardware.boot import check_boot_settings
from notegate.hardware.pi import open_rig
from notegate.hardware.probes import BEAMS, Probes
from notegate.hosts.serial.line import SerialLine
from notegate.hosts.serial.link import PROTOCOLS
from notegate.hosts.serial.tables import pulse_counts
from notegate.rig import Output, Rig, SystemClock

BOOT = Path("/boot/firmware")
LEAST_FREE_MB = 200


class Report:
    """Prints each result as it comes, and counts the failures."""

    def __init__(self) -> None:
        self.failures = 0

    def check(self, part: str, probe: Callable[[], str]) -> bool:
        try:
            self.say("ok", part, probe())
        except (NotegateError, OSError) as error:
            self.fail(part, error)
            return False
        return True

    def fail(self, part: str, error: Exception) -> None:
        self.failures += 1
        self.say("FAIL", part, str(error))

    def say(self, result: str, part: str, text: str) -> None:
        print(f"{result:<5} {part:<14} {text}", flush=True)


def check_all(path: Path, outputs: bool) -> int:
    report = Report()
    try:
        config = load_config(path)
    except NotegateError as error:
        report.fail("config", error)
        return 1
    report.say("ok", "config", f"{path}, with host = {config.host}")
    report.check("state folder", partial(_state, config.state_path))
    report.check("journal", partial(_journal, config.state_path))
    report.check("boot settings", partial(check_boot_settings, config.pins, BOOT))
    with ExitStack() as stack:
        try:
            rig = stack.enter_context(closing(open_rig(config, calibrated_settings(config))))
        except NotegateError as error:
            report.fail("pins, encoder", error)
            report.say("-", "other hardware", "not checked, until that is mended")
        else:
            report.say("ok", "pins, encoder", "claimed, with every output off")
            check_rig(report, rig, Probes(rig, SystemClock()), outputs)
    report.check("calibration", partial(_calibration, config))
    report.check("pack", partial(_pack, config))
    if config.host in PROTOCOLS:
        report.check("serial port", partial(_serial_port, config))
    print(f"\n{report.failures} to mend, from the top." if report.failures else "\nNothing failed.")
    return 1 if report.failures else 0


def check_rig(report: Report, rig: Rig, probes: Probes, outputs: bool) -> None:
    for beam in BEAMS:
        report.check(f"{beam} beam", partial(probes.beam, beam))
    report.check("cashbox", probes.cashbox)
    if outputs:
        report.check("feed", probes.feed)
        for output in (Output.ACCEPT_GATE, Output.RETURN_GATE, Output.STATUS_LIGHT):
            report.check(output.replace("_", " "), partial(probes.pulse, output))
    else:
        report.say("-", "outputs", "motor, gates and lamps not tried: close the box, add --outputs")
    for side, camera in zip(("above", "below"), rig.cameras, strict=False):
        if report.check(f"camera {side}", partial(probes.camera, camera)) and outputs:
            for lamp in (Output.WHITE_LAMP, Output.UV_LAMP):
                report.check(lamp.replace("_", " "), partial(probes.lamp, lamp, camera))


def _state(folder: Path) -> str:
    if not os.access(folder, os.W_OK) or not folder.is_dir():
        raise NotegateError(
            f"{folder} is not a folder that this user can write: run systemd/install.sh, "
            "then sudo -u notegate notegate doctor"
        )
    free = shutil.disk_usage(folder).free // 10**6
    if free < LEAST_FREE_MB:
        raise NotegateError(f"{folder} has {free} MB free: make room for {LEAST_FREE_MB} MB")
    return f"{folder}, with {free:,} MB free"


def _journal(folder: Path) -> str:
    if not (folder / FILE_NAME).exists():
        return "none yet: the first start makes one"
    with JournalReader(folder) as journal:
        journal.check()
        totals = journal.totals()
        if journal.simulated():
            raise NotegateError(f"{folder} holds the simulator's journal: move it away")
    return f"{sum(totals.outcomes.values())} notes, {totals.flagged} waiting for the operator"


def _calibration(config: Config) -> str:
    calibration_for(config)
    return f"{config.calibration_path}; notegate-calibrate check measures its drift"


def _pack(config: Config) -> str:
    notes = pack_for(config).denominations
    # Each of these raises if its host cannot be told every value.
    if config.host in PROTOCOLS:
        port = Port(config.state_path, notes, lambda: None)
        PROTOCOLS[config.host](port.take_control(config.host), notes, config.serial)
    elif config.host == "pulse" and config.pulse.worth:
        pulse_counts(notes, config.pulse.worth)
    return f"{len(notes)} values of {', '.join(sorted({note.currency for note in notes}))}"


def _serial_port(config: Config) -> str:
    settings, protocol = config.serial, PROTOCOLS[config.host]
    SerialLine(settings.port, settings.baud, protocol.PARITY, protocol.STOP_BITS).close()
    return f"{settings.port} opens"
