"""The `optics` step: focus, scale, distortion and the stage's place in the frame."""

import math
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from msgspec import structs

from notegate.config.calibration import GAMMA, CameraCalibration, Geometry
from notegate.errors import NotegateError
from notegate.recognition.geometry import STAGE_HALF_MM, Points, grid, to_frame, to_stage
from notegate.rig import CameraSettings, Output
from notegate_calibration.bench import target
from notegate_calibration.bench.dialogue import Dialogue
from notegate_calibration.bench.exposure import expose, nearest_exposure
from notegate_calibration.bench.pieces import RULER_MM, Flat
from notegate_calibration.bench.station import Station, named, rgb_of
from notegate_kernels.jit import F32, U8

LENS_POSITIONS = (0.0, 12.0)
"""In dioptres: from infinity to nearer than a Camera Module 3 can focus."""
RULER_TOLERANCE = 0.01
"""A printer's own error of scale is allowed for. More than this means that it shrank the page."""
WIDEST_EDGE_MM = 0.8
COARSEST_MM_PER_PIXEL = 0.3
WORST_FIT_MM = 0.1
MOST_TURN_DEG = 6.0
_FEWEST_CORNERS = 0.85


def optics(station: Station) -> None:
    station.begin("Optics")
    dialogue = station.dialogue
    ruler = dialogue.ask_for(
        "Measure the ruler under the printed target. How many millimetres long is it?",
        _millimetres,
        f"{RULER_MM:g}",
    )
    dialogue.require(
        "Printed ruler",
        f"{ruler:g} mm",
        abs(ruler / RULER_MM - 1) <= RULER_TOLERANCE,
        "The printer rescaled the page. Print it again at actual size, with 'fit to page' off.",
    )
    cameras = []
    for camera, before in enumerate(station.calibration.cameras):
        station.lay(Flat.TARGET_DOWN if camera else Flat.TARGET)
        cameras.append(_measure(station, camera, before, ruler / RULER_MM))
    had_light = "light" in station.calibration.measured
    # The light's maps and patches are placed by the geometry that they were measured with.
    station.save("optics", structs.replace(station.calibration, cameras=tuple(cameras)), ["light"])
    if had_light:
        dialogue.tell("The light must now be measured again: run `notegate-calibrate light`.")


def _millimetres(answer: str) -> float:
    try:
        return float(answer.lower().removesuffix("mm").replace(",", "."))
    except ValueError:
        raise NotegateError("Give a number, such as 200 or 199.5.") from None


def _measure(
    station: Station, camera: int, before: CameraCalibration, print_scale: float
) -> CameraCalibration:
    dialogue = station.dialogue
    # Blur greys the white squares, so the exposure is right only once the lens is.
    rough = nearest_exposure(station, camera, before.settings, _white_squares)
    settings = expose(station, camera, _focus(station, camera, rough), _white_squares)
    frame = station.frame(camera, Output.WHITE_LAMP)
    dialogue.section.pictures[named("The target", camera)] = picture = rgb_of(frame)
    places, pixels = target.find_corners(np.ascontiguousarray(frame[..., 1]))
    dialogue.require(
        named("Target", camera),
        f"{len(places)} of {target.CORNERS} corners found",
        len(places) >= _FEWEST_CORNERS * target.CORNERS,
        "Lay the target flat with its print towards the camera, all of it in view. "
        "Clean the glass, and move any lamp that glares in it. If the picture is blurred, focus a "
        "manual lens by hand or move the camera back.",
    )
    places = places * print_scale
    try:
        geometry = fit_geometry(places, pixels, (frame.shape[1], frame.shape[0]))
    except ValueError as error:
        raise NotegateError(f"camera {camera}: {error}; change its distance") from None
    blur_mm = _edge_pixels(frame) * geometry.mm_per_pixel
    dialogue.check(
        named("Focus", camera),
        f"edges {blur_mm:.2f} mm wide, at lens position {settings.lens_position:.2f}",
        blur_mm <= WIDEST_EDGE_MM,
        "Clean the lens and the glass. Focus a manual lens by hand, or move the camera back.",
    )
    _check_geometry(dialogue, camera, geometry, places, pixels)
    border = np.rint(to_frame(geometry, _stage_border())).astype(np.int32)
    cv2.polylines(picture, [border], True, (255, 140, 0), 2)
    for x, y in np.rint(pixels).astype(int).tolist():
        cv2.circle(picture, (x, y), 4, (0, 200, 0), -1)
    return structs.replace(before, settings=settings, geometry=geometry)


def _middle(frame: U8) -> U8:
    """A part of the frame that the target covers."""
    rows, columns, _ = frame.shape
    return frame[rows // 4 : -rows // 4, columns // 4 : -columns // 4, :3]


def _white_squares(frame: U8) -> F32:
    return np.asarray(np.quantile(_middle(frame)[::3, ::3], 0.97, axis=(0, 1)), np.float32)


def _edge_pixels(frame: U8) -> float:
    """How wide the target's edges are: their height over their steepest slope."""
    light = (_middle(frame)[..., 1] / np.float32(255)) ** GAMMA
    slope = cv2.magnitude(*(cv2.Sobel(light, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
    dark, bright = np.quantile(light[::3, ::3], [0.03, 0.97])
    return float((bright - dark) / max(float(np.quantile(slope[::2, ::2], 0.98)), 1e-6))


def _focus(station: Station, camera: int, settings: CameraSettings) -> CameraSettings:
    """Sweep the lens, then close in. A lens with no motor reads the same everywhere."""
    apply = station.rig.cameras[camera].apply

    @cache
    def blur(position: float) -> float:
        apply(replace(settings, lens_position=position))
        frame = station.frame(camera, Output.WHITE_LAMP)
        light = cv2.blur(_middle(frame)[..., 1].astype(np.float32), (2, 2))
        return -float(cv2.Laplacian(light, -1).std())

    station.dialogue.tell("Focusing...")
    nearest, step = LENS_POSITIONS[1], 2.0
    best = min(np.arange(LENS_POSITIONS[0], nearest + 1, step).tolist(), key=blur)
    while (step := step / 2) > 0.1:
        best = min(np.clip([best, best - step, best + step], *LENS_POSITIONS).tolist(), key=blur)
    return apply(replace(settings, lens_position=best))


def fit_geometry(places: Points, pixels: Points, frame_size: tuple[int, int]) -> Geometry:
    """The geometry that puts these places of the stage at these pixels.

    One view of a plane cannot give a focal length, and none is needed: it is held at the frame's
    width while OpenCV fits the distortion, and a homography then takes up the rest.
    """
    width, height = frame_size
    lens = np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]])
    held = cv2.CALIB_FIX_FOCAL_LENGTH | cv2.CALIB_FIX_PRINCIPAL_POINT | cv2.CALIB_FIX_K3
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_ZERO_TANGENT_DIST | held
    flat = np.column_stack([places, np.zeros(len(places))]).astype(np.float32)
    seen = pixels.astype(np.float32).reshape(-1, 1, 2)
    terms = cv2.calibrateCamera([flat], [seen], frame_size, lens, np.zeros(5), flags=flags)[2]
    homography, _ = cv2.findHomography(places, cv2.undistortPoints(seen, lens, terms, P=lens))
    k1, k2 = terms.ravel()[:2].tolist()
    return Geometry(width, height, tuple(homography.ravel().tolist()), k1, k2)


def _stage_border() -> Points:
    points = grid(STAGE_HALF_MM, 9, 9)
    return np.concatenate([points[0], points[:, -1], points[-1, ::-1], points[::-1, 0]])


def _check_geometry(
    dialogue: Dialogue, camera: int, geometry: Geometry, places: Points, pixels: Points
) -> None:
    dialogue.check(
        named("Scale", camera),
        f"{geometry.mm_per_pixel:.4f} mm per pixel",
        geometry.mm_per_pixel <= COARSEST_MM_PER_PIXEL,
        f"Move the camera closer, to {COARSEST_MM_PER_PIXEL} mm per pixel or less.",
    )
    error = float(np.sqrt(((to_stage(geometry, pixels) - places) ** 2).sum(axis=1).mean()))
    bulge = geometry.k1 / 4 + geometry.k2 / 16
    dialogue.check(
        named("Distortion", camera),
        f"{abs(bulge):.1%} {'barrel' if bulge < 0 else 'pincushion'}; "
        f"{error:.3f} mm is left after correction",
        error <= WORST_FIT_MM,
        "The target is not flat. Smooth it under the glass, or print a new one.",
    )
    along_x, along_y = np.diff(to_frame(geometry, np.array([[-1.0, 0], [1.0, 0]])), axis=0)[0]
    turn = (math.degrees(math.atan2(along_y, along_x)) + 90) % 180 - 90
    dialogue.check(
        named("Turn", camera),
        f"{turn:+.1f} degrees",
        abs(turn) <= MOST_TURN_DEG,
        "Lay the target square to the path, and turn the camera until it is square to that.",
    )
    border = to_frame(geometry, _stage_border())
    room = np.minimum(border, np.array([geometry.width, geometry.height]) - 1 - border).min()
    spare = float(room) * geometry.mm_per_pixel
    dialogue.check(
        named("Stage", camera),
        f"in view with {spare:.1f} mm to spare" if spare >= 0 else f"{-spare:.1f} mm out of view",
        spare >= 0,
        "Centre the target on the stage and the camera over it, or move the camera back.",
    )
