from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notegate.acceptor.terms import Fault
from notegate.errors import NotegateError
from notegate.hosts.serial.codes import FAULTS
from notegate.hosts.serial.framing import ID003
from notegate.hosts.serial.tables import CcnetTable, Id003Table, SspTable, pulse_counts
from notegate.money import Denomination


def pack(*values, currency="EUR"):
    return [Denomination(currency, Decimal(value)) for value in values]


def read_ssp(values):
    table, count = SspTable(values), len(values)
    long = table.long_values[3 * count :]
    amounts = [int.from_bytes(long[4 * n : 4 * n + 4], "little", signed=True) for n in range(count)]
    short = [value * int.from_bytes(table.multiplier) for value in table.short_values]
    assert short == (amounts if table.has_short_values else [0] * count)
    return amounts


def read_ccnet(values):
    rows = CcnetTable(values).rows
    assert len(rows) == 120
    return [rows[at] * 10 ** rows[at + 4] for at in range(0, 120, 5) if rows[at]]


def read_id003(values):
    rows = Id003Table(values).rows
    return [rows[at + 2] * 10 ** rows[at + 3] for at in range(0, 32, 4) if rows[at + 2]]


def read_pulses(values):
    return [count * 5 for count in pulse_counts(values, Decimal(5)).values()]


amounts = st.builds(lambda m, e: Decimal(m).scaleb(e), st.integers(1, 300), st.integers(-1, 9))


@pytest.mark.parametrize("read", [read_ssp, read_ccnet, read_id003, read_pulses])
@settings(derandomize=True, deadline=None)
@given(values=st.sets(amounts, min_size=1, max_size=4))
def test_a_table_is_exact_or_refused(read, values):
    try:
        assert read(pack(*values, currency="XTS")) == sorted(values)
    except NotegateError as error:
        assert "cannot express the pack's XTS" in str(error)


def test_the_id003_table_is_that_of_a_real_euro_unit():
    rows = Id003Table(pack(5, 10, 20, 50, 100, 200, 500)).rows
    assert ID003.encode(b"\x8a" + rows) == bytes.fromhex(
        "FC 25 8A 61 00 00 00 62 E0 05 00 63 E0 0A 00 64 E0 14 00"
        "65 E0 32 00 66 E0 0A 01 67 E0 14 01 68 E0 32 01 05 C1"
    )


def test_dollars_keep_the_codes_that_hosts_assume():
    assert list(Id003Table(pack(1, 5, 100, currency="USD")).values) == [0, 2, 6]


def test_ccnet_rows():
    assert CcnetTable(pack(5, 20)).rows[:10] == bytes.fromhex("05 45 55 52 00 02 45 55 52 01")


@pytest.mark.parametrize(
    ("read", "values", "cause"),
    [
        (read_ssp, pack(*range(1, 18)), "1 to 16 values and the pack has 17"),
        (read_ccnet, pack(*range(1, 26)), "1 to 24 values"),
        (read_id003, pack(*range(1, 10)), "1 to 8 values"),
        (read_ssp, pack("0.5"), "whole units"),
        (read_ssp, pack(2**31), "under 2147483648"),
        (read_ccnet, pack(257), "255 times a power of ten"),
        (read_id003, pack(5) + pack(5, currency="USD"), "one currency"),
        (read_id003, pack(25), "no escrow code"),
        (read_pulses, pack(12), "not a whole number of pulses"),
        (read_pulses, pack(5005), "over 1000 pulses"),
    ],
)
def test_a_pack_that_does_not_fit_is_refused_with_the_cause(read, values, cause):
    with pytest.raises(NotegateError, match=cause):
        read(values)


def test_every_fault_has_codes():
    assert set(FAULTS) == set(Fault)
