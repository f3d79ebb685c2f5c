import pytest

from tests.kiosk import Kiosk


@pytest.fixture
def kiosk(tmp_path):
    with Kiosk(tmp_path, pictures=False) as kiosk:
        yield kiosk
