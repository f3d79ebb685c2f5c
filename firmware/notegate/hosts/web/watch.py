"""The routes that only read. Either token may use them, whichever host controls the device."""

from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response

from notegate.acceptor.commands import Reply
from notegate.acceptor.reader import LARGEST_ID
from notegate.acceptor.terms import Outcome
from notegate.hosts.web.control import NoteId
from notegate.hosts.web.device import Device
from notegate.hosts.web.problems import JSON_REFUSALS, Problem, Refused
from notegate.hosts.web.schemas import (
    About,
    Collection,
    Event,
    Note,
    Page,
    PastFault,
    Status,
    Totals,
    values_of,
)
from notegate.hosts.web.streams import Stream
from notegate.recognition.verdict import REGION_COLUMNS, REGION_ROWS

VERSION = version("notegate")
BUDGET_MS = 200.0
LONGEST_PAGE = 500

Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE)]
Position = Annotated[int | None, Query(ge=0, le=LARGEST_ID)]


def watch_routes(device: Device) -> APIRouter:
    routes = APIRouter(tags=["watch"])
    journal = device.journal

    @routes.get("/status")
    async def status() -> Status:
        """The state, and why the device is not accepting."""
        return device.report()

    @routes.get("/device")
    async def about(request: Request) -> About:
        """The pack's values, and who controls the device."""
        return About(
            version=VERSION,
            journal=device.identity,
            role=request.state.role,
            controller=device.setup.controller,
            simulated=device.setup.layout is not None,
            values=values_of(frozenset(device.setup.denominations)),
            budget_ms=BUDGET_MS,
            region_rows=REGION_ROWS,
            region_columns=REGION_COLUMNS,
        )

    @routes.get(
        "/events",
        response_class=Stream,
        status_code=200,
        responses={
            200: {
                "model": Event | Status,
                "description": "One of these in each `data`.",
                "content": {Stream.media_type: {"schema": {"type": "object"}}},
            },
            **JSON_REFUSALS,
        },
    )
    async def events(
        after: Position = None,
        identity: Annotated[str | None, Query(alias="journal")] = None,
        last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST_ID)] = None,
    ) -> Response:
        """Server-sent events: every event after a number, then each as it is recorded.

        `Last-Event-ID` overrides `after`. With neither, the stream starts now. A status follows
        each change, and is repeated every two seconds. Following renews no lease.
        """
        start = after if last_event_id is None else last_event_id
        if identity not in (None, device.identity) or (start or 0) > journal.last_seq():
            raise Refused(Problem.OTHER_JOURNAL)
        return Stream(device, start)

    @routes.get("/totals")
    async def totals() -> Totals:
        """What is in the cashbox, and what has been credited and returned."""
        return Totals.of(journal.totals())

    @routes.get("/notes")
    async def notes(
        before: Position = None, limit: Limit = 50, outcome: Outcome | None = None
    ) -> Page:
        """A page of the journal's finished notes."""
        found = journal.notes(before, limit + 1, outcome)
        page = list(map(Note.of, found[:limit]))
        return Page(notes=page, next=page[-1].id if len(found) > limit else None)

    @routes.get("/notes/{note_id}")
    async def note(note_id: NoteId) -> Note:
        """One note, finished or not."""
        found = journal.note(note_id)
        if found is None:
            raise Refused(Reply.UNKNOWN_NOTE)
        return Note.of(found)

    @routes.get(
        "/notes/{note_id}/picture",
        response_class=Response,
        responses={200: {"content": {"image/jpeg": {}}}},
    )
    async def picture(note_id: NoteId) -> Response:
        """The note as it was judged."""
        jpeg = journal.picture(note_id)
        if jpeg is None:
            raise Refused(Problem.NO_PICTURE)
        return Response(jpeg, media_type="image/jpeg")

    @routes.get("/flagged")
    async def flagged(limit: Limit = 50) -> list[Note]:
        """The notes that wait for the operator, newest first."""
        return list(map(Note.of, journal.flagged(limit)))

    @routes.get("/faults")
    async def faults(limit: Limit = 20) -> list[PastFault]:
        """The latest faults, cleared or not, newest first."""
        return list(map(PastFault.of, journal.faults(limit)))

    @routes.get("/collections")
    async def collections(limit: Annotated[int, Query(ge=1, le=100)] = 20) -> list[Collection]:
        """The latest collections, newest first."""
        return list(map(Collection.of, journal.collections(limit)))

    return routes
