"""The manual's tables say what the code does."""

import re
from pathlib import Path

import msgspec

from notegate.config import Config
from notegate.config.hardware import Pins

DOCS = Path(__file__).resolve().parents[3] / "docs"


def test_the_wiring_table_and_diagram_show_the_default_pins():
    row = r"(?m)^\| `(\w+)` \| (\d+) \| (\d+) \| (\w*) ?\|"
    rows = re.findall(row, (DOCS / "building.md").read_text())
    pins, diagram = Pins(), (DOCS / "pictures/wiring.svg").read_text()
    assert {key: int(gpio) for key, gpio, _, _ in rows} == pins.numbers
    for key, gpio, header, active in rows:
        assert active == getattr(getattr(pins, key), "active", "")
        assert f">{gpio} ({header})<" in diagram


def test_every_key_is_in_the_manual():
    manual = (DOCS / "configuration.md").read_text()
    keys = []
    for name, value in msgspec.to_builtins(Config(host="http")).items():
        keys += value if isinstance(value, dict) else [name]
    assert [key for key in keys if f"`{key}`" not in manual] == []
