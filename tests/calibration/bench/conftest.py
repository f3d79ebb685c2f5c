from dataclasses import replace

import pytest

from notegate.config.calibration import save_calibration
from notegate.config.machine import Machine
from notegate.simulator.flaws import hidden_flaws
from notegate.simulator.rig import SimulatedRig
from notegate_calibration.bench.dialogue import Dialogue
from notegate_calibration.bench.feed import feed
from notegate_calibration.bench.light import light
from notegate_calibration.bench.optics import optics
from notegate_calibration.bench.simulated import SimulatedHands, wallet_of
from notegate_calibration.bench.station import Station, starting_point

SEED = 3


def station_at(path, cameras=1, wallet=None, built=None, **flaws):
    """The seeded rig with further flaws. `built` is its true path, if the config's is not."""
    rig = SimulatedRig(built, replace(hidden_flaws(SEED), **flaws), SEED, cameras)
    hands = SimulatedHands(rig, wallet or wallet_of(None))
    calibration = starting_point(path, cameras, simulated=True)
    return Station(rig, rig.clock, Machine(), hands, Dialogue(yes=True), path, calibration)


@pytest.fixture(scope="session")
def calibrated(tmp_path_factory):
    station = station_at(tmp_path_factory.mktemp("bench") / "calibration.json")
    for step in (optics, light, feed):
        step(station)
    return station.calibration


@pytest.fixture
def bench(calibrated, tmp_path):
    """Makes stations at the seeded rig, whose calibration has been saved."""
    path = tmp_path / "calibration.json"
    save_calibration(calibrated, path)
    return lambda **changes: station_at(path, **changes)


@pytest.fixture
def answers(monkeypatch):
    """Has a station ask, and types these in turn at each prompt that holds the key."""

    def script(station, replies):
        def answer(prompt):
            waiting = next((own for key, own in replies.items() if key in prompt and own), None)
            reply = waiting.pop(0) if waiting else ""
            if isinstance(reply, BaseException):
                raise reply
            return reply

        station.dialogue.yes = False
        monkeypatch.setattr("builtins.input", answer)
        return station

    return script
