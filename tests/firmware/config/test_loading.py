import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from notegate.config import Config, load_config
from notegate.config.hardware import Pin
from notegate.errors import NotegateError

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "systemd" / "notegate.toml"
HOST = 'host = "http"\n'
MOVED = '[pins]\nuv_lamp = { gpio = 18, active = "low" }\n'


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "notegate.toml"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def keys_with_defaults():
    """(section, key) of every setting, less those that are absent by default."""
    for name, value in msgspec.to_builtins(Config(host="http")).items():
        if isinstance(value, dict):
            yield from ((name, key) for key, default in value.items() if default is not None)
        elif value is not None:
            yield None, name


def test_the_example_shows_every_key_with_its_default(saved):
    uncommented = re.sub(r"(?m)^#(?=\w+ = )", "", EXAMPLE.read_text())
    assert load_config(EXAMPLE) == load_config(saved(uncommented)) == Config(host="http")
    shown = tomllib.loads(uncommented)
    assert [(s, key) for s, key in keys_with_defaults() if key not in shown.get(s, shown)] == []


def test_a_windows_editor_and_other_letter_case_change_nothing(saved):
    clean = load_config(saved(HOST + 'pack = "My.pack"\n' + MOVED))
    typed = 'Host = "HTTP"\r\nPACK = "My.pack"\r\n[Pins]\r\nUV_Lamp = {GPIO=18, Active="Low"}\r\n'
    assert load_config(saved(typed, "utf-8-sig")) == clean
    assert load_config(saved(typed.replace("\n", ""))) == clean
    assert (clean.pack, clean.pins.uv_lamp) == ("My.pack", Pin(18, "low"))


def test_files_lie_in_the_state_folder_which_is_relative_to_the_config(saved, tmp_path):
    config = load_config(saved(HOST + 'state = "s"\ncalibration = "/etc/c.json"'))
    assert config.pack_path == tmp_path / "s" / Config(host="http").pack
    assert config.calibration_path == Path("/etc/c.json")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["host is missing", '"standalone"']),
        ('host = "usb"', ['host is "usb"', '"ccnet"']),
        ("host = http", ["line 1", "host = http", "quotes"]),
        ("host = “http”", ["straight quotes"]),
        (HOST + 'HOST = "ssp"', ["host is given twice"]),
        (HOST + 'pak = "x"', ['"pak"', "did you mean pack?"]),
        (HOST + "frame_rate = 30", ["belongs under camera"]),
        ('[camera]\nhost = "http"', ['"camera.host"', "its own section"]),
        (HOST + 'state = "a\\u0000"', ["state is"]),
        (HOST + "[camera]\nframe_rate = 500", ["camera.frame_rate is 500", "at most 120"]),
        (HOST + "[camera]\nframe_rate = nan", ["camera.frame_rate"]),
        (HOST + "[camera]\nframe_rate = 56,5", ["line 3", "a point in decimals"]),
        (HOST + "[camera]\nframe_size = [640]", ["a list of 2", "at least 240"]),
        (HOST + "[camera]\nbelow = 0", ["[camera]", "both camera 0"]),
        (HOST + "[pins]\ninlet = 4", ["pins.inlet is 4", "gpio = ..., active = ..."]),
        (HOST + "[pins]\ninlet = { gpio = 4 }", ["pins.inlet.active is missing", '"low"']),
        (HOST + '[pins]\ninlet = { gpio = 40, active = "low" }', ["pins.inlet.gpio", "most 27"]),
        (HOST + "[pins]\nencoder_a = 22", ["GPIO 22", "accept_gate and encoder_a"]),
        (HOST + '[pins]\nuv_lamp = { gpio = 4, active = "high" }', ["uv_lamp", "power-up"]),
        pytest.param("a = " + "[" * 5000, ["nested too deeply"], id="deep"),
        pytest.param("#" * (2 << 20), ["larger than 1 MB"], id="large"),
    ],
)
def test_a_mistake_is_named_in_one_line_with_its_fix(saved, text, words):
    path = saved(text)
    with pytest.raises(NotegateError) as raised:
        load_config(path)
    message = str(raised.value)
    assert [word for word in [str(path), *words] if word not in message] == [], message
    assert "\n" not in message


def test_another_encoding_and_a_missing_file_are_named(saved, tmp_path):
    with pytest.raises(NotegateError, match="save it again as UTF-8"):
        load_config(saved(HOST, "utf-16"))
    with pytest.raises(NotegateError, match=r"absent\.toml: No such file"):
        load_config(tmp_path / "absent.toml")
