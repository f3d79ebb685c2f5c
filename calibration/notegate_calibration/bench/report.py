"""What the wizard measured, as one HTML page that needs no other file."""

import os
import tempfile
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path

import cv2

from notegate.recognition.references import Finding
from notegate_calibration.bench.dialogue import Section
from notegate_kernels.jit import U8

_WIDEST_PIXELS = 640
_STYLE = """
body { font: 13px/1.35 system-ui, sans-serif; color: #1c2128; background: #fff;
  max-width: 64rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin: 0 } h2 { font-size: 1rem; margin: 0 0 .2rem }
section { display: flex; flex-wrap: wrap; gap: .5rem 1rem; padding: .4rem 0;
  border-top: 1px solid #d5d9de; break-inside: avoid }
section > div { flex: 3 1 24rem }
aside { flex: 2 1 15rem; display: flex; flex-wrap: wrap; gap: .3rem; align-content: start }
figure { margin: 0; flex: 1 1 30%; color: #4a535e; font-size: 11px }
img { display: block; max-width: 100%; max-height: 9rem }
td { padding: 0 .6rem 0 0; vertical-align: top } td:not(:last-child) { white-space: nowrap }
td:nth-child(2) { width: 8.5rem }
.pass { color: #17663a } .fail { color: #b42318; font-weight: 700 }
@page { margin: 8mm }
@media print { body { zoom: .62; max-width: none; padding: 0 } }
"""


def report(sections: Iterable[Section], summary: str) -> bytes:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Notegate calibration</title><style>{_STYLE}</style>",
        f"<h1>Notegate calibration</h1><p>{escape(summary)}</p>",
        *(_section(section) for section in sections if section.findings),
        "</html>\n",
    ]
    return "\n".join(parts).encode(errors="replace")


def temporary_report(section: Section, error: Exception) -> Path:
    """One failed step's page, outside the state folder, for any user to read."""
    with tempfile.NamedTemporaryFile(prefix="notegate-", suffix=".html", delete=False) as file:
        file.write(report([section], f"{error}."))
        os.fchmod(file.fileno(), 0o644)
    return Path(file.name)


def _section(section: Section) -> str:
    rows = "".join(map(_row, section.findings))
    figures = "".join(_figure(*pair) for pair in section.pictures.items())
    return (
        f"<section><div><h2>{escape(section.title)}</h2><table>{rows}</table></div>"
        f"<aside>{figures}</aside></section>"
    )


def _row(finding: Finding) -> str:
    word = "pass" if finding.well else "fail"
    remedy = "" if finding.well else f"<br><b>{escape(finding.remedy)}</b>"
    return (
        f'<tr><td class="{word}">{word}<td>{escape(finding.name)}'
        f"<td>{escape(finding.reading)}{remedy}"
    )


def _figure(caption: str, picture: U8) -> str:
    scale = min(_WIDEST_PIXELS / picture.shape[1], 1)
    small = cv2.resize(picture[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    data = b64encode(cv2.imencode(".jpg", small)[1].tobytes()).decode()
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{data}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
