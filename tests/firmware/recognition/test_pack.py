import io
import json
import zipfile

import numpy as np
import pytest

from notegate.errors import NotegateError
from notegate.recognition import pack as packs
from notegate.recognition.pack import SHIPPED, Pack

GOOD = SHIPPED / "LKR.pack"


def altered(folder, name, change):
    path = folder / "altered.pack"
    with zipfile.ZipFile(GOOD) as source, zipfile.ZipFile(path, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            if member != name or change:
                target.writestr(member, change(data) if member == name else data)
    return path


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("name", ["LKR.pack", "XTS.pack"])
def test_saving_what_was_loaded_gives_the_same_bytes(tmp_path, name):
    Pack.load(SHIPPED / name).save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == (SHIPPED / name).read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:100_000] + bytes([data[100_000] ^ 1]) + data[100_001:],
        lambda data: b"currency,value\n",
    ],
    ids=["empty", "cut short", "one bit", "text"],
)
def test_a_damaged_file_is_named(tmp_path, damage):
    path = tmp_path / "my.pack"
    path.write_bytes(damage(GOOD.read_bytes()))
    with pytest.raises(NotegateError, match=r"my\.pack: not a pack, or a damaged one"):
        Pack.load(path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("edges.npy", lambda _: npy(np.zeros((12, 8, 8, 8), np.int8))),
        ("edges.npy", lambda _: npy(np.array([print], object))),
        ("colours.npy", None),
        ("proposer/output_weights.npy", None),
        ("proposer/output_biases.npy", lambda _: npy(np.zeros(13, np.float32))),
        ("manifest.json", lambda text: text.replace(b'"value":"20"', b'"value":"-20"')),
        ("manifest.json", lambda text: text.replace(b'"LKR"', b'"=1+1"')),
    ],
)
def test_contents_that_do_not_fit_are_refused(tmp_path, name, change):
    with pytest.raises(NotegateError, match="damaged"):
        Pack.load(altered(tmp_path, name, change))


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    later = json.dumps({"format": packs.FORMAT, "version": packs.VERSION + 1})
    with pytest.raises(NotegateError, match="upgrade"):
        Pack.load(altered(tmp_path, "manifest.json", lambda _: later))


def test_a_pack_that_would_unpack_too_large_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr(packs, "BYTE_LIMIT", 100_000)
    monkeypatch.delattr(zipfile.ZipFile, "read")
    with pytest.raises(NotegateError, match="would unpack to more than"):
        Pack.load(GOOD)
