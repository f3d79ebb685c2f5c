"""What the loop and the bench rely on in any `Rig`. The simulator and the drivers both pass it.

A subclass supplies `bench`: the `rig` with two cameras, its `clock`, and the simulated `machine`
that it drives.
"""

import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from notegate.config import Config
from notegate.config.calibration import Feed
from notegate.config.hardware import Cameras, Pin, Pins
from notegate.config.machine import Machine
from notegate.hardware.pi import open_rig
from notegate.rig import CameraSettings, Input, Output, SystemClock
from notegate.simulator.xts import XTS_SIZES, xts_note
from tests.firmware.hardware.board import eventually
from tests.firmware.hardware.wired import Wires

MACHINE = Machine(feed_mm_per_s=1000)
NOTE = min(XTS_SIZES)
FOR_EVER = 60


@contextmanager
def drivers_on(board):
    pins = Pins(uv_lamp=Pin(4, "low"), exit=Pin(13, "low"))
    config = Config(host="standalone", pins=pins, camera=Cameras(below=1), machine=MACHINE)
    with closing(Wires(board, config)) as wires, closing(open_rig(config)) as rig:
        yield SimpleNamespace(rig=rig, clock=SystemClock(), machine=wires.machine)


def until(bench, probe):
    return eventually(probe, bench.rig.wait)


def edges_until(bench, done):
    edges = []
    until(bench, lambda: edges.extend(bench.rig.sense().edges) or done(edges))
    return edges


def frame_after(bench, camera, after):
    camera.request(after)
    return until(bench, camera.poll)


class CameraContract:
    def test_a_frame_is_fresh_whole_and_given_once(self, bench):
        for camera in bench.rig.cameras:
            asked = bench.clock.now()
            frame = frame_after(bench, camera, asked)
            assert asked <= frame.exposed_at <= bench.clock.now()
            assert (frame.pixels.shape, frame.pixels.dtype) == ((648, 1152, 4), np.uint8)
            assert frame.pixels.flags.c_contiguous
            assert camera.poll() is None

    def test_a_frame_is_not_overwritten_by_later_ones(self, bench):
        camera = bench.rig.cameras[0]
        frames = [frame_after(bench, camera, bench.clock.now()).pixels for _ in range(5)]
        assert not any(np.shares_memory(frames[0], later) for later in frames[1:])

    def test_a_new_request_replaces_the_old_one(self, bench):
        camera = bench.rig.cameras[0]
        camera.request(bench.clock.now())
        later = bench.clock.now() + 0.1
        assert frame_after(bench, camera, later).exposed_at >= later

    def test_reopening_cancels_the_request_and_frames_come_again(self, bench):
        above, below = bench.rig.cameras
        frame_after(bench, above, bench.clock.now())
        above.request(bench.clock.now())
        above.reopen()
        frame_after(bench, below, bench.clock.now() + 0.1)
        assert above.poll() is None
        asked = bench.clock.now()
        assert frame_after(bench, above, asked).exposed_at >= asked

    def test_settings_come_back_as_they_were_used(self, bench):
        wanted = CameraSettings(3000, 2.0, 1.5, 1.75, 7.0)
        used = bench.rig.cameras[0].apply(wanted)
        assert vars(used) == pytest.approx(vars(wanted), rel=0.05)

    def test_a_frame_ends_a_wait(self, bench):
        camera = bench.rig.cameras[0]
        camera.request(start := bench.clock.now())
        while camera.poll() is None:
            bench.rig.wait(FOR_EVER)
        assert bench.clock.now() < start + FOR_EVER


class RigContract(CameraContract):
    def test_it_starts_with_nothing_on_and_only_the_cashbox_in_place(self, bench):
        sensors = bench.rig.sense()
        assert (sensors.active, sensors.edges) == ({Input.CASHBOX}, ())
        assert bench.machine.world.on == set()

    def test_each_output_switches_alone_and_closing_switches_all_off(self, bench):
        for output in Output:
            bench.rig.set(output, True)
            assert bench.machine.world.on == {output}
            bench.rig.set(output, False)
        for output in Output:
            bench.rig.set(output, True)
        bench.rig.close()
        assert bench.machine.world.on == set()

    def test_each_change_of_an_input_is_one_edge_however_short(self, bench):
        for part in Input:
            start, was = bench.clock.now(), part is Input.CASHBOX
            for level in (not was, was):
                with bench.machine.hands_on() as world:
                    world.troubles.stuck[part] = level
            first, second = edges_until(bench, lambda edges: len(edges) >= 2)
            assert [(e.input, e.active) for e in (first, second)] == [(part, not was), (part, was)]
            assert start <= first.at + 1e-6 <= second.at + 2e-6
        assert bench.rig.sense().edges == ()

    def test_counts_rise_forward_and_fall_in_reverse(self, bench):
        bench.rig.set(Output.FEED_FORWARD, True)
        until(bench, lambda: bench.rig.sense().counts > 100)
        bench.rig.set(Output.FEED_FORWARD, False)
        bench.rig.set(Output.FEED_REVERSE, True)
        until(bench, lambda: bench.rig.sense().counts < -100)
        bench.rig.set(Output.FEED_REVERSE, False)
        until(bench, lambda: bench.rig.sense().counts == bench.machine.world.counts)

    def test_edges_measure_a_note_however_late_they_are_read(self, bench):
        bench.machine.insert(xts_note(NOTE))
        edges = edges_until(bench, bool)
        bench.rig.set(Output.ACCEPT_GATE, True)
        bench.rig.set(Output.FEED_FORWARD, True)
        edges += edges_until(bench, lambda edges: len(edges) >= 5)
        for beam in (Input.INLET, Input.STAGE, Input.EXIT):
            block, clear = (edge for edge in edges if edge.input is beam)
            assert (block.active, clear.active) == (True, False)
            length = Feed().length_mm(clear.counts - block.counts)
            assert length == pytest.approx(XTS_SIZES[NOTE].length_mm, abs=1.1)

    def test_a_frame_shows_the_lamp_that_was_lit_for_it(self, bench):
        bench.machine.lay(xts_note(NOTE))
        camera = bench.rig.cameras[0]
        dark = frame_after(bench, camera, bench.clock.now()).pixels
        bench.rig.set(Output.WHITE_LAMP, True)
        lit = frame_after(bench, camera, bench.clock.now()).pixels
        middle = np.s_[300:350, 500:650, :3]
        assert dark[middle].mean() < 20 < 100 < lit[middle].mean()

    def test_an_edge_or_a_wake_from_another_thread_ends_a_wait(self, bench):
        start = bench.clock.now()
        waker = threading.Thread(target=bench.rig.wake)
        waker.start()
        waker.join()
        bench.rig.wait(FOR_EVER)
        bench.machine.insert(xts_note(NOTE))
        bench.rig.wait(FOR_EVER)
        assert bench.clock.now() < start + FOR_EVER
