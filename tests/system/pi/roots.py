"""Debian roots for the system tests. They are built once, outside the repository."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("NOTEGATE_SYSTEM_CACHE", "/var/cache/notegate-system-tests"))
KEYRING = "--keyring=/usr/share/keyrings/debian-archive-keyring.gpg"


def run(*command, check=True, timeout=1800, **options):
    """What a command printed. If it fails, so does the test, with that output."""
    words = [str(word) for word in command]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(words, text=True, errors="replace", timeout=timeout, **pipes, **options)
    if check and done.returncode:
        pytest.fail(f"{' '.join(words)}: status {done.returncode}\n{done.stdout[-9000:]}", False)
    return done.stdout


def require_passed(output):
    """Show an inner pytest's report, and fail unless it ran something and all of that passed."""
    print(output)
    assert re.match(r"\d+ passed", output.splitlines()[-1])


def project():
    return tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]


def require(possible, what):
    """A part that cannot run here fails, since a skip would read as a pass."""
    if not possible:
        pytest.fail(f"this machine cannot run this part: it needs {what}", pytrace=False)


@functools.cache
def update_apt():
    require(os.geteuid() == 0 and shutil.which("apt-get"), "Debian, and to be run as root")
    run("apt-get", "update", check=False)  # An unrelated source may be out of reach.


def install(*packages):
    update_apt()
    quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "install", "--yes", "--no-install-recommends", *packages, env=quietly)


@functools.cache
def mirror():
    """The Debian mirror that this machine's apt uses."""
    update_apt()
    found = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    require(found, "a Debian mirror among apt's sources")
    return found[0]


def cached(name, recipe, build):
    """The folder that `build` fills. It is built again when the recipe changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        build(unfinished)
        unfinished.rename(folder)
    return folder


def debian(suite, packages, arm=False):
    """A root with these packages: installed, or for aarch64 only unpacked."""

    def build(folder):
        install("mmdebstrap", "debian-archive-keyring")
        kind = ["--variant=extract", "--architectures=arm64"] if arm else ["--variant=apt"]
        suites = {suite, *(name.split("/")[1] for name in packages if "/" in name)}
        sources = [f"deb {mirror()} {name} main" for name in sorted(suites)]
        include = f"--include={','.join(packages)}"
        run("mmdebstrap", KEYRING, *kind, include, suite, folder, *sources)
        if not (folder / "lib").exists():
            (folder / "lib").symlink_to("usr/lib")

    return cached(f"{suite}-arm64" if arm else suite, packages, build)


def wheels(name, python, requirements, *options):
    """A folder of PyPI packages for another Python than this one."""

    def build(folder):
        target = ["--target", folder, "--python-version", python, "--only-binary=:all:"]
        run(
            sys.executable, "-m", "pip", "install", "--no-compile", *target, *options, *requirements
        )

    return cached(name, (python, requirements, options), build)


def arm_wheels(name, python, requirements):
    platforms = [f"--platform=manylinux_2_{glibc}_aarch64" for glibc in range(17, 37)]
    return wheels(name, python, requirements, "--platform=manylinux2014_aarch64", *platforms)


def copy_repository(folder):
    """The working tree as a clone would have it, with uncommitted edits."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in run("git", "-C", REPOSITORY, *listing).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(REPOSITORY / name, folder / name)
