"""What goes wrong between kiosks and acceptors, over HTTP, on the real loop in virtual time."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import pytest

from notegate.acceptor.terms import State
from notegate.config.web import Web
from notegate.hosts.web import serve_web
from notegate.simulator.mishap import Mishap
from notegate.simulator.paper import Place
from tests.firmware.hosts.web.client import client, eventually, follow, ok, refusal
from tests.kiosk import Kiosk


class Host:
    """A kiosk program. The machine's time passes only when the test lets it."""

    def __init__(self, machine, pool):
        self.machine, self._pool, self._stack = machine, pool, ExitStack()
        self.value = machine.port.denominations[1]

    def connect(self):
        site = self._stack.enter_context(serve_web(self.machine.port, Web(port=0), controls=True))
        self.api = self._stack.enter_context(client(site.url, site.tokens.kiosk))
        self.operator = self._stack.enter_context(client(site.url, site.tokens.operator))
        self.machine.run(1)

    def close(self):
        self._stack.close()

    def restart_device(self):
        self.close()
        self.machine.restart()
        self.connect()

    def post(self, path, api=None, **body):
        answer = self._pool.submit((api or self.api).post, f"/api/{path}", json=body or None)
        while wait([answer], 0.002).not_done:
            if self.machine.port._queue:
                self.machine.turn()
        return answer.result()

    def status(self):
        """What the API says, once the last news has reached it."""
        truth = self.machine.port.status
        now = {"state": truth.state, "why": truth.hindrance, "note_id": truth.note_id}
        now["seq"] = self.machine.journal.last_seq()

        def caught_up():
            status = ok(self.api.get("/api/status"))
            return now.items() <= status.items() and status

        return eventually(caught_up)

    def run_to(self, state):
        self.machine.run_until(lambda: self.machine.port.status.state is state)

    def escrow(self, lease_s=300):
        ok(self.post("enable", lease_s=lease_s))
        self.machine.run_until(lambda: self.machine.port.status.accepting)
        self.paper = self.machine.insert(self.value)
        self.run_to(State.ESCROW)
        return self.status()["note_id"]

    def events(self, after=0):
        with follow(self.api, after=after) as stream:
            stream.until(kind="status", seq=self.machine.journal.last_seq())
        return stream.events()

    def story(self, note):
        return [(one["kind"], one["reason"]) for one in self.events() if one["note_id"] == note]

    def credited(self):
        return ok(self.api.get("/api/totals"))["credited"]["amounts"]


@pytest.fixture
def host(tmp_path):
    with Kiosk(tmp_path) as machine, ThreadPoolExecutor(1) as pool:
        host = Host(machine, pool)
        host.connect()
        yield host
        host.close()


ESCROW, CREDITED = ("escrow", None), ("credited", None)


def test_a_late_stack_is_refused_and_the_return_is_told_once(host):
    note = host.escrow()
    host.run_to(State.RETURNING)
    assert refusal(host.post(f"notes/{note}/stack")) == (409, "too_late")
    host.machine.run(10)
    second = host.escrow()
    assert refusal(host.post(f"notes/{note}/stack")) == (409, "too_late")
    assert host.story(note) == [ESCROW, ("returned", "escrow_timeout")]
    assert host.machine.papers[0].place is Place.CUSTOMER
    assert host.status()["note_id"] == second
    assert host.credited() == {}


def test_a_held_note_waits_and_every_decision_is_safe_to_repeat(host):
    note = host.escrow(lease_s=8)
    for _ in range(6):
        host.machine.run(5)
        assert ok(host.post(f"notes/{note}/hold"))["state"] == "escrow"
    for _ in range(3):
        ok(host.post(f"notes/{note}/stack"))
        assert refusal(host.post(f"notes/{note}/return")) == (409, "too_late")
        host.machine.run(1)
    assert host.story(note) == [ESCROW, CREDITED]

    note = host.escrow()
    for _ in range(3):
        ok(host.post(f"notes/{note}/return"))
        host.machine.run(2)
    assert host.story(note) == [ESCROW, ("returned", "host_returned")]
    assert host.credited() == {"XTS": "5"}


def test_a_weak_motor_gives_one_escrow_and_one_credit(host):
    host.machine.mishaps.cause(Mishap.WEAK_MOTOR)
    note = host.escrow()
    ok(host.post(f"notes/{note}/stack"))
    assert host.credited() == {}
    host.machine.run(15)
    assert host.story(note) == [ESCROW, CREDITED]
    assert host.paper.place is Place.CASHBOX


def test_a_note_that_is_pulled_keeps_its_value_and_earns_nothing(host):
    host.machine.mishaps.cause(Mishap.PULL_BEFORE_CREDIT)
    note = host.escrow()
    ok(host.post(f"notes/{note}/stack"))
    host.machine.run(30)
    escrow, end = (one for one in host.events() if one["note_id"] == note)
    assert escrow["value"] == end["value"] == "5"
    assert end["kind"] != "credited"
    assert end["reason"] == "pulled_back"
    assert host.credited() == {}


def test_the_last_of_quick_commands_wins_and_the_status_says_why(host):
    for command in ("disable", "enable") * 2:
        status = ok(host.post(command))
    assert (status["accepting"], status["why"]) == (True, None)
    status = ok(host.post("disable"))
    assert (status["accepting"], status["why"]) == (False, "host_disabled")

    note, five = host.escrow(), {"currency": "XTS", "value": "5"}
    enabled = ok(host.post("disable", values=[five]))["enabled"]
    assert [one["value"] for one in enabled] == ["1", "10", "20", "50", "100"]
    host.machine.run(5)
    assert host.story(note) == [ESCROW, ("returned", "value_disabled")]


def test_a_jam_shows_on_every_poll_until_it_is_cleared(host):
    ok(host.post("enable", lease_s=300))
    host.machine.mishaps.cause(Mishap.JAM_STAGE)
    host.machine.insert(host.value)
    host.run_to(State.FAULTED)
    for _ in range(5):
        assert [one["fault"] for one in host.status()["faults"]] == ["jam"]
        assert ok(host.post("enable", lease_s=300))["accepting"] is False
        host.machine.run(7)
    host.machine.mishaps.mend()
    host.run_to(State.IDLE)
    assert host.status()["faults"] == []
    assert host.credited() == {}


def test_readers_consume_nothing_and_a_rebooted_host_finds_its_credit(host):
    note = host.escrow()
    saved = host.status()["seq"]
    ok(host.post(f"notes/{note}/stack"))
    with follow(host.api, after=0) as one, follow(host.operator, after=0) as other:
        host.machine.run(5)
        assert one.until(kind="credited") == other.until(kind="credited")
    host.restart_device()
    assert [one["kind"] for one in host.events(saved)] == ["credited", "started"]
    assert host.events()[: len(one.events())] == one.events()
    assert ok(host.api.get(f"/api/notes/{note}"))["outcome"] == "credited"
    assert host.status()["why"] == "not_enabled"


def test_the_device_starts_disabled_and_a_silent_host_disables_it(host):
    assert (host.status()["state"], host.status()["why"]) == ("disabled", "not_enabled")
    note = host.escrow(lease_s=3)
    with follow(host.api) as stream:  # Watching is not renewing.
        host.status()
        host.machine.run(6)
        stream.until(state="disabled", why="host_silent")
    assert host.story(note) == [ESCROW, ("returned", "host_silent")]
    assert host.paper.place is Place.CUSTOMER
    assert refusal(host.post("renew")) == (409, "no_lease")


def test_a_failed_camera_is_named_and_the_note_goes_back(host):
    ok(host.post("enable", lease_s=300))
    host.machine.mishaps.cause(Mishap.CAMERA_UNPLUGGED)
    host.machine.insert(host.value)
    host.machine.run(10)
    assert [one["fault"] for one in host.status()["faults"]] == ["camera"]
    assert host.story(1) == [("returned", "device_fault")]


def test_resolving_an_uncertain_note_sends_no_credit(host):
    note = host.escrow()
    host.machine.mishaps.cause(Mishap.EXIT_BLIND)
    ok(host.post(f"notes/{note}/stack"))
    host.machine.run(30)
    ok(host.post(f"notes/{note}/resolve", host.operator, resolution="in_cashbox"))
    assert [kind for kind, _ in host.story(note)] == ["escrow", "uncertain", "resolved"]
    assert host.credited() == {}
    assert ok(host.api.get("/api/totals"))["cashbox"]["amounts"] == {"XTS": "5"}
