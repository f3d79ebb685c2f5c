"""Where the benchmarks keep what is slow to make, outside the repository."""

import hashlib
import os
from pathlib import Path


def cache_folder():
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "notegate-bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest_of(paths):
    """A short name that changes when any of these files does."""
    digest = hashlib.sha256()
    for path in sorted(map(Path, paths)):
        digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()[:16]
