"""Each event reaches a client that resumes exactly once."""

from notegate.acceptor.records import Status
from notegate.acceptor.terms import Outcome, State
from notegate.hosts.web.streams import BATCH
from tests.firmware.hosts.web.client import follow, ok, refusal
from tests.firmware.hosts.web.desk import FIVE, open_desk


def numbers(stream):
    return [event["seq"] for event in stream.events()]


def test_a_new_client_gets_no_old_credit_but_learns_where_it_is(desk):
    desk.note()
    ok(desk.kiosk.post("/api/renew"))
    with follow(desk.kiosk) as stream:
        status = stream.next()
        assert status["kind"] == "status"
        assert int(stream.last_id) == status["seq"] == desk.journal.last_seq()
        note = desk.note()
        credit = stream.until(kind="credited")
    assert (credit["note_id"], credit["currency"], credit["value"]) == (note, "XTS", "5")
    assert int(stream.last_id) == credit["seq"]


def test_a_backlog_and_live_events_join_without_a_gap_or_a_repeat(desk):
    start = desk.journal.last_seq()
    for _ in range(BATCH):
        desk.note()
    with follow(desk.kiosk, after=start) as stream:
        for _ in range(20):
            last = desk.note()
        stream.until(kind="credited", note_id=last)
    assert numbers(stream) == list(range(start + 1, desk.journal.last_seq() + 1))


def test_a_client_resumes_from_any_number(desk):
    start = desk.journal.last_seq()
    desk.note()
    desk.note(FIVE, Outcome.RETURNED, "host_returned")
    end = desk.journal.last_seq()
    for after in range(start, end + 1):
        # A browser that reconnects repeats its first address, and adds the header.
        for how in ({"after": after}, {"after": 0, "headers": {"Last-Event-ID": str(after)}}):
            with follow(desk.kiosk, **how) as stream:
                stream.until(kind="status", seq=end)
            assert numbers(stream) == list(range(after + 1, end + 1))


def test_numbers_and_tokens_last_across_the_devices_restart(tmp_path):
    with open_desk(tmp_path) as desk, follow(desk.kiosk, after=0) as stream:
        desk.note()
        seen, tokens = stream.until(kind="credited"), desk.site.tokens
        missed = desk.note()
    with (
        open_desk(tmp_path) as desk,
        follow(desk.kiosk, after=seen["seq"], journal=seen["journal"]) as stream,
    ):
        assert desk.site.tokens == tokens
        stream.until(kind="status")
    assert [event["note_id"] for event in stream.events() if event["kind"] == "credited"] == [
        missed
    ]


def test_another_journals_numbers_are_refused(desk):
    for query in ({"after": desk.journal.last_seq() + 1}, {"after": 0, "journal": "another"}):
        assert refusal(desk.kiosk.get("/api/events", params=query)) == (409, "other_journal")


def test_a_status_follows_its_events_and_is_repeated(desk):
    with follow(desk.kiosk) as stream:
        stream.until(kind="status")
        note = desk.note()
        desk.port.publish(Status(State.IDLE, None))
        status = stream.until(state="idle")
        assert stream.events()[-1]["note_id"] == note
        assert stream.next() == status
    assert desk.commands == []
