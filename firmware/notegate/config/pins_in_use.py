"""The pins that the service started with, kept in its runtime folder for `safe-off`.

The config may have been edited or broken since, and a guessed polarity would switch an output on.
"""

import os
from pathlib import Path

import msgspec

from notegate.config.hardware import Pins
from notegate.files import write_atomically


def remember(pins: Pins) -> None:
    if path := _path():
        write_atomically(path, msgspec.json.encode(pins))


def recall() -> Pins | None:
    """None outside systemd, or if the service stopped before it touched a pin."""
    path = _path()
    return msgspec.json.decode(path.read_bytes(), type=Pins) if path and path.exists() else None


def _path() -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, "pins.json") if folder else None
