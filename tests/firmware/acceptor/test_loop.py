"""The state table, the outputs' deadlines, and the ways out of the loop."""

import itertools

import pytest

from notegate.acceptor.commands import Enable, Reply
from notegate.acceptor.table import PERMITTED, TRANSITIONS
from notegate.acceptor.terms import Fault, Reason, State
from notegate.config.machine import Machine
from notegate.rig import Frame, Output
from notegate.simulator.camera import Scene
from notegate.simulator.mishap import Mishap
from notegate.simulator.paper import Place
from tests.firmware.acceptor.diagram import DOCS, PAGE, current_page
from tests.firmware.acceptor.trial import Trial
from tests.kiosk import paint

SIGNALS = {Output.STATUS_LIGHT}


def test_the_architecture_page_shows_the_table():
    assert PAGE.read_text() == current_page(), "run make diagram"


@pytest.mark.parametrize(
    ("page", "words"), [("operating.md", [*Fault, *Reason]), ("simulator.md", Mishap)]
)
def test_the_manual_names_every_word(page, words):
    text = (DOCS / page).read_text()
    assert [word for word in words if f"`{word}`" not in text] == []


def test_every_state_can_be_reached_and_left_and_only_stacking_opens_the_gate():
    assert {target for row in TRANSITIONS.values() for target in row.values()} == set(State)
    assert all(TRANSITIONS[state] for state in State)
    assert [state for state in State if Output.ACCEPT_GATE in PERMITTED[state]] == [State.STACKING]


def test_a_good_note_goes_through_the_states_with_these_outputs(trial):
    trial.run(1)
    states = [trial.status.state]
    trial.port.subscribe(lambda news: states.append(getattr(news, "state", states[-1])))
    trial.rig.history.clear()
    trial.offer(trial.port.denominations[0])
    trial.run(3)
    changes = [state for before, state in itertools.pairwise(states) if state != before]
    assert changes == ["feeding", "reading", "escrow", "stacking", "idle"]
    assert [output for _, output, on in trial.rig.history if on] == [
        *("feed_forward", "white_lamp", "uv_lamp", "accept_gate", "feed_forward")
    ]
    assert trial.rig.world.on <= SIGNALS


def test_a_crawling_motor_is_cut_off_at_its_deadline(trial):
    """Slow enough to outlast the deadline, and too quick to count as a stall."""
    trial.rig.world.machine = Machine(feed_mm_per_s=50, move_timeout_s=10)
    paper = trial.offer(trial.port.denominations[5])
    trial.run(4.5)
    (on_at, _, _), (off_at, _, _) = [s for s in trial.rig.history if s[1] is Output.FEED_FORWARD]
    assert off_at - on_at == pytest.approx(Machine().move_timeout_s)
    assert (trial.status.reason, paper.place) == ("jammed", Place.PATH)
    trial.rig.world.machine = Machine()


def test_a_frame_from_before_the_note_stopped_is_never_judged(trial):
    """The camera first answers with a lit frame of the empty stage, as if from its queue."""
    paper = trial.offer(trial.port.denominations[0])
    (camera,) = trial.rig.cameras
    empty = paint(Scene((), white=True, uv=False, flaws=trial.rig.flaws), None)
    poll, queued = camera.poll, [Frame(empty, trial.clock.now())]
    camera.poll = lambda: queued.pop() if queued else poll()
    trial.run(3)
    assert (queued, paper.place, trial.status.faults) == ([], Place.CASHBOX, ())


def test_an_error_in_mid_movement_leaves_every_output_off(tmp_path):
    with Trial(tmp_path) as trial:
        trial.offer(trial.port.denominations[0])

        def keep_going():
            return 1 / (Output.ACCEPT_GATE not in trial.rig.world.on)

        with pytest.raises(ZeroDivisionError):
            trial.acceptor.run(keep_going)
        assert trial.rig.world.on == set()
        assert trial.send(Enable()).result() is Reply.STOPPED


@pytest.mark.parametrize(
    ("state", "place", "outcome"),
    [(State.STACKING, Place.CASHBOX, "credited"), (State.READING, Place.CUSTOMER, "returned")],
)
def test_stopping_sees_the_note_out_first(tmp_path, state, place, outcome):
    with Trial(tmp_path) as trial:
        paper = trial.offer(trial.port.denominations[0])
        trial.acceptor.run(lambda: trial.status.state is not state)
        assert (paper.place, trial.journal.note(1).outcome) == (place, outcome)
        assert trial.rig.world.on == set()


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"rollers_mm": (0, 120, 200, 290)}, "steps smaller"),
        ({"rollers_mm": (0, 65, 160, 255)}, "beyond exit_mm"),
        ({"stage_mm": 120}, "inside the inlet beam"),
        ({"gate_mm": 240}, "beyond the longest note"),
        ({"flap_mm": 250}, "in that order"),
        ({"move_timeout_s": 1}, "too short"),
    ],
)
def test_a_path_that_could_lose_a_note_is_refused(changes, rule):
    with pytest.raises(ValueError, match=rule):
        Machine(**changes)
