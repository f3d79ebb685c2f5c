"""How soon a poll is answered, while notes are read and 20 clients use the API."""

import http.client
import itertools
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import serial

from notegate.simulator.xts import XTS_SIZES
from tests.benchmarks.table import print_table
from tests.firmware.hosts.serial.hosts import HOSTS
from tests.system.serial.soak import NOTEGATE

SECONDS = 40
POLL_GAP_S = 0.01
CLIENTS, CLIENT_GAP_S = 20, 0.1
PATHS = ("/api/status", "/api/totals", "/api/notes", "/metrics")
TARGET_MS = 10


def use_api(port, token, requests):
    """Each client keeps an event stream open and asks for one thing after another."""

    def connect(path):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        return connection, get(connection, path)

    def get(connection, path):
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        assert response.status == 200, (path, response.status)
        return response

    def follow():
        for _ in connect("/api/events")[1]:
            pass

    def ask():
        connection, response = connect(PATHS[0])
        for path in itertools.cycle(PATHS):
            response.read()
            with requests.get_lock():
                requests.value += 1
            time.sleep(CLIENT_GAP_S)
            response = get(connection, path)

    pool = ThreadPoolExecutor(2 * CLIENTS)
    first_to_end = next(as_completed([pool.submit(job) for job in (follow, ask) * CLIENTS]))
    print("a client stopped:", repr(first_to_end.exception()), flush=True)
    os._exit(1)  # The other threads never end.


def on_the_line(kind, line, times):
    """One of the tests' scripted hosts, on a pseudo-terminal and in real time."""

    class Remote(kind):
        def plug_in(self):
            pass

        def write(self, data):
            command = self.payload(data).hex()
            began = time.perf_counter()
            line.write(data)
            if command in ("00", "50"):  # An ACK gets no reply.
                return []
            reply = line.read(1)
            assert reply, "no reply"
            if command == self.POLL:
                times.append(1000 * (time.perf_counter() - began))
            return [reply + line.read(line.in_waiting)]

    port = SimpleNamespace(denominations=XTS_SIZES)
    return Remote(SimpleNamespace(port=port, run=lambda _: time.sleep(POLL_GAP_S)))


def echo_ms(echo):
    """A byte through `cat`: what the operating system alone adds, under the same load."""
    time.sleep(POLL_GAP_S / 2)
    began = time.perf_counter()
    echo.stdin.write(b"x")
    echo.stdout.read(1)
    return 1000 * (time.perf_counter() - began)


def measure(kind):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        options = ["--protocol", kind.name, "--pty", folder / "pty", "--state", folder]
        command = [NOTEGATE, "simulate", *options, "--serve", "--port", "0"]
        device = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(device.terminate)
        port = next(m for text in device.stdout if (m := re.search(r"http://.*:(\d+)", text)))[1]
        requests, token = multiprocessing.Value("i"), (folder / "token").read_text().strip()
        clients = multiprocessing.Process(target=use_api, args=(int(port), token, requests))
        clients.start()
        stack.callback(clients.kill)
        while requests.value < CLIENTS and clients.is_alive():
            time.sleep(0.1)
        times, line = [], stack.enter_context(serial.Serial(str(folder / "pty"), timeout=5))
        host = on_the_line(kind, line, times)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        echo, echoes = stack.enter_context(subprocess.Popen("cat", **pipes)), []
        host.start()
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            if host.means(host.poll(), "escrow"):
                host.stack()
            echoes.append(echo_ms(echo))
        assert host.credits and clients.is_alive()
        median, slow, slowest = np.percentile(times, [50, 99, 100])
        figures = (f"{ms:.2f}" for ms in (median, slow, slowest, np.percentile(echoes, 99)))
        verdict = "met" if slow <= TARGET_MS else "SHORT"
        return [kind.name, len(times), len(host.credits), requests.value, *figures, verdict]


if __name__ == "__main__":
    header = ["protocol", "polls", "credits", "API requests", "median ms", "p99 ms", "most ms"]
    print_table(
        [*header, "echo p99 ms", f"p99 within {TARGET_MS} ms"], [measure(kind) for kind in HOSTS]
    )
