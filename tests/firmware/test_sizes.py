from decimal import Decimal

import pytest

from notegate.errors import NotegateError
from notegate.money import Denomination, Size
from notegate.sizes import BYTE_LIMIT, read_sizes, sizes_in, write_sizes

SIZES = {
    Denomination("KWD", Decimal("0.5")): Size(120.5, 68),
    Denomination("LKR", Decimal(1000)): Size(148, 67),
}
HEADER = "currency,value,length_mm,width_mm\n"


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfCurrency;Value;Length_mm;Width_mm\r\nkwd;0,50;120,5;68\r\nLKR;1000;148;67",
        b"Gr\xf6\xdfen, 2011\n\n,currency,value,Length (mm),WIDTH MM,remark\n,,,,,\n"
        b',KWD,0.500,120.500,68,\n\n,LKR,"1,000",148 mm, 67,green\n',
        b"width\tlength\tvalue\tcurrency\r68\t120.5\t.5\tKWD\r148\t67\t1 000\tLKR\r",
        b'sep=,\n"currency","value","length_mm","width_mm"\nKWD,"0,5","120,5",68\n'
        b"# checked\nLKR,1000,148,67,,\nLKR,1000.00,148,67\n",
    ],
)
def test_files_as_spreadsheets_save_them(tmp_path, data):
    (tmp_path / "Sizes.CSV").write_bytes(data)
    assert sizes_in(tmp_path) == SIZES


def test_what_is_written_reads_back(tmp_path):
    assert sizes_in(tmp_path) == {}
    write_sizes(tmp_path / "sizes.csv", SIZES)
    assert sizes_in(tmp_path) == SIZES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row names the columns"),
        ("currency,value,length_cm,width_cm\n", "no row names the columns"),
        ("currency,value,value,length_mm,width_mm\n", "line 1: there are two columns named value"),
        (HEADER, "there are no sizes"),
        (HEADER + "LKR,20,128\n", "line 2: width_mm is missing"),
        (HEADER + "LKR,20,12.8,6.7\n", "line 2: '12.8' is not a note's side in millimetres"),
        (HEADER + "LKR,20,nan,67\n", "line 2: 'nan' is not"),
        (HEADER + "LKR,1,100,148,67\n", "line 2: more cells than the header"),
        (HEADER + "\nLKR,1.000,148,67\n", "line 3: '1.000' is ambiguous"),
        (HEADER + "LKR,20,128,67\nlkr,20,133,67\n", "line 3: LKR 20 is 133.0 x 67.0 mm here"),
        pytest.param(HEADER + "\n" * BYTE_LIMIT, "larger than 4 MB", id="huge"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(tmp_path, text, cause):
    path = tmp_path / "sizes.csv"
    path.write_text(text)
    with pytest.raises(NotegateError) as raised:
        read_sizes(path)
    assert str(raised.value).startswith(f"{path}: {cause}")
