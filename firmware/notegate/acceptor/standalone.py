"""The host of a machine with no kiosk: it takes every value, and stacks every good note."""

import math

from notegate.acceptor.commands import Enable, Stack
from notegate.acceptor.port import Port
from notegate.acceptor.records import Event, Status
from notegate.acceptor.terms import EventKind
from notegate.rig import Clock

_LEASE_S, _RENEW_S = 60.0, 20.0


class Standalone:
    """Call `turn` between the loop's turns."""

    def __init__(self, port: Port, clock: Clock) -> None:
        self._clock = clock
        self._control = port.take_control("standalone")
        self._renew_at = -math.inf
        port.subscribe(self._hear)

    def turn(self) -> None:
        if (now := self._clock.now()) >= self._renew_at:
            self._renew_at = now + _RENEW_S
            self._control(Enable(lease_s=_LEASE_S))

    def _hear(self, news: Status | Event) -> None:
        if isinstance(news, Event) and news.kind is EventKind.ESCROW and news.note_id is not None:
            self._control(Stack(news.note_id))
