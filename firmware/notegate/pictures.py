"""Finding and reading pictures as people bring them from scanners, phones and editors."""

import io
import os
import stat
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from notegate.errors import NotegateError

PIXEL_LIMIT = 120_000_000
"""A larger picture is refused on its header, before it is decoded."""

ENOUGH_PIXELS_ACROSS = 1600
"""A picture at least twice this long is reduced by a whole factor, to no less than this."""

_TOO_LARGE = f"more than {PIXEL_LIMIT // 1_000_000} megapixels: scale it down"
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
_READABLE = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp"}
# Listed too, so that a folder of these gets a message per file rather than silence.
_UNREADABLE = {".heic", ".heif", ".avif", ".gif", ".jxl", ".dng"}
_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}

# Pillow warns of odd metadata, and of sizes below our own limit. Neither is for the user.
warnings.filterwarnings("ignore", module=r"PIL\.")

ErrorHandler = Callable[[NotegateError], None]


def raise_error(error: NotegateError) -> None:
    """The `ErrorHandler` that stops at the first problem."""
    raise error


def read_picture(source: str | os.PathLike[str] | bytes) -> NDArray[np.uint8]:
    """The picture as a viewer would show it: read-only, rows x columns x red, green, blue.

    What is transparent is cropped off or, inside the picture, shown black like the stage's bed.
    """
    name = "the picture" if isinstance(source, bytes) else os.fspath(source)
    try:
        _require_content(source)
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        with Image.open(file, formats=_FORMATS) as image:
            return np.asarray(_decode(image))
    except NotegateError as error:
        cause = str(error)
    except Image.DecompressionBombError:
        cause = _TOO_LARGE
    except UnidentifiedImageError:
        cause = "not a JPEG, PNG, TIFF, WebP or BMP picture, or too damaged to tell"
    except Exception as error:  # Pillow's decoders raise a dozen types for a damaged file.
        cause = getattr(error, "strerror", None) or f"the picture is damaged or cut short ({error})"
    raise NotegateError(f"{name}: {cause}")


def _require_content(source: str | os.PathLike[str] | bytes) -> None:
    if isinstance(source, bytes):
        length = len(source)
    else:
        status = Path(source).stat()
        if not stat.S_ISREG(status.st_mode):
            raise NotegateError("not a regular file")
        length = status.st_size
    if length == 0:
        raise NotegateError("the file is empty")


def _decode(image: Image.Image) -> Image.Image:
    if image.width * image.height > PIXEL_LIMIT:
        raise NotegateError(_TOO_LARGE)
    if (factor := max(image.size) // ENOUGH_PIXELS_ACROSS) > 1:
        # Only JPEG can skip the detail while decoding.
        image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    image = _to_rgb(image)
    factor = max(image.size) // ENOUGH_PIXELS_ACROSS
    return image.reduce(factor) if factor > 1 else image


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise NotegateError("floating-point pixels have no set white: save it with 8 or 16 bits")
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip rather than scale.
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        inks = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if inks.profile.xcolor_space == "CMYK":  # Some converters keep the RGB original's.
            to_screen = ImageCms.buildTransform(inks, ImageCms.createProfile("sRGB"), "CMYK", "RGB")
            return to_screen.apply(image)
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        bed = Image.new("RGB", layer.size)
        bed.paste(layer, mask=layer)
        return bed.crop(layer.getbbox())
    return image if image.mode == "RGB" else image.convert("RGB")


def find_pictures(paths: Iterable[Path], on_error: ErrorHandler = raise_error) -> list[Path]:
    """The pictures under each folder, by name, and every other path as it is.

    A missing file is therefore reported by `read_picture`. A folder that holds no picture or
    cannot be listed goes to `on_error`, and the rest are still searched if that returns.
    """
    pictures: list[Path] = []
    for path in paths:
        found = list(_walk(path, frozenset(), on_error)) if path.is_dir() else [path]
        if not found:
            on_error(NotegateError(f"{path}: there are no pictures in this folder"))
        pictures += found
    return pictures


def _walk(folder: Path, above: frozenset[Path], on_error: ErrorHandler) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # A link back to a parent.
        return
    try:
        entries = sorted((entry.name, entry.is_dir()) for entry in os.scandir(folder))
    except OSError as error:
        on_error(NotegateError(f"{folder}: {error.strerror}"))
        return
    for name, is_folder in entries:
        if name.startswith(".") or name in _CLUTTER:
            continue
        path = folder / name
        if is_folder:
            yield from _walk(path, above | {real}, on_error)
        elif (suffix := path.suffix.lower()) in _READABLE or suffix in _UNREADABLE:
            yield path
