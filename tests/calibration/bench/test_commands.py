import pytest
from msgspec.structs import replace

from notegate.config.calibration import load_calibration, nominal_calibration, save_calibration
from notegate.errors import NotegateError
from notegate.hardware.gpio import HardwareBusy
from notegate.recognition.pack import Pack
from notegate_calibration.bench.pieces import Flat
from notegate_calibration.bench.wizard import Files, wizard
from notegate_calibration.cli import main


def complaint(capsys, *words):
    assert main([str(word) for word in words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_the_wizard_takes_a_bare_rig_to_a_pack_and_a_report(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    state = tmp_path / "<b>&"
    options = ["--simulate", "--yes", "--seed", "1", "--state", str(state)]
    assert main(["wizard", *options, "--values", "xts", "5", "50"]) == 0
    assert "FAIL" not in capsys.readouterr().out
    assert not load_calibration(state / "calibration.json", simulated=True).missing
    with pytest.raises(NotegateError, match="measured on the simulator"):
        load_calibration(state / "calibration.json")
    assert list(map(str, Pack.load(state / "notes.pack").sizes)) == ["XTS 5", "XTS 50"]
    page = (state / "report.html").read_text()
    assert page.count("<img") >= 8
    assert "&lt;b&gt;&amp;" in page
    assert "simulated" in page
    assert main(["check", *options]) == 0
    assert "needs service" in complaint(capsys, "check", *options, "--neglected")
    (failure,) = tmp_path.glob("*.html")
    assert "Clean the glass" in failure.read_text()


def test_the_wizard_skips_what_has_passed_and_offers_a_failed_step_again(bench, answers, tmp_path):
    replies = {"Measure it again": ["n", "y", "n"], "Try it again": ["y"], "Save the pack": ["y"]}
    station = answers(bench(), replies)
    lay, slips = station.hands.lay, {Flat.OFFICE_PAPER: None}
    station.hands.lay = lambda piece: lay(slips.pop(piece, piece))
    files = Files(*(tmp_path / name for name in ("s.pdf", "captured", "notes.pack", "r.html")))
    files.pack.write_bytes(b"the pack before")
    wizard(station, files, "XTS 10")
    assert not any(replies.values())
    assert list(station.dialogue.sections)[:3] == ["Sheet", "Light", "Capture"]
    assert (tmp_path / "notes.pack.bak").read_bytes() == b"the pack before"


def test_the_real_rig_runs_the_same_step(bench, tmp_path, monkeypatch, capsys, calibrated):
    rig = bench().rig
    save_calibration(replace(calibrated, simulated=False), tmp_path / "calibration.json")
    (tmp_path / "notegate.toml").write_text('host = "standalone"\nstate = "."\n')
    monkeypatch.setattr("notegate.hardware.pi.open_rig", lambda _: rig)
    monkeypatch.setattr("notegate.rig.SystemClock", lambda: rig.clock)
    assert main(["check", "--config", str(tmp_path / "notegate.toml"), "--yes"]) == 0
    assert capsys.readouterr().out.count("pass") == 5


def test_hardware_that_the_service_holds_is_reported(tmp_path, monkeypatch, capsys):
    def busy(_config):
        raise HardwareBusy("stop it with sudo systemctl stop notegate")

    (tmp_path / "notegate.toml").write_text('host = "standalone"\nstate = "."\n')
    monkeypatch.setattr("notegate.hardware.pi.open_rig", busy)
    assert "systemctl stop" in complaint(capsys, "optics", "--config", tmp_path / "notegate.toml")


def test_the_simulator_never_overwrites_a_real_calibration(tmp_path, capsys):
    save_calibration(replace(nominal_calibration(), simulated=False), tmp_path / "calibration.json")
    assert "real rig" in complaint(capsys, "optics", "--simulate", "--yes", "--state", tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("optics --seed 0", "add --simulate"),
        ("optics --config nowhere.toml", "nowhere.toml"),
        ("optics --simulate", "add --yes"),
        ("wizard --simulate --yes --values 20", "currency"),
        ("capture --simulate --yes --notes nowhere", "no such folder"),
        ("sheet --out nowhere/sheet.pdf", "nowhere/sheet.pdf"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, capsys, words, cause):
    def closed(_prompt):
        raise EOFError

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", closed)
    assert cause in complaint(capsys, *words.split())
    assert not list(tmp_path.rglob("*.json"))
