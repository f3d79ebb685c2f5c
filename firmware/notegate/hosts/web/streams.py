"""Server-sent events. Each stream reads the journal at its own pace, so nothing queues for it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event
from starlette.types import Receive, Scope, Send

from notegate.acceptor.database import JournalError
from notegate.hosts.web.device import Device
from notegate.hosts.web.problems import Problem, Refused
from notegate.hosts.web.schemas import Event, Status

STREAM_LIMIT = 64
HEARTBEAT_S = 2.0
BATCH = 100


class Stream(StreamingResponse):
    """The events after a sequence number, or from now, with the status between them."""

    media_type = "text/event-stream"

    def __init__(self, device: Device, after: int | None) -> None:
        super().__init__(_follow(device, after), headers={"X-Accel-Buffering": "no"})
        self._device = device

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._device.streams >= STREAM_LIMIT:
            raise Refused(Problem.TOO_MANY_STREAMS)
        self._device.streams += 1
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._device.streams -= 1


async def _follow(device: Device, after: int | None) -> AsyncIterator[bytes]:
    if after is None:
        after = device.seq
        # An id without data tells an SSE client where to resume, and is no event.
        yield format_sse_event(id=str(after))
    told, repeat_at = None, 0.0
    while True:
        # Taken before the events are read, so that no status comes ahead of its events.
        news, status = device.news, device.status
        try:
            while after < device.seq and (events := device.journal.events(after, BATCH)):
                after = events[-1].seq
                yield b"".join(_message(Event.of(one, device.identity)) for one in events)
                await asyncio.sleep(0)
        except JournalError as error:
            # Statuses without their events would have a kiosk stack notes and book none.
            device.report_damage(error)
            return
        if news.is_set():
            continue  # A slow reader gets the status of now, never a stale escrow.
        if status != told or time.monotonic() >= repeat_at:
            told, repeat_at = status, time.monotonic() + HEARTBEAT_S
            yield _message(Status.of(status, device.identity, after))
        with suppress(TimeoutError):
            await asyncio.wait_for(news.wait(), repeat_at - time.monotonic())


def _message(news: Event | Status) -> bytes:
    seq = str(news.seq) if isinstance(news, Event) else None
    return format_sse_event(event=news.kind, data_str=news.model_dump_json(), id=seq)
