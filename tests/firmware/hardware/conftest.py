import pytest

from tests.firmware.hardware.board import stand_in_board


@pytest.fixture
def board(tmp_path):
    with stand_in_board(tmp_path) as modules:
        yield modules
