from types import SimpleNamespace

import pytest

from notegate.simulator.rig import SimulatedRig
from tests.firmware.contract import MACHINE, RigContract, drivers_on
from tests.firmware.hardware.board import stand_in_board


class TestSimulator(RigContract):
    @pytest.fixture
    def bench(self):
        rig = SimulatedRig(MACHINE, cameras=2)
        return SimpleNamespace(rig=rig, clock=rig.clock, machine=rig)


class TestDrivers(RigContract):
    @pytest.fixture
    def bench(self, tmp_path):
        with stand_in_board(tmp_path) as board, drivers_on(board) as bench:
            yield bench
