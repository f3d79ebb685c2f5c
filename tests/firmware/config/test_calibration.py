import json

import pytest
from msgspec.structs import replace

from notegate.config.calibration import (
    STEPS,
    Feed,
    backup_of,
    load_calibration,
    nominal_calibration,
    save_calibration,
)
from notegate.errors import NotegateError

REAL = replace(nominal_calibration(), simulated=False, measured=dict.fromkeys(STEPS, "today"))


@pytest.fixture
def path(tmp_path):
    save_calibration(REAL, tmp_path / "calibration.json")
    return tmp_path / "calibration.json"


def test_saving_keeps_the_one_before(path):
    newer = replace(REAL, feed=Feed(0.04))
    save_calibration(newer, path)
    assert (load_calibration(path), load_calibration(backup_of(path))) == (newer, REAL)


def test_a_measurement_that_could_not_be_read_back_is_not_saved(path):
    with pytest.raises(NotegateError, match="not saved"):
        save_calibration(replace(REAL, feed=Feed(float("nan"))), path)
    assert load_calibration(path) == REAL


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(version=2), "format 2"),
        (lambda data: data.update(simulated=True), "simulator"),
        (lambda data: data["measured"].pop("light"), "notegate-calibrate light"),
        (lambda data: data["cameras"].append(data["cameras"][0]), "2 camera"),
        (lambda data: data["cameras"][0]["light"].update(uv_limit=5), "damaged"),
        (lambda data: data["cameras"][0]["light"]["bed"].pop(), "damaged"),
        (lambda data: data["cameras"][0]["geometry"].update(homography=[0] * 9), "damaged"),
        (lambda data: data.update(padding="x" * 2_000_000), "bytes"),
    ],
)
def test_a_file_unfit_for_money_is_refused_with_its_cause(path, change, cause):
    change(data := json.loads(path.read_text()))
    path.write_text(json.dumps(data))
    with pytest.raises(NotegateError, match=f"calibration.json: .*{cause}"):
        load_calibration(path)


@pytest.mark.parametrize("data", [b"", b'{"version": 1, "cam', b"\xff\xfe", b"[" * 9999])
def test_a_damaged_file_points_to_the_backup(path, data):
    path.write_bytes(data)
    with pytest.raises(NotegateError, match=r"restore calibration\.json\.bak"):
        load_calibration(path)
