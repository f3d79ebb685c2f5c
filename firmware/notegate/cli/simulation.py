"""Wiring `notegate simulate` together, and its report."""

import argparse
import itertools
import logging
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import structs

from notegate.acceptor.loop import Acceptor, Setup
from notegate.acceptor.reader import JournalReader
from notegate.acceptor.records import Event, Status
from notegate.acceptor.terms import EventKind, Fault, Outcome
from notegate.cli import listing
from notegate.cli.dispatch import Complaints
from notegate.cli.hosts import attach_host
from notegate.cli.playground import SimulatedPlayground
from notegate.cli.service import checking_journal, stop_signals
from notegate.config import Config, load_config
from notegate.config.calibration import nominal_calibration
from notegate.config.reading import build
from notegate.config.serial import Pulse
from notegate.config.web import Web
from notegate.errors import NotegateError
from notegate.folders import parse_denomination
from notegate.hosts.web import serve_web
from notegate.money import format_amount
from notegate.pictures import find_pictures
from notegate.recognition.inspector import Inspector
from notegate.recognition.pack import Pack, shipped_pack
from notegate.simulator.clocks import RealTime, VirtualTime
from notegate.simulator.memory import Memory
from notegate.simulator.mishap import Mishap
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.offers import Offer, drawn_notes, photographs
from notegate.simulator.photographs import Photographs
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.script import Script
from notegate.simulator.session import simulated_journal
from notegate.simulator.world import World
from notegate.words import counted

LAST_POLLS_S = 2.0
"""How long a serial host gets to read what became of the last note."""


def simulate(args: argparse.Namespace) -> int:
    logging.getLogger("notegate.acceptor").addHandler(logging.NullHandler())  # `Report` tells.
    pack = Pack.load(args.pack) if args.pack else shipped_pack("LKR" if args.notes else "XTS")
    config, complaints = _config(args, pack), Complaints()
    only_the_page = args.serve and not (args.notes or args.pty) and args.count is None
    if only_the_page or args.count is not None:
        _refuse_faults([entry for entry in args.fault if entry[1] > (args.count or 0)])
    offers = _offers(args, pack, complaints)
    calibration = nominal_calibration()
    inspector = Inspector(pack, calibration)
    inspector.warm_up()
    live = bool(args.serve or args.pty)
    clock = RealTime() if live else VirtualTime()
    rig = SimulatedRig(config.machine, seed=args.seed, clock=clock)
    mishaps = Mishaps(rig)
    with ExitStack() as stack:
        stopped = stack.enter_context(stop_signals(rig))
        state = args.state or Path(stack.enter_context(tempfile.TemporaryDirectory("-notegate")))
        journal = stack.enter_context(simulated_journal(rig, mishaps, state))
        rig.before_sense = stack.enter_context(closing(Memory(state, rig.world))).save
        setup = Setup(config.machine, calibration.feed, pack.denominations, inspector)
        acceptor = Acceptor(rig, clock, journal, setup, rig.label)
        port, report = acceptor.port, Report(journal, as_json=args.json)
        port.subscribe(report.hear)
        if live:
            stack.enter_context(checking_journal(port))
        else:
            journal.check()  # Virtual time would outrun a check beside the loop.
        script = Script(rig, mishaps, port, offers, args.fault, attended=not args.serve)
        host_turn = attach_host(stack, config, port, clock, args.pty)
        if args.pty:
            report.say(f"The device speaks {args.protocol} on {args.pty}")
        if args.serve:
            sizing = Photographs(pack.sizes, pack)
            playground = SimulatedPlayground(rig, mishaps, script, sizing, args.seed)
            web = serve_web(port, config.web, controls=not args.protocol, playground=playground)
            report.say(f"The operator's page: {stack.enter_context(web).link}")
            report.say(f"The kiosk's token is in {state / 'token'}")

        def keep_going() -> bool:
            host_turn()
            report.print_news()
            if not port.status.owed:
                report.print_train(rig, config.pulse)
            script.turn()
            over = script.finished_for(LAST_POLLS_S) if live else script.finished or script.stuck
            return not (stopped() or (over and not args.serve))

        acceptor.run(keep_going)
        report.print_news()
        report.print_train(rig, config.pulse)
        report.print_totals(rig.world)
        if script.stuck and not live:
            fault = port.status.faults[0]
            raise NotegateError(f"the device keeps its {fault} fault. {fault.explanation}")
        if script.finished:  # How many pictures can be fed is known only now.
            _refuse_faults(script.unplayed)
        return 130 if stopped() and not live else complaints.status


def _refuse_faults(never_due: Sequence[tuple[Mishap, int]]) -> None:
    if never_due:
        mishap, number = never_due[0]
        raise NotegateError(
            f"--fault {mishap}@{number}: this run feeds no note {number}: see --count"
        )


def _config(args: argparse.Namespace, pack: Pack) -> Config:
    config = load_config(args.config) if args.config else Config(host="standalone")
    given = {"port": args.port, "listen": args.listen, "origins": args.origin}
    web = structs.asdict(config.web) | {k: v for k, v in given.items() if v is not None}
    unattended = "pulse" if config.host == "pulse" else "standalone"
    worth = config.pulse.worth or min(note.value for note in pack.denominations)
    return structs.replace(
        config,
        host=args.protocol or ("http" if args.serve else unattended),
        pulse=structs.replace(config.pulse, worth=worth)
        if args.protocol == "pulse"
        else config.pulse,
        web=build(Web, web, Path("--serve")),
    )


def _offers(args: argparse.Namespace, pack: Pack, complaints: Complaints) -> Iterable[Offer]:
    if args.notes:
        if not args.notes.exists():
            raise NotegateError(f"{args.notes}: no such folder")
        problems: list[NotegateError] = []
        if not (paths := find_pictures([args.notes], problems.append)):
            raise problems[0]
        for problem in problems:
            complaints(problem)
        sizing = Photographs(pack.sizes, pack)
        return itertools.islice(photographs(paths, sizing, args.seed, complaints), args.count)
    if args.count is None and args.pty:
        return drawn_notes(sys.maxsize, args.seed)
    return () if args.count is None and args.serve else drawn_notes(args.count, args.seed)


_FINAL = {EventKind(outcome) for outcome in Outcome}


class Report:
    """Prints what is on disk, between the loop's turns."""

    def __init__(self, journal: JournalReader, *, as_json: bool) -> None:
        self._journal, self._as_json = journal, as_json
        self._events: deque[Event] = deque()
        self._heading = [] if as_json else [listing.HEADING]
        self._advice: tuple[str, ...] = ()
        self._told: tuple[str, ...] = ()

    def hear(self, news: Status | Event) -> None:
        if isinstance(news, Event):
            self._events.append(news)
        else:
            self._advice = news.needs_service

    def say(self, line: str) -> None:
        print(line, file=sys.stderr if self._as_json else sys.stdout, flush=True)

    def print_news(self) -> None:
        if self._advice != self._told:
            self._told = self._advice
            for sentence in self._advice:
                self.say(f"{'':8}needs service: {sentence}")
        while self._events:
            event = self._events.popleft()
            if event.kind is EventKind.FAULT and event.reason:
                self.say(f"{'':8}fault: {event.reason}. {Fault(event.reason).explanation}")
            elif event.kind is EventKind.FAULT_CLEARED:
                self.say(f"{'':8}cleared: {event.reason}")
            elif event.kind in _FINAL and (note := self._journal.note(event.note_id or 0)):
                line = listing.json_line(note) if self._as_json else listing.text_line(note)
                print("".join(f"{text}\n" for text in (*self._heading, line)), end="", flush=True)
                self._heading = []

    def print_train(self, rig: SimulatedRig, settings: Pulse) -> None:
        """What the pin has carried since the last train."""
        count, rig.pulses = rig.pulses, 0
        if count and settings.worth:
            worth, amount = format_amount(settings.worth), format_amount(count * settings.worth)
            self.say(f"{'':8}pulses: {count} x {worth} = {amount}")

    def print_totals(self, world: World) -> None:
        if self._as_json:
            return
        print("", *listing.totals_lines(self._journal.totals()), sep="\n")
        truth = {parse_denomination(*w.split()): n for w, n in world.stacked.items() if w and n}
        unlabelled = world.stacked[""]
        parts = [listing.money(truth)] if truth or not unlabelled else []
        if unlabelled:
            parts.append(counted(unlabelled, "unlabelled note"))
        print(f"Simulated cashbox: {' and '.join(parts)}")
