"""The GPIO and encoder drivers on their real libraries and a real kernel, in QEMU."""

import shutil
import socket
import subprocess
from pathlib import Path

from tests.system.pi.roots import REPOSITORY, arm_wheels, debian, install, run

PACKAGES = ["busybox-static", "python3", "python3-evdev", "linux-image-arm64"]
INIT = """#!/bin/busybox sh
for pair in proc:/proc sysfs:/sys devtmpfs:/dev debugfs:/sys/kernel/debug; do
    /bin/busybox mkdir -p "${pair#*:}"
    /bin/busybox mount -t "${pair%:*}" none "${pair#*:}"
done
/bin/busybox insmod /opt/evdev.ko
/bin/busybox insmod /opt/uinput.ko
cd /proc # lgpio cannot write here.
RPI_LGPIO_REVISION=c03114 PYTHONPATH=/opt /usr/bin/python3 /opt/kernel_checks.py
/bin/busybox reboot -f
"""


def make_initrd(system, folder):
    unneeded = shutil.ignore_patterns("boot", "dev", "modules", "share", "linux-image-*")
    shutil.copytree(system, folder, symlinks=True, ignore=unneeded)
    wheels = arm_wheels("gpio", "3.11", ["rpi-lgpio==0.6", "lgpio>=0.2.2.0", "msgspec"])
    shutil.copytree(wheels, folder / "opt")
    shutil.copytree(REPOSITORY / "firmware/notegate", folder / "opt/notegate")
    modules = [next(system.rglob(name)) for name in ("evdev.ko", "uinput.ko")]
    for file in [*modules, Path(__file__).parent / "inside/kernel_checks.py"]:
        shutil.copy(file, folder / "opt")
    (folder / "init").write_text(INIT)
    (folder / "init").chmod(0o755)
    run("sh", "-c", "find . | cpio -o -H newc >../initrd", cwd=folder)
    return folder.parent / "initrd"


def test_the_drivers_on_a_real_kernel(scratch):
    install("qemu-system-arm", "cpio")
    system = debian("bookworm", PACKAGES, arm=True)
    command = ["timeout", "600", "qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a72"]
    command += ["-m", "768", "-display", "none", "-nic", "none", "-no-reboot", "-serial", "stdio"]
    command += ["-monitor", f"unix:{scratch}/monitor,server,nowait"]
    command += ["-kernel", next(system.glob("boot/vmlinuz-*"))]
    command += ["-initrd", make_initrd(system, scratch / "machine")]
    command += ["-append", "console=ttyAMA0 quiet panic=-1"]
    console = []
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as machine, socket.socket(socket.AF_UNIX) as monitor:
        for line in machine.stdout:
            console.append(line.strip())
            if line.startswith("PRESS"):
                monitor.connect(f"{scratch}/monitor")
                monitor.sendall(b"system_powerdown\n")
    print(*console, sep="\n")
    assert "ALL PASSED" in console
