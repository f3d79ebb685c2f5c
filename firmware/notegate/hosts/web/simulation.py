"""The routes that play the customer and break the machine. They exist only under `simulate`."""

from operator import methodcaller
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from notegate.hosts.web.device import Device
from notegate.hosts.web.guard import OPERATOR_ONLY
from notegate.hosts.web.playground import Layout, Scene

PHOTOGRAPH_LIMIT = 30 << 20


class Token(BaseModel):
    token: str


def simulation_routes(device: Device, layout: Layout) -> APIRouter:
    routes = APIRouter(prefix="/simulator", tags=["simulator"])
    uploads = APIRouter(max_body_size=PHOTOGRAPH_LIMIT)

    async def act(action: str, *arguments: object) -> Scene:
        await device.play(methodcaller(action, *arguments))
        return await scene()

    @routes.get("/layout")
    async def choices() -> Layout:
        """The path, and the notes and faults to choose from."""
        return layout

    @routes.get("/scene")
    async def scene() -> Scene:
        """Where the notes are now."""
        now: Scene = await device.play(methodcaller("scene"))
        return now

    @routes.post("/insert")
    async def insert(note: Annotated[str, Body(embed=True, examples=["XTS 20"])]) -> Scene:
        """Insert a test note or a fake, as soon as the device takes notes."""
        return await act("insert", note)

    @uploads.post("/photograph")
    async def photograph(
        picture: Annotated[bytes, Body(media_type="application/octet-stream")],
    ) -> Scene:
        """Insert a picture of a note. The body is the file."""
        return await act("insert", picture)

    @routes.post("/fault")
    async def fault(fault: Annotated[str, Body(embed=True, examples=["jam_gate"])]) -> Scene:
        """Cause a fault."""
        return await act("cause", fault)

    @routes.post("/mend")
    async def mend() -> Scene:
        """Mend every part. If nothing was broken, take out whatever is in the path."""
        return await act("mend")

    @routes.get("/kiosk-token", dependencies=[OPERATOR_ONLY])
    async def kiosk_token() -> Token:
        """Lets the page stand in for a kiosk."""
        return Token(token=device.setup.tokens.kiosk)

    routes.include_router(uploads)
    return routes
