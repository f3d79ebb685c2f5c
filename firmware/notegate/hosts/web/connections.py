"""Limits on connections, which uvicorn leaves to a proxy in front of it."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

CONNECTION_LIMIT = 128
HEADER_LIMIT = 16 << 10
PATIENCE_S = 20.0
"""The time that a client has to send a whole request, or to read on."""
KEEP_ALIVE_S = 10


class LimitedConnection(H11Protocol):
    """Drops a client that keeps the server waiting.

    At the limit, the one that has done so longest makes room, so that idle connections cannot
    lock the kiosk out.
    """

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_for_client()
        if len(self.connections) > CONNECTION_LIMIT:
            ours = (one for one in self.connections if isinstance(one, LimitedConnection))
            min((one for one in ours if one._is_waiting()), key=lambda one: one._since)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._wait_for_client()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._wait_for_client()
        super().pause_writing()

    def _wait_for_client(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        self._since = self.loop.time()
        self._deadline = self.loop.call_later(PATIENCE_S, self._lose_patience)

    def _is_waiting(self) -> bool:
        cycle = self.cycle
        return not cycle or cycle.response_complete or cycle.more_body or self.flow.write_paused

    def _lose_patience(self) -> None:
        if self._is_waiting():
            self._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
