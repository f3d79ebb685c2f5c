"""A short run of each independent host. `python -m tests.benchmarks.drivers` is the long one."""

import pytest

from tests.system.serial.soak import DRIVERS, credit_on_its_way, soak


@pytest.mark.parametrize("name", DRIVERS)
def test_the_host_counts_what_the_journal_delivered(name, tmp_path):
    soak(name, tmp_path, notes=8, cuts=[credit_on_its_way], one_in=20).check()
