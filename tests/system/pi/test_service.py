"""The shipped unit under each system's own systemd. A drop-in adds only the stand-in devices."""

import pytest

from tests.system.pi.installed import BIN, PYTEST
from tests.system.pi.roots import require_passed

DEVICES = """\
[Service]
Environment=PYTHONPATH={0}/system/pi/inside/wiring:{0}/firmware/hardware/stand_ins:/src
Environment=RPI_LGPIO_REVISION=c03114 GPIO_LOG=/var/lib/notegate/gpio.log
""".format("/src/tests")


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_the_unit(installed, suite):
    root = installed(suite)
    root.write("/etc/systemd/system/notegate.service.d/devices.conf", DEVICES)
    numpy = root.run(f"{BIN}/python", "-c", "import numpy; print(numpy.__version__)").strip()
    wheels = ["--quiet", "--prefer-binary", "--dest=/opt/wheels"]
    root.run(f"{BIN}/pip", "download", *wheels, ".", "hatchling", f"numpy=={numpy}")
    root.add_test_tools()
    require_passed(root.boot(f"{PYTEST} -sx tests/system/pi/inside/service_checks.py"))
