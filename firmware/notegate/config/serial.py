"""The `[serial]` and `[pulse]` sections: the line to a kiosk that has its own driver."""

from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

Milliseconds = Annotated[int, Meta(ge=20, le=500)]


class Serial(Struct, frozen=True, forbid_unknown_fields=True):
    """For SSP, CCNET and ID-003. Parity and stop bits are the protocol's."""

    port: Annotated[str, Meta(pattern=r"^/[^\x00-\x1f]+$")] = "/dev/ttyUSB0"
    baud: Literal[9600, 19200] = 9600
    host_timeout_s: Annotated[float, Meta(ge=1, le=60)] | None = None
    reply_delay_ms: Annotated[float, Meta(ge=0, le=40)] = 0.0
    serial_number: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 1
    ssp_address: Annotated[int, Meta(ge=0, le=125)] = 0
    ssp_key: Annotated[str, Meta(pattern=r"^[0-9A-Fa-f]{16}$")] = "0123456701234567"
    id003_country: Annotated[int, Meta(ge=0, le=255)] | None = None


class Pulse(Struct, frozen=True, forbid_unknown_fields=True):
    """`worth` has no default: any but the counting machine's own gives a wrong amount."""

    worth: Decimal | None = None
    on_ms: Milliseconds = 50
    off_ms: Milliseconds = 100

    def __post_init__(self) -> None:
        worth = self.worth
        if worth is not None and not (worth.is_finite() and Decimal("0.001") <= worth <= 10**9):
            raise ValueError(f"worth is {worth}, but must be an amount from 0.001 to 1000000000")
