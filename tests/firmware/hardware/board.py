"""A Raspberry Pi for tests: the real rpi-lgpio, over stand-ins for what needs the board."""

import contextlib
import importlib.util
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

STAND_INS = Path(__file__).with_name("stand_ins")
PI_4 = "c03114"


@contextlib.contextmanager
def stand_in_board(folder, names=("lgpio", "evdev", "picamera2")):
    """Fresh stand-ins, as attributes. `folder` is for the file that lgpio leaves."""
    if sys.platform != "linux" or importlib.util.find_spec("RPi") is None:
        pytest.skip("rpi-lgpio is not installed: pip install --no-deps rpi-lgpio")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RPI_LGPIO_REVISION", PI_4)
        modules = {}
        for name in names:
            spec = importlib.util.spec_from_file_location(name, STAND_INS / f"{name}.py")
            modules[name] = module = importlib.util.module_from_spec(spec)
            with contextlib.chdir(folder):
                spec.loader.exec_module(module)
            patch.setitem(sys.modules, name, module)
        try:
            yield SimpleNamespace(**modules)
        finally:
            for name in ("RPi", "RPi.GPIO"):
                sys.modules.pop(name, None)


def eventually(probe, pause=time.sleep):
    """The first true result of `probe`. The limit is only there to end a failing test."""
    for _ in range(6000):
        if result := probe():
            return result
        pause(0.005)
    pytest.fail("it never happened")
