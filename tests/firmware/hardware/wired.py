"""The simulated machine, wired to the stand-in board, so that the real drivers can run it."""

import threading

from notegate.rig import Input, Output
from notegate.simulator.clocks import RealTime
from notegate.simulator.renderer import Renderer
from notegate.simulator.rig import SimulatedRig


class Wires:
    """`machine` is a `SimulatedRig` in real time. Use only its hands and its world."""

    def __init__(self, board, config):
        self.machine = SimulatedRig(config.machine, clock=RealTime())
        self._board, self._pins, self._counts = board, config.pins, 0
        self._outputs = {config.pins[output].gpio: output for output in Output}
        self._write, board.lgpio.gpio_write = board.lgpio.gpio_write, self._drive
        self._renderers = [Renderer(below=below) for below in (False, True)]
        if hasattr(board, "picamera2"):
            board.picamera2.see = self._see
        for part in Input:
            self._show(part, part in self.machine.world.active, self.machine.now())
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def close(self):
        self._closing.set()
        self._thread.join()

    def _drive(self, handle, gpio, level):
        output = self._outputs[gpio]
        self.machine.set(output, self._pins[output].level(bool(level)))
        return self._write(handle, gpio, level)

    def _see(self, number, shape):
        scene = self.machine.scene()
        return self._renderers[number].render(scene.sheets, white=scene.white, uv=scene.uv)

    def _follow(self):
        while not self._closing.wait(0.002):
            sensors = self.machine.sense()
            for edge in sensors.edges:
                self._turn(edge.counts, edge.at)
                self._show(edge.input, edge.active, edge.at)
            if sensors.counts != self._counts:
                self._turn(sensors.counts, sensors.at)

    def _turn(self, counts, at):
        self._board.evdev.turn(counts - self._counts, at)
        self._counts = counts

    def _show(self, part, active, at):
        pin = self._pins[part]
        self._board.lgpio.change(pin.gpio, pin.level(active), round(at * 1e9))
