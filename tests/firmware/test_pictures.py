import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from notegate.errors import NotegateError
from notegate.pictures import ENOUGH_PIXELS_ACROSS, find_pictures, read_picture

CLEAN = cv2.resize(
    np.random.default_rng(0).integers(40, 220, (4, 8, 3), np.uint8),
    (240, 120),
    interpolation=cv2.INTER_CUBIC,
)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def turned(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(Image.fromarray(np.rot90(CLEAN)), kind, exif=exif)


def with_transparent_margin():
    canvas = Image.new("RGBA", (300, 200), (255, 0, 255, 0))
    canvas.paste(Image.fromarray(CLEAN), (17, 31))
    return saved(canvas, "PNG")


def sixteen_bits(pixels, suffix):
    return cv2.imencode(suffix, pixels.astype(np.uint16) * 257)[1].tobytes()


IMAGE = Image.fromarray(CLEAN)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
FORMS = {
    "JPEG": saved(IMAGE, "JPEG", quality=95),
    "progressive": saved(IMAGE, "JPEG", quality=95, progressive=True),
    "CMYK": saved(IMAGE.convert("CMYK"), "JPEG", quality=95),
    "CMYK with an RGB profile": saved(IMAGE.convert("CMYK"), "JPEG", icc_profile=SRGB),
    "turned JPEG": turned("JPEG"),
    "turned TIFF": turned("TIFF"),
    "turned WebP": turned("WEBP"),
    "alpha": saved(IMAGE.convert("RGBA"), "PNG"),
    "transparent margin": with_transparent_margin(),
    "16-bit PNG": sixteen_bits(CLEAN[..., ::-1], ".png"),
    "16-bit TIFF": sixteen_bits(CLEAN[..., ::-1], ".tif"),
    "BMP": saved(IMAGE, "BMP"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_picture(form, tmp_path):
    path = tmp_path / "රුපියල් 100 ரூபாய்.JPG"
    path.write_bytes(FORMS[form])
    picture = read_picture(path)
    assert (picture.shape, picture.dtype) == (CLEAN.shape, np.uint8)
    assert np.abs(picture.astype(int) - CLEAN).mean() < 6
    assert np.array_equal(picture, read_picture(FORMS[form]))


def test_a_palette_picture_reads_as_its_colours():
    indexed = IMAGE.quantize()
    colours = np.reshape(indexed.getpalette(), (-1, 3))[np.asarray(indexed)]
    assert np.array_equal(read_picture(saved(indexed, "PNG")), colours)


def test_sixteen_bit_grey_is_scaled_not_clipped():
    picture = read_picture(sixteen_bits(CLEAN[..., 0], ".png"))
    assert np.array_equal(picture[..., 2], CLEAN[..., 0])


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_huge_picture_comes_back_reduced(kind):
    picture = read_picture(saved(IMAGE.resize((8160, 400)), kind))
    assert ENOUGH_PIXELS_ACROSS <= picture.shape[1] < 2 * ENOUGH_PIXELS_ACROSS
    assert picture.shape[1] / picture.shape[0] == pytest.approx(8160 / 400, rel=0.02)


@pytest.mark.parametrize("side", [11_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_pixel_limit_is_checked_on_the_header(side):
    data = bytearray(saved(IMAGE, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(NotegateError, match="more than 120 megapixels"):
        read_picture(bytes(data))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_file_cut_short_is_refused(form, share, capfd):
    with pytest.raises(NotegateError, match="damaged"):
        read_picture(FORMS[form][: int(len(FORMS[form]) * share)])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("a shopping list"), "not a JPEG"),
        (lambda path: path.mkdir(), "not a regular file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: IMAGE.convert("F").save(path, "TIFF"), "floating-point"),
    ],
)
def test_bad_input_is_named_with_its_cause(make, cause, tmp_path):
    make(tmp_path / "note.jpg")
    with pytest.raises(NotegateError, match=rf"note\.jpg: .*{cause}"):
        read_picture(tmp_path / "note.jpg")


def test_finding_skips_clutter_and_survives_a_loop_of_links(tmp_path):
    wanted = ["a b/2.PNG", "b.JPG", "phone.heic"]
    clutter = [".DS_Store", "Thumbs.db", "._b.JPG", "__MACOSX/b.jpg", ".cache/c.png", "sizes.csv"]
    for name in wanted + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a b" / "up").symlink_to(tmp_path)
    assert find_pictures([tmp_path]) == [tmp_path / name for name in wanted]


def test_an_empty_folder_is_reported_and_the_rest_still_found(tmp_path):
    errors = []
    assert find_pictures([tmp_path, tmp_path / "x.dat"], errors.append) == [tmp_path / "x.dat"]
    assert [str(error) for error in errors] == [f"{tmp_path}: there are no pictures in this folder"]
    with pytest.raises(NotegateError, match="no pictures"):
        find_pictures([tmp_path])
