"""The web process. Its arguments are the listening socket and the link, as file descriptors."""

import asyncio
import gc
import os
import socket
import sys
from multiprocessing.connection import Connection

import uvicorn

from notegate.errors import NotegateError
from notegate.hosts.web.app import make_app
from notegate.hosts.web.connections import HEADER_LIMIT, KEEP_ALIVE_S, LimitedConnection
from notegate.hosts.web.device import Device

NICENESS = 5


async def serve(listener: socket.socket, link: Connection) -> None:
    device = Device(link)

    def receive() -> None:
        try:
            device.receive()
        except (EOFError, OSError):
            os._exit(0)  # Nothing here needs saving, and the next start needs the port.

    asyncio.get_running_loop().add_reader(link, receive)
    config = uvicorn.Config(
        make_app(device),
        http=LimitedConnection,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        # Warnings are of clients' mistakes, with which a client could fill the log.
        log_level="error",
        access_log=False,
        backlog=64,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=0,
        h11_max_incomplete_event_size=HEADER_LIMIT,
    )
    gc.freeze()  # A full collection would otherwise walk the framework in mid-request.
    await uvicorn.Server(config).serve([listener])


def main(listener: str, link: str) -> None:
    os.nice(NICENESS)
    try:
        asyncio.run(serve(socket.socket(fileno=int(listener)), Connection(int(link))))
    except EOFError:
        pass  # The acceptor stopped while this process loaded.
    except NotegateError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
