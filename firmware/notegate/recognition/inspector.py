"""From a stopped note's frames and the sensor's length to a verdict."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from notegate.config.calibration import Calibration, CameraCalibration
from notegate.recognition.geometry import indices_of, to_frame
from notegate.recognition.inspection import Drift, Inspection
from notegate.recognition.outline import Outline, span_of
from notegate.recognition.pack import Pack
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.references import PATCH_MIDDLE, findings
from notegate.recognition.stage import StageReader
from notegate.recognition.verdict import Refusal, Verdict

Frames = Sequence[NDArray[np.uint8]]
"""One frame for each camera, the upper one first."""

LENGTH_TOLERANCE_MM = 2.0
"""Allows a wheel to slip by about 1%, and is well under the 5 mm between neighbouring values."""

_OTHER_SHAPE = 0.08
_VAGUE = {
    Refusal.UNKNOWN,
    Refusal.PARTIAL,
    Refusal.DETAILS_DIFFER,
    Refusal.AMBIGUOUS,
    Refusal.SIDES_DISAGREE,
}
"""Refusals for which the outline may know a plainer reason."""


class _Stopwatch:
    def __init__(self) -> None:
        self.times_ms: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.times_ms[stage] = (now - self._last) * 1000
        self._last = now


class Inspector:
    """Every check on a note, in one call. Use it from one thread at a time."""

    def __init__(self, pack: Pack, calibration: Calibration) -> None:
        self._recogniser = Recogniser(pack)
        self._sizes = pack.sizes
        self._span = span_of(pack.sizes.values())
        self._readers = [StageReader(camera) for camera in calibration.cameras]

    def inspect(self, white: Frames, uv: Frames, sensor_length_mm: float) -> Inspection:
        """Judge the note in these frames. Raises `CameraError` if they are of the wrong size."""
        watch = _Stopwatch()
        lamps = [reader.take(w, u) for reader, w, u in zip(self._readers, white, uv, strict=True)]
        watch.lap("light")
        for reading in lamps:
            if wrong := reading.fault():
                fault, refusal, detail = wrong
                return Inspection(
                    Verdict(None, refusal, detail), fault=fault, times_ms=watch.times_ms
                )

        outlines = [outline for reader in self._readers if (outline := reader.locate())]
        watch.lap("locate")
        if len(outlines) < len(self._readers):
            empty = Verdict(None, Refusal.NO_NOTE, "nothing on the stage has a note's outline")
            return Inspection(empty, times_ms=watch.times_ms)

        view, *others = map(StageReader.view, self._readers, outlines)
        back = others[0] if others else None
        watch.lap("resample")
        glows = [reader.glow() for reader in self._readers]
        watch.lap("ultraviolet")
        verdict = self._recogniser.judge(view, back)
        if objection := self._objection(verdict, outlines, glows, sensor_length_mm):
            verdict = replace(verdict, denomination=None, refusal=objection[0], detail=objection[1])
        watch.lap("recognise")
        glow = max((glow for glow in glows if glow is not None), default=None)
        return Inspection(verdict, view, back, glow, times_ms=watch.times_ms)

    def _objection(
        self,
        verdict: Verdict,
        outlines: list[Outline],
        glows: list[float | None],
        sensor_length_mm: float,
    ) -> tuple[Refusal, str] | None:
        """What overrules the verdict on the print. Glow comes last, so that a printed test note
        refused for it is known to have passed all the rest."""
        for outline in outlines:
            if damage := outline.damage():
                return damage
        if not verdict.accepted:
            return self._suspicion(verdict, outlines[0])
        for outline in outlines:
            seen = outline.length_along_path_mm
            if not abs(seen - sensor_length_mm) <= LENGTH_TOLERANCE_MM:
                detail = f"the sensor measured {sensor_length_mm:.1f} mm, the camera {seen:.1f} mm"
                return Refusal.LENGTH_MISMATCH, detail
        for reader, glow in zip(self._readers, glows, strict=True):
            limit = reader.camera.light.uv_limit
            if glow is None:
                return Refusal.TOO_DARK, "too little paper shows to measure its glow"
            if not glow <= limit:
                return (
                    Refusal.UV_GLOW,
                    f"{glow:.0%} of office paper's glow; the limit is {limit:.0%}",
                )
        return None

    def _suspicion(self, verdict: Verdict, outline: Outline) -> tuple[Refusal, str] | None:
        """A plainer reason for a refusal. Print that is only too large or small keeps its own."""
        if verdict.refusal is Refusal.WRONG_SIZE and verdict.nearest:
            true = self._sizes[verdict.nearest]
            off = outline.length_mm / true.length_mm - outline.width_mm / true.width_mm
            return outline.suspicion(self._span if abs(off) > _OTHER_SHAPE else None)
        return outline.suspicion(self._span) if verdict.refusal in _VAGUE else None

    def drift(self, white: Frames, uv: Frames) -> Drift:
        """Compare frames of the empty stage with the calibration."""
        service: list[str] = []
        for reader, lit, glowing in zip(self._readers, white, uv, strict=True):
            lamps = reader.take(lit, glowing)
            where = "" if reader is self._readers[0] else " (below)"
            if wrong := lamps.fault():
                return Drift(wrong[0], wrong[2] + where)
            service += [
                f"{finding.name}{where}: {finding.reading}. {finding.remedy}"
                for finding in findings(lamps, reader.wear())
                if not finding.well
            ]
        return Drift(service=tuple(service))

    def warm_up(self) -> None:
        """Run every step once, so that the first note is as quick as the rest."""
        white, uv = zip(*(_stand_in(reader.camera) for reader in self._readers), strict=True)
        self.inspect(white, uv, 0.0)
        self.drift(white, uv)


def _stand_in(camera: CameraCalibration) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A white and an ultraviolet frame with good patches and a note-sized piece of noise."""
    geometry, light = camera.geometry, camera.light
    white, uv = np.zeros((2, geometry.height, geometry.width, 4), np.uint8)
    for patch in (light.white_patch, light.fluorescent_patch):
        pixels = indices_of(geometry, np.add(PATCH_MIDDLE, (patch.x_mm, patch.y_mm)))
        white.reshape(-1, 4)[pixels, :3] = patch.under_white
        uv.reshape(-1, 4)[pixels, :3] = patch.under_uv
    corners = to_frame(geometry, np.array([(-70.0, -33.0), (70.0, 33.0)]))
    (left, top), (right, bottom) = np.sort(corners, axis=0).astype(int)
    note = white[top:bottom, left:right]
    blocks = np.random.default_rng(0).integers(120, 230, (20, 40, 4), np.uint8)
    note[:] = blocks[np.arange(len(note)) // 16 % 20][:, np.arange(note.shape[1]) // 16 % 40]
    return white, uv
