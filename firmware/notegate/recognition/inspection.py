"""What the inspector reports. Plain data: importing this loads neither numpy nor numba."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from notegate.money import Size
from notegate.recognition.verdict import Verdict

if TYPE_CHECKING:
    from notegate.recognition.view import View


class LightFault(StrEnum):
    """A reference patch read wrong, so the frames cannot be trusted."""

    WHITE_LAMP = "white_lamp"
    UV_LAMP = "uv_lamp"
    LIGHT_LEAK = "light_leak"


@dataclass(frozen=True)
class Inspection:
    """One note's verdict and measurements. With a `fault`, the verdict is always a refusal."""

    verdict: Verdict
    view: View | None = None
    back: View | None = None
    """The next inspection overwrites the patch of `view` and of `back`."""
    glow: float | None = None
    """The paper's glow, as a share of office paper's."""
    fault: LightFault | None = None
    times_ms: dict[str, float] = field(default_factory=dict)

    @property
    def size(self) -> Size | None:
        """As the upper camera measured it."""
        return self.view.size if self.view else None


@dataclass(frozen=True)
class Drift:
    """How far the rig has come from its calibration."""

    fault: LightFault | None = None
    detail: str = ""
    service: tuple[str, ...] = ()
    """What to see to before notes start being refused."""
