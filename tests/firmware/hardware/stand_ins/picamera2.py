"""Stands in for picamera2 and a Camera Module 3: the controls that the virtual camera lacks."""

import threading
import time
from types import SimpleNamespace

import numpy as np

PERIOD = 0.004
LIMITS = {
    "ExposureTime": (26, 1_000_000, None),
    "AnalogueGain": (1.1228, 16.0, None),
    "AwbEnable": (False, True, None),
    "ColourGains": (0.0, 32.0, None),
    "FrameDurationLimits": (17_848, 1_000_000, None),
    "NoiseReductionMode": (0, 4, 0),
    "AfMode": (0, 2, 0),
    "LensPosition": (0.0, 15.0, 1.0),
}

# What tests change and look at.
bench = SimpleNamespace(model="imx708", plugged=True, adjusted={}, drift={}, opened=[], calls=[])
streaming, stoppable = threading.Event(), threading.Event()
streaming.set()
stoppable.set()


def see(number, shape):
    return np.full(shape, number, np.uint8)


class Picamera2:
    def __init__(self, number, tuning):
        if not bench.plugged:
            raise RuntimeError(f"No camera number {number} found")
        self.number, self.tuning = number, tuning
        self.camera_properties = {"Model": bench.model}
        self.camera_controls = dict(LIMITS)
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.stream, daemon=True)
        bench.opened.append(self)

    @staticmethod
    def load_tuning_file(name):
        return {"algorithms": [{"rpi.alsc": {"n_iter": 100}}, {"rpi.contrast": {"ce_enable": 1}}]}

    @staticmethod
    def find_tuning_algo(tuning, name):
        return next(step[name] for step in tuning["algorithms"] if name in step)

    def create_video_configuration(self, main, **rest):
        return {"main": main, **rest}

    def configure(self, config):
        self.config = config | {key: config[key] | new for key, new in bench.adjusted.items()}

    def camera_configuration(self):
        return self.config

    def set_controls(self, controls):
        if unknown := controls.keys() - self.camera_controls:
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        self.controls = controls

    def start(self):
        self.thread.start()

    def stream(self):
        width, height = self.config["main"]["size"]
        exposure = self.controls["ExposureTime"] // 13 * 13  # Whole rows of the sensor.
        lens_lag = 3
        while not self.stopping.is_set():
            stamp = time.monotonic_ns()
            time.sleep(PERIOD)  # So every frame is old when it arrives, as real ones are.
            metadata = self.controls | {"ExposureTime": exposure, "SensorTimestamp": stamp}
            if lens_lag and "LensPosition" in metadata:
                metadata["LensPosition"], lens_lag = 1.0, lens_lag - 1
            request = SimpleNamespace(
                get_metadata=(metadata | bench.drift).copy,
                make_array=lambda name: see(self.number, (height, width, 4)),
            )
            if streaming.is_set():
                self.post_callback(request)

    def cancel_all_and_flush(self):
        bench.calls.append("cancel")

    def stop(self):
        bench.calls.append("stop")
        stoppable.wait()
        self.stopping.set()
        self.thread.join()

    def close(self):
        bench.calls.append("close")
