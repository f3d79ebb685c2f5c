"""A Debian root dressed as Raspberry Pi OS, in which the real installer has been run."""

import os
import re
import shutil
import ssl
from dataclasses import dataclass
from pathlib import Path

from tests.system.pi.roots import (
    CACHE,
    copy_repository,
    debian,
    install,
    project,
    require,
    run,
    wheels,
)

BASE = ["ca-certificates", "dbus", "systemd", "udev"]
BASE += ["python3-numpy", "python3-pil", "python3-prctl"]
PACKAGES = {"bookworm": BASE, "trixie": [*BASE, "python3-libcamera/trixie-backports"]}
PYTHONS = {"bookworm": "3.11", "trixie": "3.13"}

# Debian lacks these two packages of Raspberry Pi OS, so they are made from the PyPI releases.
# picamera2 is pinned because inside/virtual_camera.py reaches into it.
FROM_PYPI = {
    "python3-picamera2": ["picamera2==0.3.38", "videodev2", "simplejpeg", "piexif", "tqdm"],
    "python3-rpi-lgpio": ["rpi-lgpio==0.6"],
}
CONFIG_TXT = "camera_auto_detect=1\n[cm5]\ndtoverlay=dwc2,dr_mode=host"
BIN = "/opt/notegate/current/bin"
PYTHON = "/opt/checks/bin/python"
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider --tb=short"
INSTALLER = "/src/systemd/install.sh"

# The mounts belong to a namespace of their own, and go with it.
ALONE = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
ENTER = """
root=$1 cache=$2; shift 2
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
mount -t tmpfs tmpfs "$root/dev/shm"
mount -t devpts -o newinstance,ptmxmode=0666 devpts "$root/dev/pts"
mount --bind "$cache" "$root/root/.cache"
exec chroot "$root" env -C /src "$@"
"""
BOOT = """
mount -t tmpfs tmpfs /run
mount -t cgroup2 cgroup2 /sys/fs/cgroup
exec systemd-nspawn --quiet --register=no --keep-unit --private-network --console=pipe --boot "$@"
"""
CHECK = """\
[Unit]
SuccessAction=poweroff
FailureAction=poweroff
[Service]
{}
WorkingDirectory=/src
StandardOutput=truncate:/check.log
ExecStart={}
"""
# These would change the kernel's own settings, which the container shares.
MASKED = ["systemd-sysctl", "systemd-binfmt", "systemd-modules-load"]
NOT_FOR_TESTS = re.compile(r"mypy|ruff|import-linter|types-|rpi-lgpio")


@dataclass(frozen=True)
class Root:
    path: Path

    def __truediv__(self, inside):
        return self.path / inside.lstrip("/")

    def run(self, *command, check=True):
        """Run in the root, from the copy of the repository, with this machine's pip settings."""
        kept = {key: os.environ[key] for key in os.environ if key.lower().endswith("_proxy")}
        kept |= {key: os.environ[key] for key in ["PIP_INDEX_URL"] if key in os.environ}
        kept |= {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8"}
        kept |= {"PIP_CERT": "/etc/ssl/host.pem"}
        alone = [*ALONE, "sh", "-ec", ENTER, "sh"]
        return run(*alone, self.path, CACHE / "pip", *command, env=kept, check=check)

    def boot(self, command, settings=""):
        """Boot the root's own systemd, with no network, for one command. Gives what it printed."""
        self.write("/etc/systemd/system/check.service", CHECK.format(settings, command))
        install("systemd-container")
        mounts = run("findmnt", "--noheadings", "--types=cgroup2", "--output=TARGET", check=False)
        require(mounts, "control groups, version 2")
        own = re.search(r"(?m)^0::(.*)", Path("/proc/self/cgroup").read_text())[1]
        group = Path(f"{mounts.split()[0]}{own}/notegate-test-{os.getpid()}")
        group.mkdir()
        join = ["sh", "-ec", 'echo $$ >"$0/cgroup.procs"; exec "$@"', group]
        words = [
            "systemd.wants=check.service",
            *(f"systemd.mask={name}.service" for name in MASKED),
        ]
        alone = [*ALONE, "--cgroup", "--net", "--mount-proc", "sh", "-ec", BOOT, "sh"]
        try:
            run(*join, *alone, "--directory", self.path, "--", *words)
        finally:
            run("find", group, "-depth", "-type", "d", "-delete")
        return (self / "/check.log").read_text()

    def add_test_tools(self):
        """Make `PYTHON`: a copy of what was installed, with pytest and its like added."""
        self.run("cp", "-a", f"{BIN}/..", "/opt/checks")
        tools = project()["optional-dependencies"]["dev"]
        wanted = [name for name in tools if not NOT_FOR_TESTS.match(name)]
        self.run(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *wanted)

    def write(self, inside, text):
        (self / inside).parent.mkdir(parents=True, exist_ok=True)
        (self / inside).write_text(text)


def install_notegate(suite, folder):
    require(os.uname().machine in ("x86_64", "aarch64"), "a 64-bit processor")
    run("cp", "-a", debian(suite, PACKAGES[suite]), folder)
    require(run(*ALONE, "echo", "ok", check=False) == "ok\n", "namespaces")
    root = Root(folder)
    for cache in (CACHE / "pip", root / "/root/.cache"):
        cache.mkdir(exist_ok=True)
    for name in ("/etc/hosts", "/etc/resolv.conf"):
        root.write(name, Path(name).read_text())
    authorities = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    shutil.copy(
        authorities or root / "/etc/ssl/certs/ca-certificates.crt", root / "/etc/ssl/host.pem"
    )
    root.write("/boot/firmware/config.txt", CONFIG_TXT)
    copy_repository(root / "/src")
    for package, requirements in FROM_PYPI.items():
        files = wheels(package, PYTHONS[suite], requirements, "--no-deps")
        shutil.copytree(files, root / f"/tmp/{package}/usr/lib/python3/dist-packages")
        fields = "Version: 1\nArchitecture: all\nMaintainer: tests\nDescription: from PyPI\n"
        root.write(f"/tmp/{package}/DEBIAN/control", f"Package: {package}\n{fields}")
        root.run("dpkg-deb", "-Znone", "--build", f"/tmp/{package}")
        root.run("dpkg", "--install", f"/tmp/{package}.deb")
    root.run(INSTALLER)
    return root
