from dataclasses import replace

import numpy as np
import pytest

from notegate.config.calibration import CARD_LEVEL, GAMMA, NOMINAL_MM_PER_PIXEL
from notegate.money import Size
from notegate.rig import CameraSettings
from notegate.simulator.fakes import blank_paper, photocopy
from notegate.simulator.flaws import Flaws
from notegate.simulator.renderer import Renderer
from notegate.simulator.sheet import Pose
from notegate.simulator.xts import XTS_SIZES, xts_note

CARD = [(blank_paper(Size(140, 70)), Pose())]
MIDDLE = np.s_[280:370, 500:650]


def test_a_frame_is_a_cameras_with_the_sheet_at_scale_and_fresh_noise():
    renderer = Renderer()
    frame, again = (renderer.render(CARD, white=True) for _ in range(2))
    assert (frame.shape, frame.dtype, frame.flags.c_contiguous) == ((648, 1152, 4), np.uint8, True)
    assert (frame[324, :, 1] > 160).sum() * NOMINAL_MM_PER_PIXEL == pytest.approx(140, abs=0.5)
    assert frame[MIDDLE][..., :3].mean() == pytest.approx(CARD_LEVEL, abs=2)
    assert 1 < (frame.astype(int) - again)[..., :3].std() < 3


def test_light_adds_up_linearly():
    half = replace(CameraSettings(), exposure_us=CameraSettings().exposure_us // 2)
    full, short, dim = (
        Renderer(flaws).render(CARD, white=True, settings=settings)[MIDDLE][..., 1].mean() ** GAMMA
        for flaws, settings in ((None, None), (None, half), (Flaws(white_lamp=0.5), None))
    )
    assert [short / full, dim / full] == pytest.approx([0.5, 0.5], abs=0.01)


def test_a_copy_differs_from_its_note_only_under_ultraviolet():
    note = xts_note(min(XTS_SIZES))
    (white, uv), (copy_white, copy_uv) = (
        [Renderer().render([(sheet, Pose())], **{lamp: True})[MIDDLE] for lamp in ("white", "uv")]
        for sheet in (note, photocopy(note))
    )
    assert np.array_equal(white, copy_white)
    assert np.median(copy_uv[..., 2]) > 3 * np.median(uv[..., 2])


def test_the_polymer_notes_window_opens_the_beam():
    spans = [len(xts_note(value).beam_spans()) for value in XTS_SIZES]
    assert sorted(spans) == [1, 1, 1, 1, 1, 2]
