"""The `[web]` section: where the HTTP API and the operator's page listen, and who may call."""

import ipaddress
import re
from typing import Annotated

from msgspec import Meta, Struct

_NAME = r"[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?"
_ORIGIN = re.compile(rf"(?P<scheme>https?)://({_NAME}|\[[0-9a-f:]+\])(?P<port>:\d{{1,5}})?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def browser_origin(text: str) -> str:
    """An origin as a browser spells it in its `Origin` header. Raises `ValueError`."""
    found = _ORIGIN.fullmatch(text.strip().lower().removesuffix("/"))
    if found is None:
        raise ValueError(
            f"{text[:80]!r} is not an origin: write a scheme, a host and perhaps a port, "
            'such as "http://localhost:3000"'
        )
    return found[0].removesuffix(_DEFAULT_PORTS[found["scheme"]])


class Web(Struct, frozen=True, forbid_unknown_fields=True):
    """By default only programs on the device itself can connect."""

    listen: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8420
    """0 takes any free port."""
    origins: tuple[str, ...] = ()
    """The web pages that may call the API, beside the operator's."""
    names: tuple[str, ...] = ()
    """The host names by which the device is called, beside localhost and its addresses."""

    def __post_init__(self) -> None:
        try:
            ipaddress.ip_address(self.listen)
        except ValueError:
            raise ValueError(
                f'listen is {self.listen[:80]!r}, but must be an IP address: "127.0.0.1" for '
                'this device alone, or "0.0.0.0" for every network'
            ) from None
        for origin in self.origins:
            browser_origin(origin)
        for name in self.names:
            if not re.fullmatch(_NAME, name.lower()):
                raise ValueError(
                    f'names has {name[:80]!r}, but takes bare host names, such as "notegate.local"'
                )
