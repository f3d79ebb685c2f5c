"""From labelled views to a pack."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from notegate.errors import NotegateError
from notegate.folders import LabelledPicture, find_labelled
from notegate.money import Denomination, Size
from notegate.pictures import ErrorHandler, read_picture
from notegate.recognition.matcher import Matcher
from notegate.recognition.pack import Face, Method, Pack
from notegate.recognition.picture import view_of_picture
from notegate.recognition.view import View
from notegate.sizes import sizes_in
from notegate_calibration.enrolment import network, review
from notegate_calibration.enrolment.faces import find_faces
from notegate_calibration.enrolment.rivals import threshold, with_rivals

SQUAREST = 1.51
"""Notes are longer, and a camera's whole 3:2 or 4:3 picture would teach the pack its table top."""


@dataclass(frozen=True)
class Example:
    """One side of one note. Its name serves only in messages."""

    name: str
    denomination: Denomination
    view: View


@dataclass(frozen=True)
class Enrolment:
    pack: Pack
    warnings: tuple[str, ...]
    """Pictures that were left out, and values that cannot be told apart."""


def enrol_folder(
    folder: Path, on_error: ErrorHandler, method: Method = "edges", base: Pack | None = None
) -> Enrolment:
    """Enrol ``<CURRENCY>/<value>/<pictures>``. A picture that cannot be read goes to `on_error`."""
    problems: list[NotegateError] = []
    labelled, sizes = find_labelled(folder, problems.append), sizes_in(folder)
    examples = read_examples(labelled, problems.append)
    for problem in problems if examples else problems[:-1]:
        on_error(problem)
    if not examples:
        raise problems[-1]
    enrolment = enrol(examples, sizes, method, base)
    for note in sorted({one.denomination for one in examples} - {*enrolment.pack.denominations}):
        on_error(NotegateError(f"{folder}: no picture of {note} could be used"))
    return enrolment


def read_examples(pictures: Sequence[LabelledPicture], on_error: ErrorHandler) -> list[Example]:
    examples = []
    for picture in _progress("reading", pictures):
        try:
            view = view_of_picture(read_picture(picture.path))
            if view is None:
                raise NotegateError(f"{picture.path}: there is no note large enough to read")
            if view.aspect < SQUAREST:
                raise NotegateError(
                    f"{picture.path}: no note's outline was found, and the picture is not a "
                    "note's shape: crop it to the note, or use a plain background"
                )
            examples.append(Example(str(picture.path), picture.denomination, view))
        except NotegateError as error:
            on_error(error)
    return examples


def enrol(
    examples: Iterable[Example],
    sizes: Mapping[Denomination, Size],
    method: Method = "edges",
    base: Pack | None = None,
) -> Enrolment:
    """A pack of these values, and of `base`'s others. The examples' order does not count."""
    if base and base.method != method:
        raise NotegateError(f"the pack was enrolled by {base.method}, so {method} cannot add to it")
    matcher, warnings, readable = Matcher(), [], []
    # Copies of one picture count once.
    for _, example in sorted({_content(one): one for one in examples}.items()):
        if unreadable := matcher.load(example.view.patch):
            warnings.append(f"{example.name} is left out. {unreadable[0].explanation}")
        else:
            readable.append(example)
    values = [list(group) for _, group in groupby(readable, lambda one: one.denomination)]
    found = [pair for group in _progress("merging", values) for pair in _faces(group, method)]
    new = {example.denomination for example in readable}
    found += [(face, []) for face in (base.faces if base else ()) if face.denomination not in new]
    if not new:
        raise NotegateError(f"there is nothing to enrol. {' '.join(warnings[:1])}".strip())
    found.sort(key=lambda pair: pair[0].denomination)
    faces, names = _with_rivals([face for face, _ in found]), [own for _, own in found]
    if misfiled := review.misfiled(faces, names):
        warnings += [line for lines in misfiled.values() for line in lines]
        faces = _with_rivals([face for i, face in enumerate(faces) if i not in misfiled])
        names = [own for i, own in enumerate(names) if i not in misfiled]
    warnings += review.remarks(faces, names)
    pack = _finish(faces, {**(base.sizes if base else {}), **sizes}, method)
    if method != "edges":
        from notegate_calibration.papers.training import remarks

        warnings += remarks(pack)
    return Enrolment(pack, tuple(warnings))


def without(pack: Pack, values: Iterable[Denomination]) -> Pack:
    """The pack as it would be had these values never been enrolled."""
    unwanted = set(values)
    if absent := sorted(unwanted - set(pack.denominations)):
        raise NotegateError(f"the pack has no {absent[0]}")
    faces = [face for face in pack.faces if face.denomination not in unwanted]
    if not faces:
        raise NotegateError("that would leave the pack empty")
    return _finish(_with_rivals(faces), pack.sizes, pack.method)


def _content(example: Example) -> tuple[Denomination, bytes]:
    return example.denomination, hashlib.sha256(example.view.patch.data).digest()


def _faces(examples: list[Example], method: Method) -> Iterator[tuple[Face, list[str]]]:
    """One value's faces, each with the names of its pictures."""
    describe = None
    if method != "edges":
        from notegate.recognition.papers.proposers import describer

        describe = describer(method)
    for merged in find_faces([example.view.patch for example in examples], Matcher()):
        own = [examples[index] for index in merged.pictures]
        face = Face(own[0].denomination, merged.features, len(own), merged.worst_score)
        if describe:
            face = replace(face, samples=np.stack([describe(example.view) for example in own]))
        yield face, [example.name for example in own]


def _with_rivals(faces: Sequence[Face]) -> list[Face]:
    return list(_progress("comparing", with_rivals(faces), len(faces)))


def _finish(faces: Sequence[Face], sizes: Mapping[Denomination, Size], method: Method) -> Pack:
    faces = [replace(face, threshold=threshold(face, len(faces))) for face in faces]
    if method == "edges":
        with _progress("training", None, network.steps_for(len(faces))) as bar:
            arrays = network.train([face.features for face in faces], bar.update)
    else:
        from notegate_calibration.papers.training import train

        arrays = train(method, faces)
    notes = sorted({face.denomination for face in faces} & sizes.keys())
    return Pack(method, tuple(faces), {note: sizes[note] for note in notes}, arrays)


def _progress(stage: str, items: Iterable[Any] | None, total: int | None = None) -> "tqdm[Any]":
    """A bar on a terminal, and nothing elsewhere."""
    return tqdm(items, f"{stage:9}", total, leave=False, disable=None)
