"""Each route is the acceptor's command or the journal's record, and nothing else."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from notegate.acceptor.commands import Disable, Enable, Hold, Renew, Reply, Return, Stack
from notegate.acceptor.records import Status
from notegate.acceptor.terms import EventKind, Fault, Hindrance, Outcome, State
from notegate.hosts.web.problems import Problem
from tests.firmware.hosts.web.client import eventually, ok, refusal
from tests.firmware.hosts.web.desk import FIVE, HALF, THOUSAND, VALUES
from tests.firmware.hosts.web.simulated import EXAMPLES


def xts(value):
    return {"currency": "XTS", "value": value}


@pytest.mark.parametrize(
    ("route", "body", "command"),
    [
        ("enable", None, Enable(None, 10)),
        ("enable", {"values": [], "lease_s": 3}, Enable(frozenset(), 3)),
        ("enable", {"values": [xts("0.50"), xts("1000")]}, Enable(frozenset({HALF, THOUSAND}))),
        ("renew", None, Renew()),
        ("disable", None, Disable()),
        ("disable", {}, Disable()),
        ("notes/7/stack", None, Stack(7)),
        ("notes/7/return", None, Return(7)),
        ("notes/7/hold", None, Hold(7)),
    ],
)
def test_a_route_is_one_command(desk, route, body, command):
    assert ok(desk.kiosk.post(f"/api/{route}", json=body))["kind"] == "status"
    assert desk.commands == [command]


def test_disabling_a_value_keeps_the_others_and_the_lease(desk):
    ok(desk.kiosk.post("/api/enable", json={"lease_s": 4}))
    desk.port.publish(Status(State.IDLE, None, enabled=frozenset(VALUES)))
    ok(desk.kiosk.post("/api/disable", json={"values": [xts("5")]}))
    assert desk.commands[1:] == [Renew(), Enable(frozenset({HALF, THOUSAND}), 4)]


def test_disabling_a_value_never_revives_a_lease(desk):
    desk.port.publish(Status(State.IDLE, None, enabled=frozenset(VALUES)))
    desk.reply = Reply.NO_LEASE
    desk.kiosk.post("/api/disable", json={"values": [xts("5")]})
    assert desk.commands == [Renew(), Disable()]


@pytest.mark.parametrize(
    "sent",
    [
        {"json": {"value": [xts("5")]}},
        {"json": {"values": [xts(5.0)]}},
        {"json": {"values": [xts("1e3")]}},
        {"json": {"lease_s": 0}},
        {"json": {"lease_s": 301}},
        {"json": [xts("5")]},
        {"content": '{"lease_s": NaN}', "headers": {"Content-Type": "application/json"}},
        {"content": '{"values": [', "headers": {"Content-Type": "application/json"}},
        {"content": '{"values": []}'},
        {"data": {"values": "5"}},
    ],
)
def test_a_misspelt_request_enables_nothing(desk, sent):
    assert refusal(desk.kiosk.post("/api/enable", **sent)) == (422, "invalid")
    assert desk.commands == []


def test_a_value_outside_the_pack_is_refused(desk):
    for route in ("enable", "disable"):
        response = desk.kiosk.post(f"/api/{route}", json={"values": [xts("5"), xts("7")]})
        assert refusal(response) == (409, "unknown_value")
    assert desk.commands == []


@pytest.mark.parametrize("reply", [reply for reply in Reply if reply is not Reply.OK])
def test_every_refusal_keeps_its_word_and_sentence(desk, reply):
    desk.reply = reply
    response = desk.kiosk.post("/api/notes/1/stack")
    assert response.json() == {"error": reply, "message": reply.explanation}
    passing = reply in (Reply.BUSY, Reply.JOURNAL_FAILED, Reply.STOPPED)
    assert response.status_code in ([503] if passing else [404, 409, 422])


def test_the_status_says_why_and_what_to_do(desk):
    desk.port.publish(Status(State.FAULTED, Hindrance.FAULT, "no travel", faults=(Fault.JAM,)))
    eventually(lambda: ok(desk.kiosk.get("/api/status"))["state"] == "faulted")
    status = ok(desk.kiosk.get("/api/status"))
    assert (status["accepting"], status["why"], status["detail"]) == (False, "fault", "no travel")
    assert status["faults"] == [{"fault": "jam", "remedy": Fault.JAM.explanation}]


def test_the_journal_is_paged_and_summed(own_desk):
    desk, get = own_desk, lambda path, **query: ok(own_desk.kiosk.get(path, params=query))
    for value in (HALF, HALF, HALF, THOUSAND):
        desk.note(value)
    refused = desk.note(None, Outcome.RETURNED, "partial", jpeg=b"picture")
    unread = desk.note(None, Outcome.UNCERTAIN, "power_cut")
    desk.journal.announce(EventKind.FAULT, Fault.CAMERA, "no frame")

    first = get("/api/notes", limit=3)
    second = get("/api/notes", limit=3, before=first["next"])
    assert [note["id"] for note in first["notes"] + second["notes"]] == [6, 5, 4, 3, 2, 1]
    assert second["next"] is None
    (returned,) = get("/api/notes", outcome="returned")["notes"]
    assert returned == get(f"/api/notes/{refused}")
    assert returned["failed_regions"] == [3, 9]
    assert returned["explanation"] == "Only part of it matches an enrolled note."
    assert desk.kiosk.get(f"/api/notes/{refused}/picture").content == b"picture"
    assert refusal(desk.kiosk.get("/api/notes/1/picture")) == (404, "no_picture")
    assert refusal(desk.kiosk.get("/api/notes/7")) == (404, "unknown_note")
    assert [(one["fault"], one["detail"]) for one in get("/api/faults")] == [("camera", "no frame")]
    assert get("/api/totals")["cashbox"] == {
        "amounts": {"XTS": "1001.5"},
        "notes": [xts("0.5") | {"count": 3}, xts("1000") | {"count": 1}],
    }

    assert [note["id"] for note in get("/api/flagged")] == [unread]
    resolve, found = f"/api/notes/{unread}/resolve", {"resolution": "in_cashbox"}
    assert refusal(desk.operator.post(resolve, json=found)) == (409, "value_needed")
    for _ in range(2):
        ok(desk.operator.post(resolve, json=found | {"note": xts("5")}))
    for _ in range(2):
        ok(desk.operator.post("/api/collect", json={"period": 1}))
    totals = get("/api/totals")
    assert totals["cashbox"] == {"amounts": {}, "notes": []}
    assert totals["credited"]["amounts"] == {"XTS": "1001.5"}
    assert totals["flagged"] == 0
    assert [one["taken"]["amounts"] for one in get("/api/collections")] == [{"XTS": "1006.5"}]


def test_metrics_follow_the_journal(desk):
    def scrape():
        families = text_string_to_metric_families(desk.kiosk.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    desk.note(FIVE)
    before = scrape()
    desk.note(FIVE)
    desk.note(None, Outcome.RETURNED, "uv_glow")
    after = scrape()
    assert {key: rise for key in after if (rise := after[key] - before.get(key, 0))} == {
        ("notegate_notes_total", "credited"): 1,
        ("notegate_notes_total", "returned"): 1,
        ("notegate_not_credited_total", "uv_glow"): 1,
        ("notegate_credited_notes_total", "XTS", "5"): 1,
        ("notegate_credited_amount_total", "XTS"): 5,
        ("notegate_cashbox_notes", "XTS", "5"): 1,
        ("notegate_cashbox_amount", "XTS"): 5,
    }
    assert after["notegate_verdict_seconds", "0.99"] == 0.042


def test_the_status_outlives_a_journal_that_cannot_be_read(own_desk):
    ok(own_desk.kiosk.get("/api/totals"))
    for table in ("events", "tallies"):
        own_desk.journal._rows(f"DROP TABLE {table}")
    own_desk.port.publish(Status(State.FAULTED, Hindrance.FAULT, faults=(Fault.JOURNAL,)))
    eventually(lambda: ok(own_desk.kiosk.get("/api/status"))["faults"])
    assert refusal(own_desk.kiosk.get("/api/totals")) == (503, "journal_failed")
    assert 'notegate_fault{fault="journal"} 1' in own_desk.kiosk.get("/metrics").text


def test_the_manual_names_every_route_refusal_and_event(desk):
    manual = (EXAMPLES.parent / "integrating.md").read_text()
    routes = [path.removeprefix("/api/") for path in ok(desk.kiosk.get("/openapi.json"))["paths"]]
    replies = set(Reply) - {Reply.OK, Reply.OUT_OF_RANGE}
    for word in (*routes, *Problem, *replies, *EventKind):
        assert f"{word.replace('note_id', 'id')}`" in manual


def test_a_collection_repeated_after_a_credit_records_no_phantom(own_desk):
    operator = own_desk.operator
    own_desk.note()
    body = {"period": ok(operator.get("/api/totals"))["period"]}
    for _ in range(2):
        ok(operator.post("/api/collect", json=body))
        own_desk.note()
    assert refusal(operator.post("/api/collect")) == (422, "invalid")
    assert len(ok(operator.get("/api/collections"))) == 1
    assert ok(operator.get("/api/totals"))["cashbox"]["amounts"] == {"XTS": "10"}
