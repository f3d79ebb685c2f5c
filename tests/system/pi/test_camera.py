"""The camera driver on real picamera2 and libcamera, as the service's user and in its sandbox."""

import re

from tests.system.pi.cameras import add_cameras
from tests.system.pi.installed import PYTEST
from tests.system.pi.roots import REPOSITORY, require_passed


def test_the_driver_on_the_virtual_camera(installed):
    root = installed("trixie")
    add_cameras(root)
    root.add_test_tools()
    root.run("systemctl", "disable", "notegate")
    unit = (REPOSITORY / "systemd/notegate.service").read_text()
    sandbox = re.search(r"(?ms)^User=.*(?=^\[Install\])", unit)[0]
    # Without a dma-heap, libcamera complains of every frame.
    settings = f"{sandbox}Environment=LIBCAMERA_LOG_LEVELS=*:FATAL"
    require_passed(root.boot(f"{PYTEST} -s tests/system/pi/inside/camera_checks.py", settings))
