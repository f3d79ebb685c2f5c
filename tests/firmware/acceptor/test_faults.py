"""Each mishap's named outcome, and the guards that only some meet."""

from functools import partial

import pytest

from notegate.acceptor.commands import Collect, Reply, Resolve, Stack
from notegate.acceptor.terms import EventKind, Fault, Hindrance, Outcome, Resolution, State
from notegate.config.machine import Machine
from notegate.rig import Input, Output
from notegate.simulator.mishap import Mishap
from notegate.simulator.paper import Place
from tests.firmware.acceptor.scenarios import SCENARIOS
from tests.firmware.acceptor.trial import Trial

CREDITED = ("credited", None)
DEVICE_FAULT = ("returned", "device_fault")
JAMMED = ("returned", "jammed")
SECOND = ("returned", "second_note")

OUTCOMES = {
    "snag": ([JAMMED], []),
    "jam_inlet": ([JAMMED], ["jam"]),
    "jam_stage": ([JAMMED], ["jam"]),
    "jam_gate": ([CREDITED], ["jam"]),
    "jam_exit": ([CREDITED], ["stacker_jam"]),
    "jam_return": ([("returned", "unknown")], ["jam"]),
    "weak_motor": ([CREDITED], []),
    "pull_feeding": ([("returned", "pulled_back")], []),
    "pull_before_credit": ([("returned", "pulled_back")], ["stacker_jam"]),
    "pull_after_credit": ([CREDITED], ["fraud", "stacker_jam"]),
    "second_note": ([SECOND, SECOND], []),
    "second_note_late": ([CREDITED, SECOND], []),
    "not_collected": ([("returned", "unknown")], ["not_collected"]),
    "wheel_slip": ([("returned", "too_long")], []),
    "wheel_slip_stacking": ([("uncertain", "slipped")], ["stacker_jam"]),
    "inlet_blocked": ([("returned", "too_long")], ["not_collected"]),
    "inlet_blind": ([], []),
    "stage_blocked": ([], ["jam"]),
    "stage_blind": ([DEVICE_FAULT], ["stage_beam"]),
    "exit_blocked": ([CREDITED], ["stacker_jam"]),
    "exit_blind": ([("uncertain", "slipped")], ["exit_beam"]),
    "bouncing_beams": ([CREDITED], []),
    "white_lamp_dead": ([DEVICE_FAULT], ["white_lamp"]),
    "uv_lamp_dead": ([DEVICE_FAULT], ["uv_lamp"]),
    "light_leak": ([DEVICE_FAULT], ["light_leak"]),
    "dirty_glass": ([CREDITED], []),
    "camera_hung": ([DEVICE_FAULT], ["camera"]),
    "camera_stale": ([DEVICE_FAULT], ["camera"]),
    "camera_unplugged": ([DEVICE_FAULT], ["camera"]),
    "cashbox_full": ([CREDITED], ["stacker_jam"]),
    "cashbox_removed": ([CREDITED], ["cashbox_removed"]),
    "disk_full": ([DEVICE_FAULT], ["journal"]),
    "disk_failing": ([DEVICE_FAULT], ["journal"]),
    "clock_jump": ([CREDITED], []),
}


def outcomes(trial):
    return [(note.outcome, note.reason) for note in trial.journal.all_notes()]


def faults(trial):
    return [event.reason for event in trial.events if event.kind is EventKind.FAULT]


def stack_until(trial, condition, value=3):
    paper = trial.offer(trial.port.denominations[value])
    trial.run_until(lambda: trial.status.state is State.STACKING and condition(paper))
    return paper


@pytest.mark.parametrize("mishap", Mishap)
def test_each_mishap_has_a_named_outcome_and_only_doubt_needs_the_operator(trial, mishap):
    SCENARIOS[mishap].play(trial)
    latched = mishap in (Mishap.PULL_AFTER_CREDIT, Mishap.EXIT_BLIND)
    assert trial.wait_for(lambda: trial.ready, 40) != latched
    assert (outcomes(trial), faults(trial)) == OUTCOMES[mishap]


@pytest.mark.parametrize("mishap", [Mishap.CAMERA_HUNG, Mishap.CAMERA_STALE])
def test_the_camera_is_reopened_without_a_person(trial, mishap):
    paper = trial.offer(trial.port.denominations[0])
    trial.cause(mishap)
    trial.run_until(lambda: trial.ready)
    assert (paper.place, faults(trial)) == (Place.CUSTOMER, ["camera"])


def test_a_jam_shows_until_it_is_cleared_and_the_retries_grow_rare(trial):
    trial.cause(Mishap.JAM_STAGE)
    trial.offer(trial.port.denominations[0])
    trial.run_until(lambda: trial.status.faults)
    seen, since = set(), trial.clock.now()
    trial.port.subscribe(lambda news: seen.add(getattr(news, "faults", (Fault.JAM,))))
    trial.run(300)
    assert seen == {(Fault.JAM,)}
    tries = [on for at, out, on in trial.rig.history if at > since and out is Output.RETURN_GATE]
    assert 5 < sum(tries) < 16


def test_a_jammed_note_that_the_operator_takes_out_is_uncertain_and_has_its_picture(trial):
    trial.cause(Mishap.JAM_GATE)
    paper = trial.offer(trial.port.denominations[0])
    trial.clear_path()
    trial.mishaps.mend()
    trial.run_until(lambda: trial.ready)
    (note,) = trial.journal.flagged()
    assert (paper.place, note.outcome) == (Place.OPERATOR, Outcome.UNCERTAIN)
    assert trial.journal.picture(note.id).startswith(b"\xff\xd8")


def test_a_note_taken_from_the_exit_beam_by_hand_is_not_credited(trial):
    """It stops 4 mm short, so the travel would match if it went on."""
    paper = stack_until(trial, lambda paper: True)
    trial.troubled = True
    with trial.rig.hands_on() as world:
        jam = partial(setattr, world.troubles, "forward_jam", True)
        paper.traps.append((paper.length_mm + 268, jam))
    trial.clear_path()
    trial.mishaps.mend()
    trial.run_until(lambda: trial.ready)
    assert (paper.place, outcomes(trial)) == (Place.OPERATOR, [("uncertain", "jammed")])


def test_a_weak_motor_gives_one_escrow_and_one_credit(trial):
    SCENARIOS[Mishap.WEAK_MOTOR].play(trial)
    assert [event.kind for event in trial.events if event.note_id] == ["escrow", "credited"]


def test_a_stack_that_never_moves_is_tried_three_times_and_returned(trial):
    note_id = trial.to_escrow(trial.port.denominations[0])
    trial.rig.world.troubles.forward_jam = True
    trial.ask(Stack(note_id))
    trial.run_until(lambda: trial.ready)
    assert sum(on for _, output, on in trial.rig.history if output is Output.ACCEPT_GATE) == 3
    assert outcomes(trial) == [("returned", "stack_failed")]


def test_a_note_pulled_in_escrow_is_not_stacked_whatever_the_host_says(trial):
    note_id = trial.to_escrow()
    with trial.rig.hands_on() as world:
        world.pull(trial.papers[0])
        world.after(0.015, partial(setattr, world, "_pulled", None))  # Too short to reach a beam.
    trial.run(0.02)
    trial.ask(Stack(note_id))
    trial.run_until(lambda: trial.ready)
    assert Output.ACCEPT_GATE not in [output for _, output, _ in trial.rig.history]
    assert outcomes(trial) == [("returned", "pulled_back")]


def test_a_second_note_during_escrow_sends_both_back(trial):
    trial.to_escrow()
    trial.insert(None)
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [SECOND, SECOND]


def test_a_note_that_is_taken_out_again_is_returned(trial):
    paper = trial.offer(trial.port.denominations[0])
    trial.run_until(lambda: trial.status.state is State.FEEDING)
    with trial.rig.hands_on() as world:
        world.take(paper, Place.CUSTOMER)
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [("returned", "too_short")]


def test_a_blink_of_the_exit_beam_is_no_note(trial):
    """The paper stays behind while the encoder turns, and something flicks the exit beam."""
    note_id = trial.to_escrow()
    world = trial.rig.world
    world.troubles.grip = 1e-6
    world.after(0.3, lambda: world.troubles.stuck.update({Input.EXIT: True}))
    world.after(0.35, world.troubles.stuck.clear)
    trial.ask(Stack(note_id))
    trial.run_until(lambda: trial.status.state is State.RETURNING)
    trial.mishaps.mend()
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [("returned", "slipped")]


def test_a_note_in_the_inlet_does_not_clear_one_that_went_into_the_cashbox(trial):
    stack_until(trial, lambda paper: paper.place is Place.CASHBOX)
    trial.troubled = True
    trial.restart()
    trial.insert(None)
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [("uncertain", "power_cut")]


def test_a_second_note_on_the_stage_does_not_clear_one_that_went_into_the_cashbox(trial):
    trial.cause(Mishap.SECOND_NOTE_LATE)
    stack_until(trial, lambda paper: paper.place is Place.CASHBOX, value=5)
    trial.run_until(lambda: trial.rig.world.papers[0].lead_mm > Machine().stage_mm + 1)
    trial.restart()
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [("uncertain", "power_cut"), SECOND]


def test_under_slipping_rollers_a_window_is_not_taken_for_the_end_of_the_note(trial):
    trial.cause(Mishap.WHEEL_SLIP_STACKING)
    paper = trial.offer(trial.port.denominations[1])
    trial.run_until(lambda: outcomes(trial))
    assert (paper.place, outcomes(trial)) == (Place.CASHBOX, [("uncertain", "slipped")])


def test_a_stuck_exit_beam_and_restarts_do_not_lose_a_second_note(trial):
    trial.cause(Mishap.SECOND_NOTE_LATE)
    stack_until(trial, lambda paper: paper.tail_mm > 200)
    trial.cause(Mishap.EXIT_BLOCKED)
    for _ in range(3):
        trial.restart()
        trial.run(3)
    trial.recover()
    assert [outcome for outcome, _ in outcomes(trial)] == ["uncertain", "uncertain"]


def test_fraud_outlasts_a_restart_and_its_resolution_corrects_the_cashbox(trial):
    SCENARIOS[Mishap.PULL_AFTER_CREDIT].play(trial)
    trial.restart()
    trial.run(60)
    assert trial.status.faults == (Fault.FRAUD,)
    assert trial.ask(Resolve(1, Resolution.NOT_IN_CASHBOX)) is Reply.OK
    trial.run_until(lambda: trial.ready)
    totals = trial.journal.totals()
    assert (totals.cashbox, sum(totals.credited.values())) == ({}, 1)


def test_no_note_is_driven_towards_a_missing_cashbox(trial):
    paper = stack_until(trial, lambda paper: paper.lead_mm > 280)
    trial.cause(Mishap.CASHBOX_REMOVED)
    trial.run(60)
    assert (paper.place, trial.status.state) == (Place.PATH, State.FAULTED)
    trial.mishaps.mend()
    trial.run_until(lambda: trial.ready)
    assert outcomes(trial) == [CREDITED]


def test_a_full_count_stops_the_machine_until_the_collection(tmp_path):
    with Trial(tmp_path, machine=Machine(cashbox_capacity=2)) as trial:
        for _ in range(2):
            trial.offer(trial.port.denominations[0])
        trial.run(10)
        assert trial.status.faults == (Fault.CASHBOX_FULL,)
        assert trial.ask(Collect()) is Reply.OK
        assert trial.wait_for(lambda: trial.ready, 1)


def test_the_gate_stays_shut_if_the_intent_cannot_be_recorded(trial):
    note_id = trial.to_escrow()
    trial.cause(Mishap.DISK_FULL)
    trial.ask(Stack(note_id))
    trial.run(5)
    assert (trial.papers[0].place, trial.status.faults) == (Place.CUSTOMER, (Fault.JOURNAL,))


def test_no_note_is_drawn_in_while_the_journal_cannot_be_written(trial):
    trial.offer(trial.port.denominations[0])
    trial.cause(Mishap.DISK_FULL)
    trial.run(10)
    assert Output.FEED_FORWARD not in [output for _, output, _ in trial.rig.history]


@pytest.mark.parametrize("mishap", [Mishap.DISK_FULL, Mishap.DISK_FAILING])
def test_a_credit_that_cannot_be_written_is_told_once_when_it_can(trial, mishap):
    stack_until(trial, lambda paper: paper.lead_mm > 300)
    trial.cause(mishap)
    trial.run(10)
    assert EventKind.CREDITED not in [event.kind for event in trial.events]
    trial.mishaps.mend()
    trial.run_until(lambda: trial.ready)
    assert [event.kind for event in trial.events].count(EventKind.CREDITED) == 1


def test_a_jump_of_the_wall_clock_moves_no_deadline(trial):
    trial.to_escrow()
    trial.clock.wall_offset += 10**8
    trial.run(9)
    assert trial.status.state is State.ESCROW
    trial.clock.wall_offset -= 2 * 10**8
    trial.run(1.5)
    assert trial.status.reason == "escrow_timeout"


def test_a_dead_lamp_is_found_at_the_start_before_any_note_is_taken(trial):
    trial.cause(Mishap.UV_LAMP_DEAD)
    trial.insert(trial.port.denominations[0])
    trial.run(30)
    assert (trial.status.faults, outcomes(trial)) == ((Fault.UV_LAMP,), [])
    assert trial.status.hindrance is Hindrance.FAULT


def test_drift_is_reported_when_idle_and_notes_are_still_taken(trial):
    trial.run(1)
    trial.cause(Mishap.DIRTY_GLASS)
    trial.run(Machine().self_check_s)
    assert (trial.status.needs_service, trial.status.accepting) == (("Clean the glass.",), True)
    trial.mishaps.mend()
    trial.run(Machine().self_check_s)
    assert trial.status.needs_service == ()
