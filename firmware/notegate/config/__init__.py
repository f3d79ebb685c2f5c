"""The one TOML file that describes a machine, as frozen data. Each section has its own module."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from notegate.config.hardware import Cameras, Pins
from notegate.config.machine import Machine
from notegate.config.reading import build, read_document
from notegate.config.serial import Pulse, Serial
from notegate.config.web import Web
from notegate.errors import NotegateError

DEFAULT_PATH = Path("/etc/notegate/notegate.toml")
VERSION = 1

Host = Literal["standalone", "http", "ssp", "ccnet", "id003", "pulse"]
FileName = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00-\x1f]*$")]


class Config(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Every setting. Only `host` has no default: nobody should take money by accident."""

    host: Host
    version: int = VERSION
    state: FileName = "/var/lib/notegate"
    pack: FileName = "notes.pack"
    calibration: FileName = "calibration.json"
    pins: Pins = Pins()
    camera: Cameras = Cameras()
    machine: Machine = Machine()
    web: Web = Web()
    serial: Serial = Serial()
    pulse: Pulse = Pulse()

    def __post_init__(self) -> None:
        if self.host == "pulse" and self.pulse.worth is None:
            raise ValueError("pulse.worth is missing: set it to the amount of one pulse")

    @property
    def state_path(self) -> Path:
        return Path(self.state)

    @property
    def pack_path(self) -> Path:
        return self.state_path / self.pack

    @property
    def calibration_path(self) -> Path:
        return self.state_path / self.calibration


def load_config(path: Path) -> Config:
    """Read and check a config. Raises `NotegateError`, naming the key and the fix."""
    document = read_document(path)
    # First, as a later format's new keys would otherwise be reported as mistakes.
    if (version := document.get("version", VERSION)) != VERSION:
        raise NotegateError(f"{path}: version is {version!r}, but this Notegate reads {VERSION}")
    config = build(Config, document, path)
    return structs.replace(config, state=str(path.absolute().parent / config.state))
