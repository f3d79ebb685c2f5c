"""The routes that change something: the kiosk's commands and the operator's."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path

from notegate.acceptor.commands import (
    Collect,
    Command,
    Disable,
    Enable,
    Hold,
    Renew,
    Resolve,
    Return,
    Stack,
)
from notegate.acceptor.reader import LARGEST_ID
from notegate.hosts.web.device import Device
from notegate.hosts.web.guard import KIOSK_ONLY, OPERATOR_ONLY
from notegate.hosts.web.schemas import Collecting, Disabling, Enabling, Resolving, Status, Value
from notegate.money import Denomination

NoteId = Annotated[int, Path(ge=0, le=LARGEST_ID)]


def control_routes(device: Device) -> APIRouter:
    """Each answers with the status that follows from it, and is safe to repeat."""

    async def carry_out(command: Command) -> Status:
        await device.command(command)
        return device.report()

    def known(values: list[Value]) -> frozenset[Denomination]:
        return device.known(value.denomination for value in values)

    kiosk = APIRouter(tags=["kiosk"], dependencies=[KIOSK_ONLY, Depends(device.require_control)])
    operator = APIRouter(tags=["operator"], dependencies=[OPERATOR_ONLY])

    @kiosk.post("/enable")
    async def enable(asked: Enabling | None = None) -> Status:
        """Take notes until the kiosk has sent no command for `lease_s` seconds."""
        asked = asked or Enabling()
        values = None if asked.values is None else known(asked.values)
        return await carry_out(Enable(values, asked.lease_s))

    @kiosk.post("/renew")
    async def renew() -> Status:
        """Keep the lease. Once it has run out, this is refused with `no_lease`."""
        return await carry_out(Renew())

    @kiosk.post("/disable")
    async def disable(asked: Disabling | None = None) -> Status:
        """Stop taking notes, or some values. Such a note in escrow goes back."""
        if asked is None or asked.values is None:
            return await carry_out(Disable())
        await device.disable(known(asked.values))
        return device.report()

    @kiosk.post("/notes/{note_id}/stack")
    async def stack(note_id: NoteId) -> Status:
        """Keep the note in escrow. The answer is no credit: wait for the `credited` event."""
        return await carry_out(Stack(note_id))

    @kiosk.post("/notes/{note_id}/return")
    async def give_back(note_id: NoteId) -> Status:
        """Return the note in escrow."""
        return await carry_out(Return(note_id))

    @kiosk.post("/notes/{note_id}/hold")
    async def hold(note_id: NoteId) -> Status:
        """Restart the escrow timer."""
        return await carry_out(Hold(note_id))

    @operator.post("/notes/{note_id}/resolve")
    async def resolve(note_id: NoteId, asked: Resolving) -> Status:
        """Settle a flagged note. This corrects the totals and never makes a credit."""
        (note,) = known([asked.note]) if asked.note else (None,)
        return await carry_out(Resolve(note_id, asked.resolution, note))

    @operator.post("/collect")
    async def collect(asked: Collecting) -> Status:
        """Record that the cashbox was emptied. An empty or closed period records nothing."""
        return await carry_out(Collect(asked.period))

    kiosk_and_operator = APIRouter()
    kiosk_and_operator.include_router(kiosk)
    kiosk_and_operator.include_router(operator)
    return kiosk_and_operator
