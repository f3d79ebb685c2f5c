import os
import time
from contextlib import closing

import pytest

from notegate.config import Config
from notegate.config.hardware import Pin, Pins
from notegate.hardware import gpio
from notegate.hardware.boot import boot_settings
from notegate.hardware.pi import open_rig
from notegate.rig import Input, Output, RigError

PINS = Pins(uv_lamp=Pin(4, "low"))
CONFIG = Config(host="standalone", pins=PINS)
OFF = [(17, 0), (27, 0), (22, 0), (23, 0), (24, 0), (4, 1), (16, 0), (26, 0)]


def test_a_pin_left_on_is_claimed_off_without_a_glitch(board):
    board.lgpio.levels.update({17: 1, 4: 0})
    with closing(open_rig(CONFIG)) as rig:
        assert board.lgpio.driven == OFF
        rig.set(Output.UV_LAMP, True)
        assert board.lgpio.driven[-1] == (4, 0)
    assert sorted(board.lgpio.driven[-8:]) == sorted(OFF)
    assert board.lgpio.modes == {}


def test_inputs_are_pulled_up_and_read_with_their_polarity(board):
    lines = [PINS[part].gpio for part in Input]
    board.lgpio.levels.update(dict.fromkeys(lines, 1))  # Every wire is cut.
    with closing(open_rig(CONFIG)) as rig:
        assert all(board.lgpio.modes[line] & board.lgpio.SET_PULL_UP for line in lines)
        assert rig.sense().active == set(Input) - {Input.CASHBOX}


@pytest.mark.parametrize("clock", [time.monotonic_ns, time.time_ns])
def test_a_late_edge_gets_the_count_of_the_moment_it_happened(board, clock):
    with closing(open_rig(CONFIG)) as rig:
        board.evdev.turn(100)
        time.sleep(0.02)
        stamp = clock()
        time.sleep(0.02)
        board.evdev.turn(1)
        board.evdev.turn(500)
        board.lgpio.change(5, 1, stamp)
        sensors = rig.sense()
    assert [(e.input, e.active, e.counts) for e in sensors.edges] == [(Input.INLET, True, 100)]
    assert sensors.counts == 601


@pytest.mark.parametrize("jump", [-3600, 3600])
def test_an_edge_stamped_before_the_wall_clock_jumped_is_dated_now(jump):
    before = time.monotonic()
    assert before <= gpio.monotonic_seconds(time.time_ns() + jump * 10**9) <= time.monotonic()


def test_a_lost_edge_is_made_good_and_a_repeated_one_dropped(board, monkeypatch):
    with closing(open_rig(CONFIG)) as rig:
        board.lgpio.levels[13] = 1
        assert rig.sense().edges == ()
        monkeypatch.setattr(gpio, "EDGE_DELAY", 0)
        assert [(e.input, e.active) for e in rig.sense().edges] == [(Input.EXIT, True)]
        board.lgpio.change(13, 1)
        assert rig.sense().edges == ()


def test_a_busy_pin_names_the_service_and_the_other_outputs_still_go_off(board):
    board.lgpio.busy.add(17)
    with pytest.raises(gpio.HardwareBusy, match=r"feed_forward \(GPIO 17\).*systemctl stop"):
        open_rig(CONFIG)
    assert board.lgpio.driven[:7] == OFF[1:]
    assert board.lgpio.modes == {}


def test_a_wrongly_set_up_encoder_is_named_and_the_pins_are_released(board):
    board.evdev.axis.max = 24
    with pytest.raises(RigError, match=r"encoder: .*install\.sh"):
        open_rig(CONFIG)
    assert board.lgpio.modes == {}


def test_off_a_pi_nothing_stands_in_for_the_hardware(board, monkeypatch):
    monkeypatch.delenv("RPI_LGPIO_REVISION")
    if os.uname().machine == "aarch64":
        pytest.skip("this may be a Raspberry Pi")
    with pytest.raises(RigError, match="needs a Raspberry Pi"):
        open_rig(CONFIG)


def test_boot_settings_hold_each_output_off_and_fit_the_firmware_s_line_limit():
    lines = boot_settings(PINS).splitlines()
    assert lines[:-1] == [f"gpio={pin}=op,{'dh' if level else 'dl'}" for pin, level in OFF]
    assert lines[-1].startswith("dtoverlay=rotary-encoder,pin_a=20,pin_b=21,")
    assert len(lines[-1]) <= 98
