"""The printable sheet, as a PDF at true scale. Its A4 pages also fit Letter paper unscaled."""

import io

import numpy as np
from PIL import Image
from reportlab import rl_config
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from notegate.config.calibration import STAGE_LENGTH_MM, STAGE_WIDTH_MM
from notegate.money import Size
from notegate.simulator.xts import XTS_SIZES, xts_picture
from notegate_calibration.bench import target
from notegate_calibration.bench.pieces import GAUGES, RULER_MM

HOW_TO_PRINT = (
    "Print pages 1 to 3 on white office paper, on one side, at actual size (not 'fit to page'). "
    "Cut out the target, the blank piece and the three gauges, and keep the ruler. The other "
    "pages are test notes, for trying the bench without money."
)

_STAGE = Size(STAGE_LENGTH_MM, STAGE_WIDTH_MM)
_PRINT_PIXELS_PER_MM = 8
_FACES_A_PAGE, _FACE_PITCH_MM = 3, 80


def sheet_pdf() -> bytes:
    """The target with the ruler, the blank piece, the gauges, and each face of the test notes."""
    rl_config.useA85 = 0  # Spelling the pictures in ASCII would take longer than all the rest.
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    canvas.setTitle("Notegate bench sheet")
    canvas.setViewerPreference("PrintScaling", "None")
    for page in (_target_page, _blank_page, _gauge_page):
        page(canvas)
        canvas.showPage()
    _note_pages(canvas)
    canvas.save()
    return file.getvalue()


def _begin(canvas: Canvas, paper: tuple[float, float], heading: str, advice: str) -> None:
    """Start a page, in millimetres upward from its centre."""
    canvas.setPageSize(paper)
    canvas.translate(paper[0] / 2, paper[1] / 2)
    canvas.scale(mm, mm)
    canvas.setLineWidth(0.1)
    top = min(paper[1] / mm / 2 - 21, 127.5)
    _text(canvas, 0, top, heading, 4.5)
    _text(canvas, 0, top - 5, advice, 3)


def _text(canvas: Canvas, x: float, y: float, text: str, height: float) -> None:
    canvas.setFont("Helvetica", height)
    canvas.drawCentredString(x, y, text)


def _cutting_line(canvas: Canvas, size: Size, y: float = 0) -> None:
    canvas.rect(-size.length_mm / 2, y - size.width_mm / 2, size.length_mm, size.width_mm)


def _target_page(canvas: Canvas) -> None:
    advice = "Print at actual size (100%), on one side. Measure the ruler. Cut along the thin line."
    _begin(canvas, landscape(A4), "Optics target", advice)
    _cutting_line(canvas, _STAGE)
    black, step = target.modules() < 128, target.MODULE_MM
    rows, columns = black.shape
    path = canvas.beginPath()  # One path, so that no hairline shows between its rectangles.
    for row, line in enumerate(black):
        for start, end in np.flatnonzero(np.diff(line, prepend=0, append=0)).reshape(-1, 2):
            x, y = (start - columns / 2) * step, (rows / 2 - row - 1) * step
            path.rect(x, y, (end - start) * step, step)
    canvas.drawPath(path, stroke=0, fill=1)
    _text(canvas, 0, STAGE_WIDTH_MM / 2 - 2.6, "<<< INLET" + " " * 150 + "CASHBOX >>>", 2.4)
    for mark in range(int(RULER_MM) + 1):
        x, tall = mark - RULER_MM / 2, 2 + (mark % 5 == 0) + 2 * (mark % 10 == 0)
        canvas.line(x, -70, x, -70 + tall)
        if mark % 10 == 0:
            _text(canvas, x, -74, str(mark), 2.6)
    _text(canvas, 0, -80, f"From the first mark to the last should be {RULER_MM:g} mm.", 3)


def _blank_page(canvas: Canvas) -> None:
    advice = "Cut just inside the line and keep it clean. It also serves as the white card."
    _begin(canvas, landscape(A4), "Office paper", advice)
    _cutting_line(canvas, _STAGE)


def _gauge_page(canvas: Canvas) -> None:
    _begin(canvas, A4, "Length gauges", "Cut along the lines with a knife and a straight edge.")
    for place, gauge in enumerate(GAUGES):
        y = _FACE_PITCH_MM * (1 - place)
        _cutting_line(canvas, gauge.size, y)
        _text(canvas, 0, y - 3, f"{gauge.size.length_mm:g} mm", 10)


def _note_pages(canvas: Canvas) -> None:
    advice = "They glow under ultraviolet, so they serve only on the bench. Cut out each side."
    faces = [(note, back) for note in XTS_SIZES for back in (False, True)]
    for first in range(0, len(faces), _FACES_A_PAGE):
        _begin(canvas, A4, "XTS test notes: not money", advice)
        for place, (note, back) in enumerate(faces[first : first + _FACES_A_PAGE]):
            size, y = XTS_SIZES[note], _FACE_PITCH_MM * (1 - place)
            picture = xts_picture(note, back=back, pixels_per_mm=_PRINT_PIXELS_PER_MM)
            length, width = size.length_mm, size.width_mm
            image = ImageReader(Image.fromarray(picture))
            canvas.drawImage(image, -length / 2, y - width / 2, length, width)
        canvas.showPage()
