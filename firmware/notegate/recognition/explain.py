"""One note's way through recognition, as a picture for people."""

import io
import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from notegate.recognition.features import Features
from notegate.recognition.recogniser import Recogniser
from notegate.recognition.verdict import REGION_COLUMNS, REGION_ROWS, Verdict
from notegate.recognition.view import View
from notegate_kernels.edges import DIRECTIONS

_WIDTH, _GAP, _LINE = 512, 16, 22
_INK, _GOOD, _BAD = (28, 33, 40), (26, 95, 170), (200, 30, 20)
_MOST_NAMED = 6

Panel = tuple[str, Image.Image]


def explain(recogniser: Recogniser, view: View, verdict: Verdict) -> bytes:
    """A PNG of the verdict, each stage's result, and the nearest enrolled face beside them."""
    recogniser.judge(view)  # Its state may be that of the note's other side.
    matcher, best, faces = recogniser.matcher, recogniser.best, recogniser.pack.faces
    panels: list[Panel] = [
        ("1. Located and resampled", _picture_of(view)),
        ("2. Grey-scale transform", Image.fromarray(matcher.grey.copy())),
        ("3. Edges (the hue is their direction)", _edges(matcher.note)),
    ]
    lines = [verdict.refusal.explanation if verdict.refusal else "", _sentence(verdict.detail)]
    if best is None:
        return _sheet(verdict, lines, panels, view)

    face, reference = faces[best.face], recogniser.reference(best.face, best.turned)
    proposed = list(dict.fromkeys(str(faces[index].denomination) for index in recogniser.proposals))
    match = best.match
    lines += [
        f"Proposed by {recogniser.pack.method}: {', '.join(proposed[:_MOST_NAMED])}"
        + (" and more." if len(proposed) > _MOST_NAMED else "."),
        f"Against {face.denomination}: score {match.score:.2f}, threshold {face.threshold:.2f}. "
        f"Edges {match.edges:.2f}, colours {match.colours:.2f}.",
    ]
    matcher.glance(reference, best.mesh)
    marked = marked_note(view, verdict, _WIDTH)
    _write_in_regions(marked, matcher.regions())
    panels += [
        (f"The edges of {face.denomination}, as enrolled", _edges(reference)),
        ("4. Colour pattern, with the cast removed", _colours(matcher.note)),
        (f"The colour pattern of {face.denomination}, as enrolled", _colours(reference)),
        ("5. Agreement of the edges by region (1 is exact; red failed)", marked),
    ]
    return _sheet(verdict, lines, panels, view)


def marked_note(view: View, verdict: Verdict, width: int) -> Image.Image:
    """The note at its own shape, with the regions that failed tinted and framed in red."""
    image = _picture_of(view).resize(_shape(view, width), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image, "RGBA")
    for region in verdict.failed_regions:
        draw.rectangle(_box(image, region), fill=(*_BAD, 60), outline=_BAD, width=width // 256)
    return image


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."


def _shape(view: View, width: int) -> tuple[int, int]:
    return width, round(width / min(view.aspect, 4))


def _box(image: Image.Image, region: int) -> tuple[float, float, float, float]:
    row, column = divmod(region, REGION_COLUMNS)
    width, height = image.width / REGION_COLUMNS, image.height / REGION_ROWS
    return column * width, row * height, (column + 1) * width - 1, (row + 1) * height - 1


def _write_in_regions(image: Image.Image, values: list[float]) -> None:
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    for region, value in enumerate(values):
        left, top, right, bottom = _box(image, region)
        middle = (left + right) / 2, (top + bottom) / 2
        draw.text(middle, f"{value:.2f}", "white", font, "mm", stroke_width=2, stroke_fill=_INK)


def _picture_of(view: View) -> Image.Image:
    return Image.fromarray(np.dstack(list(view.patch)))


def _edges(features: Features) -> Image.Image:
    hue = features.edges.argmax(axis=2) * (256 // DIRECTIONS)
    strength = features.edges.max(axis=2).clip(0) / max(np.percentile(features.edges, 99.5), 1)
    return _from_planes("HSV", hue, np.full(hue.shape, 190), 255 * strength)


def _colours(features: Features) -> Image.Image:
    red_less_blue, less_green = features.colours.transpose(2, 0, 1).astype(float)
    offsets = less_green / 2 + red_less_blue, -less_green, less_green / 2 - red_less_blue
    return _from_planes("RGB", *(150 + 1.3 * offset for offset in offsets))


def _from_planes(mode: str, *planes: np.ndarray) -> Image.Image:
    bands = [Image.fromarray(plane.clip(0, 255).astype(np.uint8)) for plane in planes]
    return Image.merge(mode, bands).convert("RGB")


def _sheet(verdict: Verdict, lines: list[str], panels: list[Panel], view: View) -> bytes:
    """The verdict and `lines` above `panels`, two to a row."""
    lines = [part for line in lines for part in textwrap.wrap(line, 130)]
    shape = _shape(view, _WIDTH)
    top, step = 3 * _GAP + _LINE * (len(lines) + 1), shape[1] + _LINE + _GAP
    rows = (len(panels) + 1) // 2
    sheet = Image.new("RGB", (2 * _WIDTH + 3 * _GAP, top + step * rows), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    heading = (
        f"Refused: {verdict.refusal}" if verdict.refusal else f"Accepted: {verdict.denomination}"
    )
    draw.text(
        (_GAP, _GAP - 4), heading, _BAD if verdict.refusal else _GOOD, ImageFont.load_default(26)
    )
    for index, line in enumerate(lines, 1):
        draw.text((_GAP, 2 * _GAP + _LINE * index - 4), line, _INK, font)
    for index, (title, image) in enumerate(panels):
        x, y = _GAP + index % 2 * (_WIDTH + _GAP), top + index // 2 * step
        draw.text((x, y), title, _INK, font)
        sheet.paste(image.resize(shape, Image.Resampling.BICUBIC), (x, y + _LINE))
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()
