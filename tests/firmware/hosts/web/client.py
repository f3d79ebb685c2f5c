"""A small client for the tests, which shares no code with the device."""

import json
import time
from contextlib import contextmanager

import httpx

PATIENCE_S = 60
"""Only so that a broken test ends."""


def client(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_S, verify=False)


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response):
    return response.status_code, response.json()["error"]


def eventually(probe):
    """The first true result of `probe`."""
    give_up = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return found


class Stream:
    """Parses server-sent events as the HTML standard has it."""

    def __init__(self, response):
        assert response.status_code == 200, response.read()
        assert response.headers["content-type"].startswith("text/event-stream")
        self.last_id = None
        self.seen = []
        self._lines = response.iter_lines()

    def next(self):
        fields = {}
        for line in self._lines:
            if line:
                name, _, value = line.partition(": ")
                fields[name] = value
                continue
            self.last_id = fields.get("id", self.last_id)
            if "data" in fields:
                self.seen.append(json.loads(fields["data"]))
                assert fields["event"] == self.seen[-1]["kind"]
                return self.seen[-1]
            fields = {}
        raise EOFError("the stream ended")

    def until(self, **wanted):
        give_up = time.monotonic() + PATIENCE_S
        while not wanted.items() <= (news := self.next()).items():
            assert time.monotonic() < give_up, f"no {wanted} in {self.seen}"
        return news

    def events(self):
        return [news for news in self.seen if news["kind"] != "status"]


@contextmanager
def follow(api, headers=None, **query):
    with api.stream("GET", "/api/events", params=query, headers=headers) as response:
        yield Stream(response)
