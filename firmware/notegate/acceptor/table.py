"""The state table: the only way in which the acceptor changes state. Data, with no I/O."""

from collections.abc import Mapping
from enum import StrEnum

from notegate.acceptor.terms import State
from notegate.rig import Output


class Trigger(StrEnum):
    ENABLED = "enabled"
    DISABLED = "disabled"
    INSERTED = "inserted"
    STOPPED = "stopped"
    RECOGNISED = "recognised"
    CONSENTED = "consented"
    STACKED = "stacked"
    REFUSED = "refused"
    PATH_CLEAR = "path clear"
    FAULT = "fault"
    MENDED = "mended"
    LEFT_IN_PATH = "left in path"
    LEFT_PAST_FLAP = "left past flap"


TRANSITIONS: Mapping[State, Mapping[Trigger, State]] = {
    State.DISABLED: {
        Trigger.ENABLED: State.IDLE,
        Trigger.FAULT: State.FAULTED,
        Trigger.LEFT_IN_PATH: State.RETURNING,
        Trigger.LEFT_PAST_FLAP: State.STACKING,
    },
    State.IDLE: {
        Trigger.DISABLED: State.DISABLED,
        Trigger.INSERTED: State.FEEDING,
        Trigger.FAULT: State.FAULTED,
        Trigger.LEFT_IN_PATH: State.RETURNING,
    },
    State.FEEDING: {Trigger.STOPPED: State.READING, Trigger.REFUSED: State.RETURNING},
    State.READING: {Trigger.RECOGNISED: State.ESCROW, Trigger.REFUSED: State.RETURNING},
    State.ESCROW: {Trigger.CONSENTED: State.STACKING, Trigger.REFUSED: State.RETURNING},
    State.STACKING: {
        Trigger.STACKED: State.DISABLED,
        Trigger.REFUSED: State.RETURNING,
        Trigger.FAULT: State.FAULTED,
    },
    State.RETURNING: {
        Trigger.PATH_CLEAR: State.DISABLED,
        Trigger.FAULT: State.FAULTED,
        Trigger.LEFT_PAST_FLAP: State.STACKING,
    },
    State.FAULTED: {
        Trigger.MENDED: State.DISABLED,
        Trigger.LEFT_IN_PATH: State.RETURNING,
        Trigger.LEFT_PAST_FLAP: State.STACKING,
    },
}
"""A finished note leads to `DISABLED`, from which a live lease leads on in the same turn."""

AT_REST = frozenset({State.DISABLED, State.IDLE, State.FAULTED})

_LAMPS = frozenset({Output.WHITE_LAMP, Output.UV_LAMP})
PERMITTED: Mapping[State, frozenset[Output]] = {
    **dict.fromkeys(AT_REST, _LAMPS),
    State.FEEDING: frozenset({Output.FEED_FORWARD}),
    State.READING: _LAMPS,
    State.ESCROW: frozenset(),
    State.STACKING: frozenset({Output.FEED_FORWARD, Output.ACCEPT_GATE}),
    State.RETURNING: frozenset({Output.FEED_REVERSE, Output.RETURN_GATE}),
}
"""What each state may power, beside the status light and the pulse line."""
