"""Laying a sheet on the simulated stage, as the feed would, and photographing it."""

from dataclasses import replace

from notegate.config.calibration import nominal_calibration
from notegate.recognition.stage import StageReader
from notegate.simulator.renderer import Renderer
from notegate.simulator.sheet import Pose


class Stage:
    """A rig built to the drawings, whose light never changes."""

    def __init__(self, rng):
        self.rng, self.calibration = rng, nominal_calibration()
        self._renderer, self._reader = Renderer(), StageReader(self.calibration.cameras[0])
        self._empty_uv = self._renderer.render(uv=True)

    def shoot(self, sheet):
        """The arguments of `Inspector.inspect`: both frames, and the length at the sensor."""
        pose = self._pose()
        white, uv = (
            self._renderer.render([(sheet, pose)], **{lamp: True}) for lamp in ("white", "uv")
        )
        spans = sheet.beam_spans(pose.y_mm, pose.skew_deg)
        return [white], [uv], spans[-1][1] - spans[0][0]

    def view(self, sheet):
        """The upper side as recognition gets it, with its measured size."""
        self._reader.take(
            self._renderer.render([(sheet, self._pose())], white=True), self._empty_uv
        )
        view = self._reader.view(self._reader.locate())
        return replace(view, patch=view.patch.copy())

    def _pose(self):
        return Pose(*self.rng.uniform(-2, 2, 2), self.rng.uniform(-5, 5))
