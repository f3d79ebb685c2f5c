"""`notegate simulate --serve`, as a user starts it."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.firmware.hosts.web.client import client

EXAMPLES = Path(__file__).parents[4] / "docs" / "examples"
BIN = Path(sys.executable).parent


@contextmanager
def simulated(state, *options, port=0):
    command = [BIN / "notegate", "simulate", "--serve", "--port", port, "--state", state, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"(http://\S+)/#token=(\S+)", line) for line in process.stdout)
            link = next(filter(None, found), None)
            assert link, "the simulator stopped before it printed a link"
            token = (state / "token").read_text()
            with client(link[1], token) as kiosk, client(link[1], link[2]) as operator:
                yield SimpleNamespace(
                    process=process,
                    link=link[0],
                    url=link[1],
                    state=state,
                    token=token,
                    kiosk=kiosk,
                    operator=operator,
                )
        finally:
            process.kill()
