import time
from contextlib import closing

import pytest

from notegate.config import Config
from notegate.config.hardware import Cameras
from notegate.hardware import camera as driver
from notegate.hardware.pi import open_rig
from notegate.rig import CameraError, CameraSettings
from tests.firmware.hardware.board import eventually

SETTINGS = CameraSettings(3000, 2.0, 1.5, 1.75, 7.0)


def opened(**keys):
    cameras = Cameras(frame_size=(320, 240), **keys)
    return closing(open_rig(Config(host="standalone", camera=cameras), [SETTINGS]))


def frame_of(camera):
    camera.request(time.monotonic())
    return eventually(camera.poll)


def test_everything_that_could_change_the_picture_is_pinned(board):
    with opened() as rig:
        assert rig.cameras[0].apply(SETTINGS) == CameraSettings(2990, 2.0, 1.5, 1.75, 7.0)
    (camera,) = board.picamera2.bench.opened
    assert camera.config["sensor"] == {"output_size": (2304, 1296), "bit_depth": 10}
    curve = camera.tuning["algorithms"][1]["rpi.contrast"].pop("gamma_curve")
    assert curve[::2] == sorted(set(curve[::2]))  # libcamera needs the inputs to rise.
    assert (curve[:2], curve[64:66], curve[-2:]) == ([0, 0], [14263, 32768], [65535, 65535])
    assert camera.tuning["algorithms"] == [
        {"rpi.alsc": {"n_iter": 0}},
        {"rpi.contrast": {"ce_enable": 0}},
    ]
    assert camera.controls == {
        "ExposureTime": 3000,
        "AnalogueGain": 2.0,
        "AwbEnable": False,
        "ColourGains": (1.5, 1.75),
        "FrameDurationLimits": (17857, 17857),
        "NoiseReductionMode": 0,
        "AfMode": 0,
        "LensPosition": 7.0,
    }


def test_settings_beyond_the_sensor_s_reach_come_back_as_it_used_them(board):
    with opened() as rig:
        used = rig.cameras[0].apply(CameraSettings(gain=1.0, lens_position=20.0))
    assert (used.gain, used.lens_position) == (1.1228, 15.0)


def test_a_camera_focused_by_hand_works(board):
    del board.picamera2.LIMITS["AfMode"], board.picamera2.LIMITS["LensPosition"]
    with opened() as rig:
        assert frame_of(rig.cameras[0]).pixels.shape == (240, 320, 4)


def test_two_cameras_come_in_the_order_above_then_below(board):
    with opened(above=1, below=0) as rig:
        assert [frame_of(camera).pixels[0, 0, 0] for camera in rig.cameras] == [1, 0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"plugged": False}, "camera 0: No camera number 0"),
        ({"model": "ov5647"}, "ov5647, not imx708: check camera.model"),
        ({"adjusted": {"main": {"format": "NV12"}}}, "NV12, not XBGR8888"),
        ({"adjusted": {"main": {"size": (256, 240)}}}, "camera.frame_size"),
        ({"adjusted": {"sensor": {"output_size": (1536, 864)}}}, "camera.sensor_size"),
        ({"adjusted": {"sensor": {"bit_depth": 12}}}, "camera.bit_depth"),
        ({"drift": {"AnalogueGain": 4.0}}, "gain is 4, not the 2"),
        ({"drift": {"ColourGains": (1.5, 3.0)}}, "blue_gain"),
        ({"drift": {"LensPosition": 1.0}}, "lens_position"),
    ],
)
def test_a_camera_that_is_not_as_configured_gives_no_frame_until_it_is(board, change, words):
    bench = vars(board.picamera2.bench)
    sound = {key: bench[key] for key in change}
    bench.update(change)
    with opened() as rig:
        (camera,) = rig.cameras
        with pytest.raises(CameraError, match=words):
            frame_of(camera)
        bench.update(sound)
        camera.reopen()
        assert frame_of(camera)


def test_a_frame_whose_exposure_has_drifted_is_refused(board):
    with opened() as rig:
        frame_of(rig.cameras[0])
        board.picamera2.bench.drift["ExposureTime"] = 9000
        with pytest.raises(CameraError, match="exposure_us is 9000"):
            for _ in range(3):  # One frame may already be on its way.
                frame_of(rig.cameras[0])


def test_reopening_lets_a_slow_start_finish(board, monkeypatch):
    monkeypatch.setattr(driver, "START_SECONDS", 600)
    board.picamera2.streaming.clear()
    with opened() as rig:
        eventually(lambda: board.picamera2.bench.opened)
        rig.cameras[0].reopen()
        board.picamera2.streaming.set()
        frame_of(rig.cameras[0])
        assert len(board.picamera2.bench.opened) == 1


def test_a_stop_that_hangs_never_blocks_the_loop_and_ends_in_giving_up(board, monkeypatch):
    monkeypatch.setattr(driver, "HOPELESS_SECONDS", 0)
    with opened() as rig:
        (camera,) = rig.cameras
        frame_of(camera)
        assert not camera.hopeless
        board.picamera2.stoppable.clear()
        camera.reopen()
        camera.request(0.0)
        eventually(lambda: "stop" in board.picamera2.bench.calls)
        assert camera.poll() is None
        assert camera.hopeless
        board.picamera2.stoppable.set()
        eventually(camera.poll)
        assert not camera.hopeless
        assert board.picamera2.bench.calls == ["cancel", "stop", "close"]
