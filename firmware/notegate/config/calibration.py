"""What the bench measured of one rig, and the file that keeps it apart from the config.

Places on the stage are in millimetres from its centre: x along the path, y across it. Levels are
the camera's 8-bit gamma-encoded values.
"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.rig import CameraSettings

VERSION = 1
MAX_FILE_BYTES = 1_000_000

FRAME_WIDTH, FRAME_HEIGHT = 1152, 648
NOMINAL_MM_PER_PIXEL = 0.21
GAMMA = 2.2
"""A level is light to the power of 1 / `GAMMA`."""

STAGE_LENGTH_MM, STAGE_WIDTH_MM = 200.0, 104.0
"""The black area in which a note is looked for."""
GRID_ROWS, GRID_COLUMNS = 11, 21
"""Maps of the stage have this many evenly spaced nodes, from edge to edge."""
PATCH_LENGTH_MM, PATCH_WIDTH_MM = 16.0, 5.0
WHITE_PATCH_MM, FLUORESCENT_PATCH_MM = (-15.0, -56.0), (15.0, -56.0)
"""Where the drawings put the reference patches. The bench finds where they really are."""
CARD_LEVEL = 225.0
"""The exposure is set so that the brightest part of the white card reads this."""

Step = Literal["optics", "light", "feed"]
STEPS: tuple[Step, ...] = ("optics", "light", "feed")

Level = Annotated[float, Meta(ge=0, le=255)]
Lit = Annotated[float, Meta(ge=20, le=255)]
Distance = Annotated[float, Meta(gt=0, le=2000)]
Seconds = Annotated[float, Meta(gt=0, le=60)]
Coefficient = Annotated[float, Meta(ge=-2, le=2)]
_NODES = Meta(min_length=GRID_ROWS * GRID_COLUMNS, max_length=GRID_ROWS * GRID_COLUMNS)
LevelMap = Annotated[tuple[Level, ...], _NODES]
LitMap = Annotated[tuple[Lit, ...], _NODES]


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Geometry(_Record, frozen=True):
    """Where each point of the stage appears in the frame."""

    width: Annotated[int, Meta(ge=320, le=8192)]
    height: Annotated[int, Meta(ge=240, le=8192)]
    homography: Annotated[tuple[float, ...], Meta(min_length=9, max_length=9)]
    """Row by row, from the stage to the pixels of a lens without distortion."""
    k1: Coefficient = 0.0
    k2: Coefficient = 0.0
    """OpenCV's radial terms, about the frame's centre, with the frame's width as the unit."""

    def __post_init__(self) -> None:
        a, b, _, c, d, *_ = self.homography
        if not 1 <= a * d - b * c <= 2500:
            raise ValueError("the scale is not between 0.02 and 1 mm per pixel")

    @property
    def mm_per_pixel(self) -> float:
        """The scale at the centre of the stage."""
        a, b, x, c, d, y, p, q, _ = self.homography
        return float(abs((a - x * p) * (d - y * q) - (b - x * q) * (c - y * p)) ** -0.5)


class Patch(_Record, frozen=True):
    """A reference patch: the place of its centre, and what it reads under each lamp."""

    x_mm: Annotated[float, Meta(ge=-200, le=200)]
    y_mm: Annotated[float, Meta(ge=-200, le=200)]
    under_white: tuple[Level, Level, Level]
    under_uv: tuple[Level, Level, Level]


class Light(_Record, frozen=True):
    """How the lamps light the stage."""

    flat: tuple[LitMap, LitMap, LitMap]
    """The white card's red, green and blue under the white lamp."""
    bed: LevelMap
    """The empty bed's mean of red, green and blue under the white lamp."""
    office_glow: LitMap
    """Office paper's blue under the ultraviolet lamp."""
    uv_limit: Annotated[float, Meta(gt=0, le=0.7)]
    """Paper that glows more than this share of office paper's glow is refused."""
    white_patch: Patch
    fluorescent_patch: Patch

    def __post_init__(self) -> None:
        if min(*self.white_patch.under_white, self.fluorescent_patch.under_uv[2]) < 40:
            raise ValueError("a reference patch is too dark to show a dead lamp")


class CameraCalibration(_Record, frozen=True):
    """One camera and the light on its side of the note."""

    settings: CameraSettings
    geometry: Geometry
    light: Light


class Feed(_Record, frozen=True):
    """The dimension sensor and the path. Places are measured forward from the inlet beam.

    None means not measured: the config's figure stands.
    """

    mm_per_count: Annotated[float, Meta(ge=0.001, le=2)] = 0.05
    beam_width_mm: Annotated[float, Meta(ge=-10, le=10)] = 0.0
    """How much further than its own length a note travels while it blocks the inlet beam."""
    stage_beam_mm: Distance | None = None
    stage_centre_mm: Distance | None = None
    exit_beam_mm: Distance | None = None
    speed_mm_s: Distance | None = None
    to_stage_s: Seconds | None = None
    to_exit_s: Seconds | None = None
    return_s: Seconds | None = None

    def length_mm(self, counts: int) -> float:
        """A note's length along the path, from the beam's first block to its last clear."""
        return counts * self.mm_per_count - self.beam_width_mm


class Calibration(_Record, frozen=True):
    """One rig. Whatever a step has not yet measured holds its nominal value."""

    cameras: Annotated[tuple[CameraCalibration, ...], Meta(min_length=1, max_length=2)]
    feed: Feed = Feed()
    measured: dict[Step, str] = {}
    """When each step last passed."""
    simulated: bool = False
    version: int = VERSION

    @property
    def missing(self) -> tuple[Step, ...]:
        """The steps that have still to pass."""
        return tuple(step for step in STEPS if step not in self.measured)


def nominal_calibration(cameras: int = 1) -> Calibration:
    """A rig built exactly to the drawings, as the simulator's is unless it is given flaws."""

    def even(level: float) -> tuple[float, ...]:
        return (level,) * (GRID_ROWS * GRID_COLUMNS)

    scale = 1 / NOMINAL_MM_PER_PIXEL
    x, y = (FRAME_WIDTH - 1) / 2, (FRAME_HEIGHT - 1) / 2
    camera = CameraCalibration(
        CameraSettings(),
        Geometry(FRAME_WIDTH, FRAME_HEIGHT, (scale, 0.0, x, 0.0, scale, y, 0.0, 0.0, 1.0)),
        Light(
            flat=(even(CARD_LEVEL), even(CARD_LEVEL), even(CARD_LEVEL)),
            bed=even(23.0),
            office_glow=even(190.0),
            uv_limit=0.3,
            white_patch=Patch(*WHITE_PATCH_MM, (203.0, 203.0, 203.0), (11.0, 16.0, 23.0)),
            fluorescent_patch=Patch(
                *FLUORESCENT_PATCH_MM, (203.0, 203.0, 203.0), (81.0, 119.0, 172.0)
            ),
        ),
    )
    return Calibration((camera,) * cameras, simulated=True)


class _Header(msgspec.Struct):
    version: int


def read_calibration(path: Path) -> Calibration:
    """The file as it stands, finished or not."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise NotegateError(f"{path}: no calibration; run `notegate-calibrate wizard`") from None
    except OSError as error:
        raise NotegateError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise NotegateError(f"{path}: over {MAX_FILE_BYTES:,} bytes, so not a calibration file")
    try:
        version = msgspec.json.decode(data, type=_Header).version
        if version != VERSION:
            raise NotegateError(
                f"{path}: calibration format {version}, but this Notegate reads format {VERSION}"
            )
        return msgspec.json.decode(data, type=Calibration)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise NotegateError(
            f"{path}: damaged calibration ({error}); restore {backup_of(path).name}, "
            "or remove the file and calibrate again"
        ) from None


def load_calibration(path: Path, cameras: int = 1, *, simulated: bool = False) -> Calibration:
    """A calibration fit to take money with, on a rig with this many cameras."""
    calibration = read_calibration(path)
    if calibration.simulated and not simulated:
        raise NotegateError(f"{path}: measured on the simulator; calibrate this machine")
    if calibration.missing:
        step = calibration.missing[0]
        raise NotegateError(f"{path}: calibration unfinished; run `notegate-calibrate {step}`")
    if len(calibration.cameras) != cameras:
        raise NotegateError(
            f"{path}: calibrated with {len(calibration.cameras)} camera(s), but the rig has "
            f"{cameras}; run `notegate-calibrate wizard`"
        )
    return calibration


def backup_of(path: Path) -> Path:
    """Where the calibration before the last save is kept."""
    return path.with_name(f"{path.name}.bak")


def save_calibration(calibration: Calibration, path: Path) -> None:
    """Replace the file in one step, keeping the old one. Refuses what could not be read back."""
    data = msgspec.json.encode(calibration) + b"\n"
    try:
        msgspec.json.decode(data, type=Calibration)
    except msgspec.ValidationError as error:
        raise NotegateError(f"{path}: not saved, a measurement is out of range: {error}") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        write_atomically(backup_of(path), path.read_bytes())
    write_atomically(path, data)
