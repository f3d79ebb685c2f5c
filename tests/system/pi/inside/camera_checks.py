"""Runs in a Trixie root: the camera driver on real picamera2 and libcamera."""

import gc
import json
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from notegate.config.hardware import Cameras
from notegate.hardware import stream
from notegate.hardware.camera import PiCamera
from notegate.rig import CameraError, CameraSettings
from tests.firmware.contract import CameraContract, drivers_on
from tests.firmware.hardware.board import eventually, stand_in_board
from tests.system.pi.inside.virtual_camera import VirtualCamera

RED, BLUE = 0, 2


class TestContract(CameraContract):
    @pytest.fixture
    def bench(self, tmp_path):
        with stand_in_board(tmp_path, ["lgpio", "evdev"]) as board, drivers_on(board) as bench:
            yield bench


def opened(number=0, **keys):
    return closing(PiCamera(Cameras(**keys), number, CameraSettings(), lambda: None))


def frame_of(camera):
    camera.request(time.monotonic())
    return eventually(camera.poll)


def idle_percent(seconds=3):
    clocks = [time.pthread_getcpuclockid(thread.ident) for thread in threading.enumerate()]
    before = sum(map(time.clock_gettime, clocks))
    time.sleep(seconds)
    return 100 * (sum(map(time.clock_gettime, clocks)) - before) / seconds


def test_two_cameras_stream_together_in_red_green_blue_order():
    with opened(0) as above, opened(1) as below:
        colours = [frame_of(camera).pixels[300, 500, :3] for camera in (above, below)]
    assert [colour.argmax() for colour in colours] == [RED, BLUE]


def test_no_frame_is_stale():
    waits = []
    with opened() as camera:
        frame_of(camera)
        for _ in range(50):
            asked = time.monotonic()
            camera.request(asked)
            frame = eventually(camera.poll)
            waits.append(time.monotonic() - asked)
            assert asked <= frame.exposed_at < asked + waits[-1]
        print(f"\nmedian wait for a fresh frame: {1000 * sorted(waits)[25]:.0f} ms")
        print(f"Python's threads while it streams: {idle_percent():.1f}% of a core")


def test_timeouts_and_reopening_use_up_no_buffer_thread_or_file():
    def in_use():
        gc.collect()  # picamera2 leaves two files to the collector.
        return threading.active_count(), len(list(Path("/proc/self/fd").iterdir()))

    counts = []
    with opened() as camera:
        for _ in range(12):
            frame_of(camera)
            counts.append(in_use())
            camera.request(time.monotonic() + 3600)  # It never comes, as with a loose cable.
            camera.reopen()
    assert min(counts[-4:]) <= max(counts[:4]), counts


@pytest.mark.parametrize(
    ("number", "keys", "words"),
    [(3, {}, "No camera number 3"), (0, {"model": "imx999"}, "no imx999.json")],
)
def test_a_wrong_config_is_named_and_leaves_the_camera_free(number, keys, words):
    with opened(number, **keys) as camera, pytest.raises(CameraError, match=words):
        frame_of(camera)
    with opened() as camera:
        assert frame_of(camera)


def test_the_sensor_s_real_tuning_loses_what_adapts_to_the_scene():
    stock = VirtualCamera.load_tuning_file("imx708.json")
    fixed = json.loads(json.dumps(stream._fixed_tuning(VirtualCamera, "imx708")))
    for algorithm, key in [("rpi.contrast", "ce_enable"), ("rpi.alsc", "n_iter")]:
        was, now = (VirtualCamera.find_tuning_algo(one, algorithm)[key] for one in (stock, fixed))
        assert was > now == 0
