"""TOML as people type it, turned into a Struct or into one line naming the key and the fix."""

import difflib
import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect as kinds

from notegate.errors import NotegateError

MAX_CHARACTERS = 1 << 20

Table = dict[str, Any]
S = TypeVar("S", bound=msgspec.Struct)


def read_document(path: Path) -> Table:
    return _parse(_read_text(path), path)


def build(struct: type[S], table: Any, path: Path) -> S:
    """Check `table` against `struct`. Keys and choices may be in any letter case."""
    try:
        result: S = _build(cast(kinds.StructType, kinds.type_info(struct)), table, "")
    except ValueError as error:
        raise NotegateError(f"{path}: {error}") from None
    return result


def _read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise NotegateError(f"{path}: larger than {MAX_CHARACTERS >> 20} MB, so not a config")
        return text
    except OSError as error:
        raise NotegateError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise NotegateError(f"{path}: not UTF-8 text: save it again as UTF-8") from None


def _parse(text: str, path: Path) -> Table:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise NotegateError(f"{path}: brackets are nested too deeply") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().split("\n")[-1]
        raise NotegateError(
            f"{path}: {error} in {line.strip()[:80]!r}: write each key once, as key = value, "
            'with text in "straight quotes", a point in decimals, and true or false in lower case'
        ) from None


def _build(kind: kinds.StructType, table: Any, where: str) -> Any:
    if not isinstance(table, dict):
        raise ValueError(f"{where} is {_show(table)}, but must be {_describe(kind)}")
    fields = {field.name: field for field in kind.fields}
    values: Table = {}
    for typed, value in table.items():
        name = typed.lower()
        key = _join(where, name)
        if name not in fields:
            raise ValueError(f"unknown key {_show(key)}: {_suggest(name, kind)}")
        if name in values:
            raise ValueError(f"{key} is given twice: remove one")
        values[name] = _value(kind, fields[name], value, key)
    for name, field in fields.items():
        if field.required and name not in values:
            place = "" if where else ", above the first [section]"
            raise ValueError(
                f"{_join(where, name)} is missing: set it to {_describe(field.type)}{place}"
            )
    try:
        return kind.cls(**values)
    except (ValueError, NotegateError) as error:
        raise ValueError(f"[{where}] {error}" if where else str(error)) from None


def _value(owner: kinds.StructType, field: kinds.Field, value: Any, key: str) -> Any:
    kind = _bare(field.type)
    if isinstance(kind, kinds.StructType):
        return _build(kind, value, key)
    if isinstance(value, str) and isinstance(kind, kinds.LiteralType | kinds.EnumType):
        value = {str(choice).lower(): choice for choice in _choices(kind)}.get(value.lower(), value)
    annotation = next(f.type for f in msgspec.structs.fields(owner.cls) if f.name == field.name)
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        raise ValueError(f"{key} is {_show(value)}, but must be {_describe(kind)}") from None


def _suggest(name: str, kind: kinds.StructType) -> str:
    known = [field.name for field in kind.fields]
    for field in kind.fields:
        section = _bare(field.type)
        if isinstance(section, kinds.StructType) and name in (f.name for f in section.fields):
            return f"it belongs under {field.name}"
    if close := difflib.get_close_matches(name, known, n=1, cutoff=0.7):
        return f"did you mean {close[0]}?"
    return f"move it to its own section, or use one of {', '.join(known)}"


def _bare(kind: kinds.Type) -> kinds.Type:
    """The type without its description, and without None, which TOML cannot write."""
    if isinstance(kind, kinds.Metadata):
        return _bare(kind.type)
    if isinstance(kind, kinds.UnionType) and kind.includes_none and len(kind.types) == 2:
        return _bare(next(one for one in kind.types if not isinstance(one, kinds.NoneType)))
    return kind


def _choices(kind: kinds.LiteralType | kinds.EnumType) -> list[Any]:
    return [*kind.values] if isinstance(kind, kinds.LiteralType) else [m.value for m in kind.cls]


def _describe(kind: kinds.Type) -> str:
    match kind := _bare(kind):
        case kinds.LiteralType() | kinds.EnumType():
            return "one of " + ", ".join(map(_show, _choices(kind)))
        case kinds.IntType() | kinds.FloatType():
            bounds = {
                "at least": kind.ge,
                "above": kind.gt,
                "at most": kind.le,
                "below": kind.lt,
                "a multiple of": kind.multiple_of,
            }
            noun = "a whole number" if isinstance(kind, kinds.IntType) else "a number"
            return ", ".join([noun, *(f"{w} {n}" for w, n in bounds.items() if n is not None)])
        case kinds.BoolType():
            return "true or false"
        case kinds.StructType():
            return "a table, { " + ", ".join(f"{f.name} = ..." for f in kind.fields) + " }"
        case kinds.TupleType():
            return f"a list of {len(kind.item_types)}, each {_describe(kind.item_types[0])}"
        case kinds.CollectionType():
            return f"a list, each item {_describe(kind.item_type)}"
        case kinds.StrType(pattern=str(pattern)):
            return f"text in quotes that matches {pattern}"
        case _:
            return "text in quotes"


def _show(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)[:80]


def _join(section: str, name: str) -> str:
    return f"{section}.{name}" if section else name
