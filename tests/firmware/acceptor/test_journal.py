"""The journal: its file, its pictures, and the operator's corrections."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from notegate.acceptor.commands import Collect, Reply, Resolve
from notegate.acceptor.database import FILE_NAME, JournalError
from notegate.acceptor.journal import CREDITED_PICTURES, Evidence, Journal, driving
from notegate.acceptor.note import Note
from notegate.acceptor.terms import Delivery, EventKind, Fault, Outcome, Resolution
from notegate.errors import NotegateError
from notegate.money import Denomination
from notegate.rig import SystemClock
from notegate.simulator.mishap import Mishap
from tests.firmware.acceptor.scenarios import SCENARIOS
from tests.firmware.acceptor.trial import Trial

HALF = Denomination("XTS", Decimal("0.1"))


@pytest.fixture
def journal(tmp_path):
    with driving(tmp_path), Journal(tmp_path, SystemClock(), picture_cap=100_000) as journal:
        yield journal


def record(journal, outcome, value=HALF, picture=None):
    note = Note(journal.last_note_id() + 1, denomination=value)
    journal.admit(note, None)
    if picture:
        journal.judged(note, Evidence(None, 1.0, (), picture))
    journal.finish(note, outcome)
    return note


def test_it_is_wal_with_full_sync_and_a_version(journal):
    pragmas = ("journal_mode", "synchronous", "user_version")
    assert [journal._rows(f"PRAGMA {name}")[0][0] for name in pragmas] == ["wal", 2, 1]


def test_an_outcome_is_final(journal):
    note = record(journal, Outcome.CREDITED)
    journal.finish(note, Outcome.CREDITED)
    journal.finish(note, Outcome.RETURNED)
    assert [event.kind for event in journal.events()] == [EventKind.CREDITED]
    assert journal.totals().credited == {HALF: 1}


def test_resolving_corrects_the_cashbox_once_and_makes_no_credit(journal):
    found, missing, unread = (record(journal, Outcome.UNCERTAIN, v) for v in (HALF, HALF, None))
    good = record(journal, Outcome.CREDITED)
    asked = [
        (Resolve(found.id, Resolution.IN_CASHBOX), Reply.OK),
        (Resolve(found.id, Resolution.IN_CASHBOX), Reply.OK),
        (Resolve(found.id, Resolution.NOT_IN_CASHBOX), Reply.NOT_FLAGGED),
        (Resolve(missing.id, Resolution.NOT_IN_CASHBOX), Reply.OK),
        (Resolve(unread.id, Resolution.IN_CASHBOX), Reply.VALUE_NEEDED),
        (Resolve(unread.id, Resolution.IN_CASHBOX, HALF), Reply.OK),
        (Resolve(good.id, Resolution.NOT_IN_CASHBOX), Reply.NOT_FLAGGED),
        (Resolve(99, Resolution.IN_CASHBOX), Reply.UNKNOWN_NOTE),
    ]
    assert [(command, journal.resolve(command)) for command, _ in asked] == asked
    totals = journal.totals()
    assert (totals.cashbox, totals.credited, totals.flagged) == ({HALF: 3}, {HALF: 1}, 0)
    assert [event.kind for event in journal.events()].count(EventKind.CREDITED) == 1


def test_a_note_resolved_after_a_collection_corrects_that_collection(journal):
    doubtful = record(journal, Outcome.UNCERTAIN)
    record(journal, Outcome.CREDITED)
    assert (journal.collect(), journal.collect()) == (True, False)
    journal.resolve(Resolve(doubtful.id, Resolution.IN_CASHBOX))
    assert [collection.counts for collection in journal.collections()] == [{HALF: 2}]
    assert journal.totals().cashbox == {}


def test_pictures_stay_under_the_cap_and_an_uncertain_one_goes_last(journal):
    journal._rows("PRAGMA synchronous = OFF")
    doubtful = record(journal, Outcome.UNCERTAIN, picture=bytes(10_000))
    returned = [record(journal, Outcome.RETURNED, picture=bytes(10_000)) for _ in range(200)]
    kept = [note.id for note in journal.all_notes() if note.has_picture]
    assert kept == [doubtful.id, *(note.id for note in returned[-9:])]
    assert journal._rows("PRAGMA page_count")[0][0] * 4096 < 400_000


def test_only_the_latest_credited_notes_keep_a_picture(journal):
    for _ in range(CREDITED_PICTURES + 3):
        record(journal, Outcome.CREDITED, picture=b"jpeg")
    assert sum(note.has_picture for note in journal.all_notes()) == CREDITED_PICTURES


def test_reading_consumes_nothing_and_pages_do_not_overlap(journal):
    for outcome in [*Outcome] * 3:
        record(journal, outcome)
    assert journal.events(4) == journal.events()[4:]
    first = journal.notes(limit=5)
    assert [note.id for note in first + journal.notes(first[-1].id)] == list(range(9, 0, -1))
    assert [note.id for note in journal.notes(outcome=Outcome.RETURNED)] == [8, 5, 2]


def test_a_really_full_database_loses_nothing(journal):
    record(journal, Outcome.CREDITED)
    journal._rows(f"PRAGMA max_page_count = {journal._rows('PRAGMA page_count')[0][0]}")
    with pytest.raises(JournalError, match="full"):
        record(journal, Outcome.CREDITED, picture=bytes(50_000))
    assert journal.totals().credited == {HALF: 1}
    assert [note.id for note in journal.unfinished()] == [2]


def test_two_drivers_cannot_share_a_folder(journal, tmp_path):
    with pytest.raises(NotegateError, match="another Notegate"), driving(tmp_path):
        pass


@pytest.mark.parametrize("simulated", [False, True])
def test_real_and_simulated_money_never_share_a_journal(tmp_path, simulated):
    with driving(tmp_path, simulated=simulated):
        pass
    with pytest.raises(NotegateError, match="another folder"):
        driving(tmp_path, simulated=not simulated).__enter__()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:5000],
        lambda data: b"x" * 100 + data[100:],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["empty", "truncated", "header", "pages"],
)
def test_a_damaged_journal_is_reported_and_kept(tmp_path, damage):
    with driving(tmp_path), Journal(tmp_path, SystemClock()) as journal:
        record(journal, Outcome.CREDITED)
    path = tmp_path / FILE_NAME
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(JournalError, match=f"{FILE_NAME}: the journal is damaged"):
        driving(tmp_path).__enter__()
    assert path.read_bytes() == damaged


def test_a_garbled_record_is_reported_as_damage(journal):
    record(journal, Outcome.CREDITED)
    journal._rows("UPDATE notes SET value = '0,1x'")
    with pytest.raises(JournalError, match="damaged"):
        journal.notes()


def test_a_newer_journal_is_refused(tmp_path):
    with driving(tmp_path), closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(JournalError, match="newer Notegate"):
        Journal(tmp_path, SystemClock())


def test_the_loop_notices_a_resolution_from_another_process(trial):
    SCENARIOS[Mishap.EXIT_BLIND].play(trial)
    assert trial.status.faults == (Fault.EXIT_BEAM,)
    with Journal(trial.state, SystemClock()) as other:
        other.resolve(Resolve(1, Resolution.IN_CASHBOX))
    assert trial.wait_for(lambda: trial.ready, 2)
    assert EventKind.RESOLVED in [event.kind for event in trial.events]


@pytest.mark.parametrize("new_card", [False, True])
def test_a_restored_backup_gets_a_new_identity_and_pays_nothing_again(tmp_path, new_card):
    state, backup = tmp_path / "state", tmp_path / "backup"
    with Trial(state, acknowledges=True) as trial:
        trial.offer(trial.port.denominations[0])
        trial.run_until(lambda: trial.status.owed)
        identity = trial.journal.identity()
        trial.journal._rows("VACUUM INTO ?", str(backup))
        trial.restart()
        trial.run(1)
        assert trial.journal.identity() == identity and trial.status.owed
        trial.cut_power()
        for file in state.glob("*" if new_card else f"{FILE_NAME}*"):
            file.unlink()
        backup.rename(state / FILE_NAME)
        trial.boot()
        assert (renamed := trial.journal.identity()) != identity
        assert trial.journal.note(1).delivery is Delivery.UNKNOWN
        trial.restart()
        assert trial.journal.identity() == renamed


def test_a_period_closes_once_even_if_empty_so_there_is_no_phantom(trial):
    assert [trial.ask(Collect(period)) for period in (2, 1)] == [Reply.OUT_OF_RANGE, Reply.OK]
    trial.offer(trial.port.denominations[0])
    trial.run(8)
    assert trial.ask(Collect(1)) is Reply.OK
    assert trial.journal.totals().cashbox and not trial.journal.collections()
