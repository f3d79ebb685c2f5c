"""A pack: everything enrolled for a set of values, in one file of measurements.

The file is a zip of ``manifest.json`` and NumPy ``.npy`` arrays. It holds no pickle and no pixels.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.money import Denomination, Size, format_amount
from notegate.recognition.features import Features
from notegate_kernels.colours import COLOURS_SHAPE
from notegate_kernels.edges import EDGES_SHAPE, POOLED
from notegate_kernels.jit import F32, I8

FORMAT, VERSION = "notegate-pack", 1
BYTE_LIMIT = 500_000_000
"""A pack that would unpack to more is refused unread. That is room for some 20,000 faces."""
SHIPPED = Path(__file__).parents[1] / "packs"

Method = Literal["edges", "slcrec", "markov"]
Arrays = Mapping[str, NDArray[Any]]

_MANIFEST = "manifest.json"
_PROPOSER = "proposer/"
_Index = Annotated[int, Meta(ge=0)]
_Millimetres = Annotated[float, Meta(gt=0, le=1000)]


class Rival(Struct, frozen=True, array_like=True):
    """Another value's face, or a mirror image, that resembles a face."""

    face: _Index
    turned: bool
    mirrored: bool
    likeness: float
    """To that face as enrolled."""
    edges: float
    """Its edges' correlation with that face's `reference`."""
    twin: bool
    """It may be that very face, which is therefore never accepted."""


@dataclass(frozen=True)
class Face:
    """One side of one design."""

    denomination: Denomination
    features: Features
    pictures: int = 1
    worst_score: float = 0.0
    """The lowest score of one of its pictures against the merge of the others, if it has others."""
    samples: F32 = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """A paper's features of each picture, from which that paper's proposer is trained."""
    threshold: float = 1.0
    rivals: tuple[Rival, ...] = ()
    own_edges: I8 | None = None
    """Its edges, less much of what other values' faces share with it. None if none does."""

    @property
    def reference(self) -> Features:
        """What a note is verified against."""
        if self.own_edges is None:
            return self.features
        return replace(self.features, edges=self.own_edges)


@dataclass(frozen=True)
class Pack:
    method: Method
    faces: tuple[Face, ...]
    sizes: Mapping[Denomination, Size]
    """Of the values whose size is known."""
    arrays: Arrays
    """The trained proposer."""

    @cached_property
    def denominations(self) -> tuple[Denomination, ...]:
        return tuple(sorted({face.denomination for face in self.faces}))

    def save(self, path: Path) -> None:
        """Replace `path` atomically. The same pack always gives the same bytes."""
        own_edges = [face.own_edges for face in self.faces if face.own_edges is not None]
        arrays = {
            "own_edges": np.array(own_edges, np.int8).reshape(-1, *EDGES_SHAPE),
            "edges": np.stack([face.features.edges for face in self.faces]),
            "colours": np.stack([face.features.colours for face in self.faces]),
            "samples": np.concatenate([face.samples for face in self.faces]),
            **{_PROPOSER + name: self.arrays[name] for name in sorted(self.arrays)},
        }
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_MANIFEST), msgspec.json.encode(_manifest_of(self)))
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                    np.save(member, array, allow_pickle=False)
        if file.tell() > BYTE_LIMIT:
            raise NotegateError(f"{path}: {_TOO_LARGE}: enrol fewer values")
        write_atomically(path, file.getvalue())

    @staticmethod
    def load(path: Path) -> "Pack":
        """Raises `NotegateError`, naming the file and what is wrong with it."""
        try:
            with zipfile.ZipFile(path) as archive:
                return _unpack(archive)
        except NotegateError as error:
            cause = str(error)
        except Exception as error:  # zipfile, zlib, msgspec and NumPy each have their own.
            cause = getattr(error, "strerror", None) or f"not a pack, or a damaged one ({error})"
        raise NotegateError(f"{path}: {cause}")


def shipped_pack(currency: str) -> Pack:
    """One of the packs in the wheel: ``LKR`` or ``XTS``."""
    return Pack.load(SHIPPED / f"{currency}.pack")


_TOO_LARGE = f"the pack would unpack to more than {BYTE_LIMIT // 1_000_000} MB"


class _Header(Struct):
    format: str
    version: int


class _StoredFace(Struct):
    colour_contrast: Annotated[float, Meta(ge=0)]
    usual_colours: float
    threshold: Annotated[float, Meta(gt=0)]
    pictures: Annotated[int, Meta(ge=1)]
    worst_score: float
    has_own_edges: bool
    samples: _Index
    rivals: tuple[Rival, ...]


class _StoredValue(Struct):
    currency: Annotated[str, Meta(pattern=r"\A[A-Z]{3}\Z")]
    value: Annotated[str, Meta(pattern=r"\A(?=.*[1-9])\d+(\.\d+)?\Z", max_length=26)]
    size_mm: tuple[_Millimetres, _Millimetres] | None
    faces: Annotated[list[_StoredFace], Meta(min_length=1)]


class _Manifest(_Header):
    method: Method
    values: Annotated[list[_StoredValue], Meta(min_length=1)]
    """Their faces, in this order, are the rows of the arrays."""


def _manifest_of(pack: Pack) -> _Manifest:
    values: list[_StoredValue] = []
    for face in pack.faces:
        note, size = face.denomination, pack.sizes.get(face.denomination)
        name = note.currency, format_amount(note.value)
        if not values or (values[-1].currency, values[-1].value) != name:
            sides = (float(size.length_mm), float(size.width_mm)) if size else None
            values.append(_StoredValue(*name, sides, []))
        values[-1].faces.append(
            _StoredFace(
                face.features.colour_contrast,
                face.features.usual_colours,
                face.threshold,
                face.pictures,
                face.worst_score,
                face.own_edges is not None,
                len(face.samples),
                face.rivals,
            )
        )
    return _Manifest(FORMAT, VERSION, pack.method, values)


def _unpack(archive: zipfile.ZipFile) -> Pack:
    if sum(member.file_size for member in archive.infolist()) > BYTE_LIMIT:
        raise NotegateError(_TOO_LARGE)
    text = archive.read(_MANIFEST)
    header = msgspec.json.decode(text, type=_Header)
    if (header.format, header.version) != (FORMAT, VERSION):
        raise NotegateError(
            f"this is {header.format[:40]!r} version {header.version}, and this Notegate reads "
            f"{FORMAT!r} version {VERSION}: upgrade Notegate"
        )
    manifest = msgspec.json.decode(text, type=_Manifest)
    arrays = {
        # Reading a member whole checks its CRC.
        name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    stored = [face for value in manifest.values for face in value.faces]
    for name, shape in (
        ("edges", (len(stored), *EDGES_SHAPE)),
        ("colours", (len(stored), *COLOURS_SHAPE)),
        ("own_edges", (sum(face.has_own_edges for face in stored), *EDGES_SHAPE)),
    ):
        if (arrays[name].dtype, arrays[name].shape) != (np.int8, shape):
            raise ValueError(f"its {name} do not fit its {len(stored)} faces")
    if any(rival.face >= len(stored) for face in stored for rival in face.rivals):
        raise ValueError("it names a face that it does not hold")
    faces: list[Face] = []
    sizes, samples, own_edges = {}, arrays["samples"], iter(arrays["own_edges"])
    for value in manifest.values:
        note = Denomination(value.currency, Decimal(value.value))
        if value.size_mm:
            sizes[note] = Size(*value.size_mm)
        for face in value.faces:
            cells = arrays["edges"][len(faces)], arrays["colours"][len(faces)]
            faces.append(
                Face(
                    note,
                    Features(*cells, face.colour_contrast, face.usual_colours),
                    face.pictures,
                    face.worst_score,
                    samples[: face.samples],
                    face.threshold,
                    face.rivals,
                    next(own_edges) if face.has_own_edges else None,
                )
            )
            samples = samples[face.samples :]
    proposer = {n.removeprefix(_PROPOSER): a for n, a in arrays.items() if n.startswith(_PROPOSER)}
    if manifest.method == "edges":
        _require_network(proposer, len(faces))
    return Pack(manifest.method, tuple(faces), sizes, proposer)


def _require_network(arrays: Arrays, faces: int) -> None:
    units = len(arrays["hidden_biases"])
    if {name: (array.dtype.type, array.shape) for name, array in arrays.items()} != {
        "hidden_weights": (np.int8, (units, POOLED)),
        "hidden_scales": (np.float32, (units,)),
        "hidden_biases": (np.float32, (units,)),
        "output_weights": (np.float32, (faces, units)),
        "output_biases": (np.float32, (faces,)),
    }:
        raise ValueError(f"its network does not fit its {faces} faces")
