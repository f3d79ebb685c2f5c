"""The real loop, journal and mechanics, with one-pixel frames and a stand-in inspector."""

import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache

import numpy as np

from notegate.acceptor.loop import Acceptor, Setup
from notegate.acceptor.records import Event
from notegate.config.calibration import Feed
from notegate.config.machine import Machine
from notegate.money import Size
from notegate.recognition.inspection import Drift, Inspection, LightFault
from notegate.recognition.verdict import Refusal, Verdict
from notegate.recognition.view import View
from notegate.rig import Output
from notegate.simulator.clocks import RealTime
from notegate.simulator.mishaps import Mishaps
from notegate.simulator.rig import SimulatedRig
from notegate.simulator.session import simulated_journal
from notegate.simulator.sheet import Sheet, Side
from notegate.simulator.xts import XTS_SIZES

LENGTHS_MM = (140, 116, 125, 134, 147, 158, 169)
CODE, LENGTH, LIGHT, DIRT = range(4)


@cache
def sheet_of(code):
    """Its print is one number: 0 for no note, else its place among the values, from 1.

    Every third has a clear window near one end.
    """
    length = LENGTHS_MM[code % len(LENGTHS_MM)]
    opacity = np.full((1, length), 255, np.uint8)
    if code % 3 == 2:
        opacity[:, 8:22] = 0
    side = Side(np.full((1, 1, 3), code, np.uint8), np.zeros((1, 1), np.uint8))
    return Sheet(side, side, Size(length, 66), opacity)


def paint(scene, _settings):
    """One pixel: the print and length of a note in mid-stage, the light, and the dirt."""
    pixel = np.zeros((1, 1, 4), np.uint8)
    for sheet, pose in scene.sheets:
        if abs(pose.x_mm) < 15:
            pixel[0, 0, :2] = sheet.front.picture[0, 0, 0], sheet.size.length_mm
    flaws = scene.flaws
    lit = scene.white * flaws.white_lamp + scene.uv * flaws.uv_lamp
    pixel[0, 0, 2:] = 100 * (lit + flaws.leak), 100 * flaws.dirt
    return pixel


class StandInInspector:
    """Knows only the frames and the sensor's length, as the real one does."""

    def __init__(self, denominations, pictures=False):
        self._values, self._pictures = (None, *denominations), pictures

    def inspect(self, white, uv, sensor_length_mm):
        if fault := self.drift(white, uv).fault:
            return Inspection(Verdict(None, Refusal.TOO_DARK), fault=fault)
        code, length = (int(white[0][0, 0, channel]) for channel in (CODE, LENGTH))
        if not 0 < code < len(self._values):
            verdict = Verdict(None, Refusal.UNKNOWN, failed_regions=(0, 9))
        elif abs(length - sensor_length_mm) > 2:
            verdict = Verdict(None, Refusal.LENGTH_MISMATCH)
        else:
            verdict = Verdict(self._values[code])
        if not self._pictures:
            return Inspection(verdict)
        patch = np.random.default_rng(code).integers(0, 255, (3, 16, 32), np.uint8)
        return Inspection(verdict, View(patch, length / 66, Size(length, 66)))

    def drift(self, white, uv):
        for frame, dead in ((white[0], LightFault.WHITE_LAMP), (uv[0], LightFault.UV_LAMP)):
            if frame[0, 0, LIGHT] != 100:
                return Drift(dead if frame[0, 0, LIGHT] < 100 else LightFault.LIGHT_LEAK)
        return Drift(service=("Clean the glass.",) if white[0][0, 0, DIRT] else ())


class Kiosk:
    """`papers` are those inserted so far, and `events` all that any port has published."""

    def __init__(
        self,
        state,
        *,
        real_time=False,
        machine=None,
        denominations=tuple(XTS_SIZES),
        pictures=True,
        seed=0,
        rig_type=SimulatedRig,
    ):
        machine = machine or Machine()
        clock = RealTime() if real_time else None
        self.state, self.papers, self.events = state, [], []
        self.rig = rig_type(machine, seed=seed, clock=clock, painter=paint)
        self.clock, self.mishaps = self.rig.clock, Mishaps(self.rig)
        inspector = StandInInspector(denominations, pictures)
        self.setup = Setup(machine, Feed(), denominations, inspector)
        self.each_turn = lambda: None
        self._stack = ExitStack()
        self.boot()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def boot(self):
        self.journal = self._stack.enter_context(
            simulated_journal(self.rig, self.mishaps, self.state)
        )
        self.acceptor = Acceptor(self.rig, self.clock, self.journal, self.setup, self.rig.label)
        self.port = self.acceptor.port
        self.port.subscribe(lambda news: isinstance(news, Event) and self.events.append(news))

    def cut_power(self, seconds=1.0):
        """The outputs drop and the firmware's memory is lost. The world carries on."""
        self._stack.close()
        with self.rig.hands_on() as world:
            for output in Output:
                world.set(output, False)
        until = self.clock.now() + seconds
        while self.clock.now() < until:
            self.rig.wait(until - self.clock.now())
        self.rig.world.edges.clear()

    def restart(self, seconds=1.0, **changes):
        """A power cut, after which `port` is a new one. `changes` are to the `Setup`."""
        self.cut_power(seconds)
        self.setup = replace(self.setup, **changes)
        self.boot()

    def insert(self, denomination, turned=False):
        """Offer a note of this value or, for None, something that is refused."""
        values = self.setup.denominations
        sheet = sheet_of(0 if denomination is None else values.index(denomination) + 1)
        name = str(denomination or "blank")
        paper = self.rig.insert(sheet.turned() if turned else sheet, name, str(denomination or ""))
        self.papers.append(paper)
        return paper

    def turn(self):
        self.each_turn()
        self.acceptor.turn()

    def run(self, seconds):
        until = self.clock.now() + seconds
        while self.clock.now() < until:
            self.turn()

    def run_until(self, condition, seconds=60.0):
        until = self.clock.now() + seconds
        while not condition():
            assert self.clock.now() < until, f"still waiting, with {self.port.status}"
            self.turn()

    @contextmanager
    def running(self):
        """Turn the loop on a thread. For real time only."""
        stop = threading.Event()

        def loop():
            while not stop.is_set():
                self.turn()

        thread = threading.Thread(target=loop, name="loop")
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            self.rig.wake()
            thread.join()
