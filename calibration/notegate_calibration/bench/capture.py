"""The `capture` step: notes go in and come back, and a folder ready for `enrol` is left."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from notegate.config.calibration import CameraCalibration, backup_of
from notegate.errors import NotegateError
from notegate.files import write_atomically
from notegate.folders import folder_of, parse_denomination
from notegate.money import TEST_CURRENCY, Denomination, Size
from notegate.pictures import find_pictures, read_picture
from notegate.recognition.geometry import grid, read_map, to_frame
from notegate.recognition.matcher import Matcher
from notegate.recognition.outline import Outline
from notegate.recognition.picture import view_of_note, view_of_picture
from notegate.recognition.stage import WHITE_LEVEL, StageReader
from notegate.sizes import FILE_NAME, sizes_in, write_sizes
from notegate_calibration.bench.station import Station
from notegate_calibration.bench.transport import Stuck, Transport
from notegate_calibration.enrolment.faces import find_faces
from notegate_kernels.jit import U8

SAME_SIZE_MM = 2.0
"""Notes of one value differ by less than this."""
MOST_VALUES = 100
_PIXELS_PER_MM = 5
_TRIES = 4
"""How often a value is asked for before the person is offered a way on."""


@dataclass
class _Value:
    """What is known of one value: pictures from earlier runs, and this run's."""

    patches: list[U8]
    pictures: list[U8] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    faces: int = 0

    def count_faces(self) -> None:
        self.faces = len(find_faces(self.patches, Matcher()))


class _Unusable(Exception):
    """Why one feed of a note gave no picture."""


def parse_values(text: str) -> list[Denomination]:
    """``LKR 20 50 1,000 USD 1``: each value is in the currency before it."""
    values, currency = [], ""
    for word in re.findall(r"[^\W\d]+|[^\s;a-zA-Z]+", text):
        if word.isalpha():
            currency = word
        elif word := word.strip(","):
            if not currency:
                raise NotegateError("start with the currency's code, as in LKR 20 50 100")
            if "," in word and not word.endswith(",000"):
                raise NotegateError(f"{word[:40]!r} is ambiguous: put spaces between values")
            values.append(parse_denomination(currency, word))
    if not 0 < len(values) <= MOST_VALUES:
        raise NotegateError(f"name a currency and 1 to {MOST_VALUES} values, as in LKR 20 50 100")
    return list(dict.fromkeys(values))


def capture(station: Station, folder: Path, named: str) -> list[Denomination]:
    """Add both faces of some values to `folder`. `named` is the default list of them."""
    station.begin("Capture", "optics", "light", "feed")
    dialogue = station.dialogue
    if folder.exists() and not folder.is_dir():
        raise NotegateError(f"{folder}: not a folder")
    sizes = sizes_in(folder) if folder.exists() else {}
    question = "Which values? Give the currency's code and then each value, as in LKR 20 50 100."
    wanted = dialogue.ask_for(question, parse_values, named)
    dialogue.tell("Use clean, flat notes. Each comes back to you, and nothing is credited.")
    values = {note: _earlier(folder_of(folder, note)) for note in wanted}
    readers = [StageReader(camera) for camera in station.calibration.cameras]
    for note, value in values.items():
        _gather(station, readers, note, value, sized=note in sizes)
        if value.sizes:
            lengths, widths = zip(*((s.length_mm, s.width_mm) for s in value.sizes), strict=True)
            sizes[note] = Size(median(lengths), median(widths))
            dialogue.section.pictures[str(note)] = value.pictures[0]
        if value.faces and note in sizes:
            faces = f"{value.faces} faces" if value.faces > 1 else "1 face"
            dialogue.check(str(note), f"{faces}; {sizes[note]}")
    if not any(value.faces for value in values.values()):
        dialogue.fail("Pictures", "none was taken", "Mend what is named above, and try again.")
    if missing := [_lacking(note, v.faces) for note, v in values.items() if v.faces < 2]:
        dialogue.tell(f"Still missing: {'; '.join(missing)}. Run `capture` again to add them.")
    else:
        dialogue.tell("No face is missing.")
    if count := sum(len(value.pictures) for value in values.values()):
        dialogue.agree_to_save(f"{count} pictures and {FILE_NAME} in {folder}")
        _save(folder, values, sizes)
        dialogue.tell("Saved.")
    return [note for note, value in values.items() if value.faces]


def _lacking(note: Denomination, faces: int) -> str:
    return f"the other side of {note}" if faces else f"both sides of {note}"


def _earlier(folder: Path) -> _Value:
    paths = find_pictures([folder], lambda _: None) if folder.is_dir() else []
    views = (view_of_picture(read_picture(path)) for path in paths)
    value = _Value([view.patch for view in views if view])
    value.count_faces()
    return value


def _gather(
    station: Station, readers: list[StageReader], note: Denomination, value: _Value, *, sized: bool
) -> None:
    dialogue, tries = station.dialogue, 0
    if value.faces >= 2 and sized:
        question = f"{note} is already captured. Type y to add another note or design of it."
        if dialogue.ask(question, "n").lower() not in ("y", "yes"):
            return
    needed = 2 if value.faces < 2 else value.faces + 2 * sized
    while value.faces < needed or not (sized or value.sizes):
        if tries >= _TRIES and dialogue.confirm(f"Go on without the rest of {note}?"):
            return
        tries += 1
        request = f"Turn {note} over and insert it." if value.sizes else f"Insert {note}."
        faces, taken = value.faces, len(value.pictures)
        try:
            _photograph(station, readers, note, value, request)
        except _Unusable as error:
            dialogue.tell(f"Not used: {error}.", 2)
            continue
        value.count_faces()
        if value.faces == faces >= 2 and len(value.pictures) >= 2:
            return
        if value.faces == faces < 2 and taken:
            dialogue.tell("That was the same side again.", 2)


def _photograph(
    station: Station, readers: list[StageReader], note: Denomination, value: _Value, request: str
) -> None:
    transport = Transport(station, station.calibration.feed)
    transport.receive(note, request)
    try:
        transport.feed()
        frames = station.frames()
    except Stuck as error:
        raise _Unusable(f"it did not feed ({error})") from None
    finally:
        transport.give_back()
    sides = [_side(station, note, *seen) for seen in zip(readers, *frames, strict=True)]
    size = sides[0][1]
    for known in value.sizes[:1]:
        if (
            max(abs(size.length_mm - known.length_mm), abs(size.width_mm - known.width_mm))
            > SAME_SIZE_MM
        ):
            raise _Unusable(f"it measures {size}, but the first {note} measured {known}")
    value.sizes.append(size)
    value.pictures += [picture for picture, _ in sides]
    value.patches += [view_of_note(picture).patch for picture, _ in sides]


def _side(
    station: Station, note: Denomination, reader: StageReader, white: U8, uv: U8
) -> tuple[U8, Size]:
    if wrong := reader.take(white, uv).fault():
        station.dialogue.fail("Light", wrong[2], "Run `notegate-calibrate check`.")
    if not (outline := reader.locate()):
        raise _Unusable("the camera found no note on the stage")
    if damage := outline.damage():
        raise _Unusable(damage[1])
    if unreadable := Matcher().load(reader.view(outline).patch):
        raise _Unusable(unreadable[0].explanation.rstrip(".").lower())
    glow, limit = reader.glow(), reader.camera.light.uv_limit
    if glow is None or glow > limit:
        glows = "is too dark to test" if glow is None else f"glows at {glow:.0%} of office paper"
        if note.currency != TEST_CURRENCY:
            raise _Unusable(f"under ultraviolet it {glows}, so the acceptor would refuse it")
        station.dialogue.tell(f"It {glows}: a printed test note serves only on the bench.", 2)
    return picture_of(reader.camera, white, outline), outline.size


def picture_of(camera: CameraCalibration, white: U8, outline: Outline) -> U8:
    """The note as a scanner would show it: upright, true in shape and evenly lit."""
    size = np.array([outline.length_mm, outline.width_mm])
    columns, rows = np.rint(size * _PIXELS_PER_MM).astype(int).tolist()
    cos, sin = np.cos(outline.skew), np.sin(outline.skew)
    upright = grid((size - 1 / _PIXELS_PER_MM) / 2, rows, columns)
    places = upright @ [[cos, sin], [-sin, cos]] + (outline.x_mm, outline.y_mm)
    x, y = cv2.split(to_frame(camera.geometry, places).astype(np.float32))
    levels = cv2.remap(white, x, y, cv2.INTER_LINEAR)[..., :3]
    flat = np.dstack([read_map(channel, places) for channel in camera.light.flat])
    return np.asarray(cv2.convertScaleAbs(levels * (WHITE_LEVEL / flat)), np.uint8)


def _save(
    folder: Path, values: dict[Denomination, _Value], sizes: dict[Denomination, Size]
) -> None:
    """Pictures get new names, so only the sizes replace anything."""
    folder.mkdir(parents=True, exist_ok=True)
    listed = next((path for path in folder.iterdir() if path.name.lower() == FILE_NAME), None)
    if listed:
        write_atomically(backup_of(listed), listed.read_bytes())
    written = []
    try:
        for note, value in values.items():
            for picture in value.pictures:
                data = cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
                path = folder_of(folder, note) / f"rig-{hashlib.sha256(data).hexdigest()[:12]}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                if not path.exists():
                    written.append(path)
                    write_atomically(path, data)
        write_sizes(listed or folder / FILE_NAME, sizes)
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        raise
