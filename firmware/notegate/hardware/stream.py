"""One run of a camera on picamera2: opened, pinned, checked by reading back, and closed."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from notegate.config.hardware import Cameras
from notegate.rig import CameraError, CameraSettings

FORMAT = "XBGR8888"  # R, G, B, X in memory.

# How far a sensor's rounding may move each setting, besides 5% of it.
_ROUNDING = {"exposure_us": 40, "gain": 0, "red_gain": 0, "blue_gain": 0, "lens_position": 0.1}


def open_stream(
    config: Cameras, number: int, settings: CameraSettings, on_frame: Callable[[Any], None]
) -> tuple[Any, CameraSettings]:
    """A configured `Picamera2`, not yet started, and the settings as far as it can reach them."""
    from picamera2 import Picamera2

    # libcamera reads the tuning as it first lists the cameras, so nothing may list them sooner.
    camera = Picamera2(number, tuning=_fixed_tuning(Picamera2, config.model))
    try:
        _expect("the sensor", camera.camera_properties["Model"], config.model, "model")
        sensor = {"output_size": config.sensor_size, "bit_depth": config.bit_depth}
        camera.configure(
            camera.create_video_configuration(
                {"size": config.frame_size, "format": FORMAT},
                sensor=sensor,
                buffer_count=4,
                queue=False,
                display=None,
            )
        )
        used = camera.camera_configuration()
        mode = used["sensor"]
        _expect("the format", used["main"]["format"], FORMAT, "model")
        _expect("the frame", tuple(used["main"]["size"]), config.frame_size, "frame_size")
        _expect("the mode", tuple(mode["output_size"]), config.sensor_size, "sensor_size")
        _expect("the bit depth", mode["bit_depth"], config.bit_depth, "bit_depth")
        pinned = _pin(camera, settings, round(1e6 / config.frame_rate))
        camera.post_callback = on_frame
    except BaseException:
        camera.close()
        raise
    return camera, pinned


def close_stream(camera: Any) -> None:
    """In this order, since stopping queues behind any job that waits for a frame."""
    camera.cancel_all_and_flush()
    camera.stop()
    camera.close()


def exposure_start(metadata: dict[str, Any]) -> float:
    """When a frame's first row began its exposure, in monotonic seconds."""
    return float(metadata["SensorTimestamp"] - 1000 * metadata["ExposureTime"]) / 1e9


def read_back(metadata: dict[str, Any], pinned: CameraSettings) -> CameraSettings:
    """The settings that a frame reports. Raises `CameraError` unless they are the pinned ones."""
    used = CameraSettings(
        exposure_us=metadata["ExposureTime"],
        gain=metadata["AnalogueGain"],
        red_gain=metadata["ColourGains"][0],
        blue_gain=metadata["ColourGains"][1],
        lens_position=metadata.get("LensPosition", pinned.lens_position),
    )
    for name, wanted in asdict(pinned).items():
        found = getattr(used, name)
        if not math.isclose(found, wanted, rel_tol=0.05, abs_tol=_ROUNDING[name]):
            raise CameraError(f"{name} is {found:g}, not the {wanted:g} that was set")
    return used


def _fixed_tuning(picamera2: Any, model: str) -> Any:
    """The sensor's stock tuning, less the parts that make colours depend on the scene."""
    try:
        tuning = picamera2.load_tuning_file(f"{model}.json")
    except RuntimeError:
        raise CameraError(f"libcamera has no {model}.json: check camera.model") from None
    contrast = picamera2.find_tuning_algo(tuning, "rpi.contrast")
    contrast["ce_enable"] = 0
    # The flat field and the glow take a level to be light ** (1 / 2.2). The stock curve is an S.
    levels = [step / 64 for step in range(65)]
    contrast["gamma_curve"] = [round(65535 * x) for level in levels for x in (level**2.2, level)]
    picamera2.find_tuning_algo(tuning, "rpi.alsc")["n_iter"] = 0
    return tuning


def _pin(camera: Any, settings: CameraSettings, frame_us: int) -> CameraSettings:
    limits = camera.camera_controls  # After configuring, since they depend on the mode.

    def within(control: str, value: float) -> float:
        low, high, _ = limits.get(control, (value, value, value))
        return float(min(max(value, low), high))

    frame_us = int(within("FrameDurationLimits", frame_us))
    pinned = CameraSettings(
        exposure_us=int(within("ExposureTime", settings.exposure_us)),
        gain=within("AnalogueGain", settings.gain),
        red_gain=settings.red_gain,
        blue_gain=settings.blue_gain,
        lens_position=within("LensPosition", settings.lens_position),
    )
    controls = {
        "ExposureTime": pinned.exposure_us,
        "AnalogueGain": pinned.gain,
        "AwbEnable": False,
        "ColourGains": (pinned.red_gain, pinned.blue_gain),
        # An exposure that does not fit in a frame slows the stream rather than being cut short.
        "FrameDurationLimits": (frame_us, max(frame_us, pinned.exposure_us + 2000)),
        # Off: a Pi 5's temporal filter would blend the white frames into the ultraviolet one.
        "NoiseReductionMode": 0,
    }
    if "LensPosition" in limits:  # The Global Shutter camera is focused by hand.
        controls |= {"AfMode": 0, "LensPosition": pinned.lens_position}
    camera.set_controls(controls)
    return pinned


def _expect(what: str, found: object, wanted: object, key: str) -> None:
    if found != wanted:
        raise CameraError(f"{what} is {found}, not {wanted}: check camera.{key}")
