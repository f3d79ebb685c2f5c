"""The kernel and recognition tests on a Raspberry Pi 4's instruction set, under qemu-user."""

import os
import shlex

import pytest

from tests.system.pi.roots import (
    REPOSITORY,
    arm_wheels,
    debian,
    install,
    project,
    require_passed,
    run,
)

PACKAGES = ["python3", "libstdc++6", "zlib1g", "libgomp1"]
SOURCES = [REPOSITORY / name for name in ("kernels", "firmware", "calibration")]
NEON = "tests/system/pi/inside/neon_checks.py"


@pytest.fixture
def python(scratch):
    """A script that is aarch64 Python, also to the processes that it starts."""
    install("qemu-user")
    system = debian("trixie", PACKAGES, arm=True)
    site = arm_wheels("arm", "3.13", [*project()["dependencies"], "pytest", "hypothesis"])
    script = scratch / "python-aarch64"
    settings = {
        "PYTHONHOME": system / "usr",
        "PYTHONPATH": os.pathsep.join(map(str, [site, *SOURCES])),
        "NUMBA_CACHE_DIR": scratch / "numba",  # Empty: cached code cannot be disassembled.
        "NUMBA_CPU_NAME": "cortex-a72",  # QEMU 7 calls its processor "generic".
        "NUMBA_CPU_FEATURES": "+neon",
        "OPENBLAS_NUM_THREADS": 1,
        # Enrolling the real photographs is too slow under emulation, so those tests skip.
        "NOTEGATE_NOTES": scratch / "none",
        "CI": "",
    }
    command = ["env", *(f"{name}={value}" for name, value in settings.items()), "qemu-aarch64"]
    command += ["-cpu", "cortex-a72", "-L", system, "-0", script, system / "usr/bin/python3.13"]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    script.chmod(0o755)
    return script


def pytest_on(python, *paths):
    options = ["-q", "-s", "--durations=5", "-p", "no:cacheprovider"]
    require_passed(run(python, "-m", "pytest", *options, *paths, cwd=REPOSITORY, timeout=7200))


def test_the_kernels_are_right_and_use_neon(python):
    pytest_on(python, NEON, "tests/kernels")


def test_recognition(python):
    pytest_on(python, "tests/firmware/recognition")
