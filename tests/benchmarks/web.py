"""The API with a million notes stored, the service's footprint, and the loop under a flood.

Run it as ``python -m tests.benchmarks.web``, on Linux.
"""

import os
import socket
import sqlite3
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path

from notegate.acceptor.commands import Collect
from notegate.acceptor.database import FILE_NAME
from notegate.acceptor.journal import driving
from notegate.config.web import Web
from notegate.hosts.web import serve_web
from notegate.hosts.web.app import PAGE
from tests.benchmarks.table import Row, print_table, show
from tests.firmware.hosts.web.client import client, eventually, follow, ok
from tests.firmware.hosts.web.simulated import simulated
from tests.kiosk import Kiosk

NOTES = 1_000_000
REPEATS = 50
IDLE_S = 15
FLOODERS = 20

# One note in ten is returned, one in a thousand is uncertain, and every 500 are collected.
FILL = f"""
WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < {NOTES})
INSERT INTO notes (id, at, phase, outcome, currency, value, reason, length_mm, width_mm,
    verdict_ms, period)
SELECT id, 1.7e9 + 60 * id, 'stacking',
    CASE WHEN id % 1000 = 1 THEN 'uncertain' WHEN id % 10 = 0 THEN 'returned' ELSE 'credited' END,
    'XTS', CASE id % 3 WHEN 0 THEN '5' WHEN 1 THEN '20' ELSE '100' END,
    CASE WHEN id % 1000 = 1 THEN 'power_cut' WHEN id % 10 = 0 THEN 'host_returned' END,
    141, 71, 60 + id % 23, 1 + id / 500 FROM n;
INSERT INTO events SELECT 2 * id - 1, at, 'escrow', id, currency, value, NULL, '' FROM notes;
INSERT INTO events SELECT 2 * id, at, outcome, id, currency, value, reason, '' FROM notes;
INSERT INTO events SELECT NULL, at, 'fault', NULL, NULL, NULL, 'jam', '' FROM notes
    WHERE outcome = 'uncertain';
INSERT INTO totals SELECT period, currency, value, count(*), count(*) FROM notes
    WHERE outcome = 'credited' GROUP BY 1, 2, 3;
INSERT INTO totals SELECT 0, currency, value, sum(credited), sum(taken) FROM totals GROUP BY 2, 3;
INSERT INTO tallies SELECT outcome, coalesce(reason, ''), count(*) FROM notes GROUP BY 1, 2;
INSERT INTO collections SELECT period, max(at) FROM notes GROUP BY 1;
UPDATE journal SET period = (SELECT max(period) + 1 FROM collections);
"""
PAGE_DATA = [
    "/api/totals",
    "/api/notes?limit=200",
    "/api/notes?limit=12",
    "/api/flagged?limit=10",
    "/api/faults?limit=5",
    "/api/collections?limit=10",
]
READS = [
    "/api/status",
    "/api/device",
    "/api/totals",
    "/api/notes",
    "/api/notes?limit=500",
    "/api/notes?before=1000",
    "/api/notes?outcome=uncertain",
    "/api/notes/500000",
    f"/api/notes/{NOTES + 1}/picture",
    "/api/flagged",
    "/api/faults",
    "/api/collections",
    "/api/collections?limit=100",
    "/metrics",
    "/openapi.json",
]


def fill(state):
    with driving(state, simulated=True), closing(sqlite3.connect(state / FILE_NAME)) as db:
        db.executescript(FILL)


def timed(action, repeats=REPEATS):
    """Milliseconds, sorted."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return sorted(times)


def caller(url, token):
    """One connection, with as little of the client's own time as can be."""
    line = HTTPConnection(url.removeprefix("http://"))

    def call(*paths, method="GET", sent=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        for path in paths:
            line.request(method, path, sent, headers)
            response = line.getresponse()
            body = response.read()
            assert response.status == 200, (path, body)

    return call


def take_note(device):
    with follow(device.kiosk) as stream:
        ok(device.kiosk.post("/api/enable", json={"lease_s": 300}))
        ok(device.kiosk.post("/api/simulator/insert", json={"note": "XTS 20"}))
        ok(device.kiosk.post(f"/api/notes/{stream.until(kind='escrow')['note_id']}/stack"))
        stream.until(kind="credited")


def time_requests(device):
    call = caller(device.url, device.token)
    operate = caller(device.url, (device.state / "operator-token").read_text())
    files = ["/", *(f"/page/{file.name}" for file in PAGE.iterdir() if file.suffix != ".html")]

    def resume():
        with follow(device.kiosk, after=NOTES) as stream:
            stream.next()

    actions = {f"`GET {path}`": lambda path=path: call(path) for path in READS} | {
        "`GET /api/events`, from mid-journal to its first event": resume,
        "`POST /api/enable`": lambda: call("/api/enable", method="POST"),
        "`POST /api/collect`": lambda: operate("/api/collect", method="POST", sent=b'{"period":1}'),
        f"The page's {len(files)} files, one after another": lambda: call(*files),
        f"The page's {len(PAGE_DATA)} queries, one after another": lambda: call(*PAGE_DATA),
    }
    times, work = {}, {}
    for name, action in actions.items():
        before = cpu_seconds(device)[1]
        times[name] = timed(action)
        work[name] = 1000 * (cpu_seconds(device)[1] - before) / REPEATS
    medians = {name: statistics.median(each) for name, each in times.items()}
    print_table(
        [f"With {NOTES:,} notes", "Median, ms", f"Slowest of {REPEATS}, ms", "Server's CPU, ms"],
        [
            [name, f"{medians[name]:.1f}", f"{each[-1]:.1f}", f"{work[name]:.1f}"]
            for name, each in times.items()
        ],
    )
    *endpoints, page_files, page_data = medians.values()
    return [
        Row(f"The slowest endpoint with {NOTES:,} notes, median", max(endpoints), 50),
        Row("The operator's page and its data, likewise", page_files + page_data, 50),
    ]


def processes(device):
    acceptor = Path(f"/proc/{device.process.pid}")
    (web,) = (pid for file in acceptor.glob("task/*/children") for pid in file.read_text().split())
    return acceptor, Path(f"/proc/{web}")


def megabytes(process, field):
    lines = (process / "smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def cpu_seconds(device):
    stats = ((one / "stat").read_text().rpartition(")")[2].split() for one in processes(device))
    return [(int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK") for stat in stats]


def idle_percent(device):
    before = cpu_seconds(device)
    time.sleep(IDLE_S)
    after = cpu_seconds(device)
    return [100 * (now - then) / IDLE_S for now, then in zip(after, before, strict=True)]


def measure_footprint(device, starting):
    rows = {"CPU time to the first answer, s": starting}
    ok(device.kiosk.post("/api/enable", json={"lease_s": 300}))
    with follow(device.kiosk) as stream:
        stream.next()
        rows["Idle CPU, enabled, one stream open, % of a core"] = idle_percent(device)
    rows["Resident memory, MB"] = [megabytes(one, "Rss:") for one in processes(device)]
    rows["Of that, not mapped from files"] = [
        megabytes(one, "Anonymous:") for one in processes(device)
    ]
    print_table(
        ["`simulate --serve`", "Acceptor and simulator", "Web process"],
        [
            [name, *(f"{one:.{2 if one < 10 else 0}f}" for one in both)]
            for name, both in rows.items()
        ],
    )


def time_start(state):
    start = time.perf_counter()
    with simulated(state) as device:
        ok(device.kiosk.post("/api/enable"))
        eventually(lambda: ok(device.kiosk.get("/api/status"))["accepting"])
        return time.perf_counter() - start


def flood(url, token):
    os.nice(5)  # The shipped unit runs the loop this far above the programs beside it.

    def ask(number):
        call = caller(url, token)
        while True:
            call("/api/renew", method="POST") if number % 4 == 0 else call(
                "/api/status", "/metrics"
            )

    with ThreadPoolExecutor(FLOODERS) as pool:
        list(pool.map(ask, range(FLOODERS)))


@contextmanager
def flooded(site, api):
    """Clients that ask without pause, and as many that open a stream and never read."""
    flooder = get_context("spawn").Process(target=flood, args=(site.url, site.tokens.kiosk))
    head = f"Host: localhost\r\nAuthorization: Bearer {site.tokens.kiosk}\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(FLOODERS):
            line = stack.enter_context(socket.create_connection(("127.0.0.1", api.base_url.port)))
            line.sendall(f"GET /api/events HTTP/1.1\r\n{head}".encode())
        flooder.start()
        stack.callback(flooder.kill)
        time.sleep(3)
        yield
        assert flooder.is_alive()


def time_loop(state):
    with (
        Kiosk(state, real_time=True) as machine,
        serve_web(machine.port, Web(port=0), controls=True) as site,
        client(site.url, site.tokens.kiosk) as api,
        machine.running(),
    ):

        def measure(name):
            times = []
            for _ in range(1000):
                time.sleep(0.005)
                times += timed(lambda: machine.port.operate(Collect()).result(), 1)
            return [name, f"{statistics.median(times):.2f}", f"{sorted(times)[989]:.2f}"]

        ok(api.post("/api/enable", json={"lease_s": 300}))
        quiet = measure("No clients")
        with flooded(site, api):
            loud = measure(f"{FLOODERS} flooding clients and {FLOODERS} stalled streams")
    print_table(["The loop answers a command, ms", "Median", "99th percentile"], [quiet, loud])


def rows():
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "million")
        fill(state)
        with simulated(state) as device:
            ok(device.kiosk.get("/api/status"))
            starting = cpu_seconds(device)
            take_note(device)
            requests = time_requests(device)
            measure_footprint(device, starting)
        start = statistics.median(time_start(state) for _ in range(5))
        time_loop(Path(folder, "flood"))
    return [*requests, Row("`simulate --serve` to accepting over HTTP, median of 5", start, 2, "s")]


if __name__ == "__main__":
    show(rows())
