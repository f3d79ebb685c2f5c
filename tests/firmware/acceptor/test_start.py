"""What a power cut or a read-only folder may leave for the next start."""

import os
import subprocess
import sys


def test_an_empty_compile_cache_index_is_rebuilt_from_a_folder_that_cannot_be_written(tmp_path):
    def start():
        load = [sys.executable, "-c", "import notegate_kernels.grey"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run(load, env=environment, cwd="/proc", check=True)
        return list(tmp_path.rglob("*.nbi"))

    for index in start():
        index.write_bytes(b"")
    assert min(index.stat().st_size for index in start()) > 0
