"""The camera driver and the rig's contract, on real picamera2 and libcamera."""

from tests.system.pi.cameras import add_cameras
from tests.system.pi.installed import BIN
from tests.system.pi.roots import require_passed


def test_the_driver_on_the_virtual_camera(installed):
    root = installed("trixie")
    add_cameras(root)
    root.run(f"{BIN}/pip", "install", "--quiet", "pytest")
    quiet = "LIBCAMERA_LOG_LEVELS=*:FATAL"
    checks = "tests/system/pi/inside/camera_checks.py"
    require_passed(root.run(quiet, f"{BIN}/python", "-m", "pytest", "-q", checks))
