import pytest

from tests.firmware.acceptor.trial import Trial


@pytest.fixture
def trial(tmp_path):
    """A machine whose host stacks every good note. The test ends with the audit."""
    with Trial(tmp_path, pictures=True) as trial:
        yield trial
        trial.recover()
        trial.audit()
