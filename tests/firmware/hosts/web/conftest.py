import pytest

from notegate.acceptor.commands import Reply
from notegate.acceptor.records import Status
from tests.firmware.hosts.web.desk import open_desk


@pytest.fixture(scope="session")
def shared_desk(tmp_path_factory):
    settings = {"origins": ("HTTPS://Kiosk.example:443/",), "names": ("Notegate.local",)}
    with open_desk(tmp_path_factory.mktemp("desk"), **settings) as desk:
        yield desk


@pytest.fixture
def desk(shared_desk):
    """One server for all the tests that need no journal of their own."""
    shared_desk.commands.clear()
    shared_desk.reply = Reply.OK
    shared_desk.port.publish(Status())
    return shared_desk


@pytest.fixture
def own_desk(tmp_path):
    with open_desk(tmp_path) as desk:
        yield desk
