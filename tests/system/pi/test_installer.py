"""systemd/install.sh, run again and again on both systems."""

import pytest

from tests.system.pi.installed import BIN, CONFIG_TXT, INSTALLER
from tests.system.pi.roots import REPOSITORY, install, run

CONFIG = "/etc/notegate/notegate.toml"
EDITED = 'host = "standalone"\n[pins]\nuv_lamp = { gpio = 4, active = "low" }\n'


def test_shellcheck_finds_nothing():
    install("shellcheck")
    assert run("shellcheck", REPOSITORY / "systemd/install.sh") == ""


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_an_upgrade_keeps_config_and_state_and_a_failed_one_changes_nothing(installed, suite):
    root = installed(suite)
    assert (root / CONFIG).read_text() == (REPOSITORY / "systemd/notegate.toml").read_text()
    assert (root / "/etc/systemd/system/multi-user.target.wants/notegate.service").is_symlink()
    assert set(root.run("id", "-Gn", "notegate").split()) == {
        "notegate",
        "gpio",
        "video",
        "dialout",
    }
    assert root.run("stat", "--format=%a %U %G", CONFIG) == "640 root notegate\n"
    first = (root / "/opt/notegate/current").readlink()

    root.write(CONFIG, EDITED)
    root.write("/var/lib/notegate/kept", "state")
    assert "sudo reboot" in root.run(INSTALLER)
    second = (root / "/opt/notegate/current").readlink()
    assert second != first
    assert (root / CONFIG).read_text() == EDITED
    assert (root / "/var/lib/notegate/kept").read_text() == "state"
    included = f"{CONFIG_TXT}\n[all]\ninclude notegate.txt\n"
    assert (root / "/boot/firmware/config.txt").read_text() == included
    assert "gpio=4=op,dh\n" in (root / "/boot/firmware/notegate.txt").read_text()

    root.write(CONFIG, 'host = "usb"')
    assert 'host is "usb"' in root.run(INSTALLER, check=False)
    assert sorted(path.name for path in (root / "/opt/notegate").iterdir()) == [
        "current",
        second.name,
    ]
    assert "usage" in root.run(f"{BIN}/notegate-calibrate", "--help")
