"""The `feed` step: the encoder's scale, the beams' places, travel times and each actuator.

The camera measures each gauge, so it does not matter how exactly they were cut.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean, linear_regression
from typing import NamedTuple

from msgspec.structs import replace

from notegate.config.calibration import STAGE_LENGTH_MM, Feed
from notegate.recognition.stage import StageReader
from notegate.rig import Input, Output
from notegate_calibration.bench.pieces import GAUGES, Gauge
from notegate_calibration.bench.station import Station
from notegate_calibration.bench.transport import Stuck, Transport

MM_PER_COUNT = (0.001, 0.25)
WORST_LENGTH_MM = 0.3
WIDEST_BEAM_MM = 4.0
CUT_WITHIN_MM = 2.5
_SKEW_ROOM_MM = 5.0
_SHORT_OF_GATE = 0.9
_STATUS_LIGHT_S = 2.0
_CLEAR_PATH = "Take the gauge out of the path."


class _Pass(NamedTuple):
    """One gauge's way from the inlet to the stage. Counts start at the inlet beam's first block."""

    length_mm: float
    """Along the path, by the camera."""
    x_mm: float
    length_counts: int
    stage_counts: int
    rest_counts: int
    blocked_s: float
    seconds: float


def feed(station: Station) -> None:
    station.begin("Feed", "optics", "light")
    dialogue = station.dialogue
    station.lay(None)
    dialogue.require(
        "Cashbox",
        "in place" if (present := Input.CASHBOX in station.sense().active) else "absent",
        present,
        "Push it home, then check its switch with `notegate doctor`.",
    )
    transport = Transport(station, Feed())
    transport.use(_roughly(station, transport))
    reader, passes, returns = StageReader(station.calibration.cameras[0]), [], []
    for gauge in GAUGES:
        passes.append(_measure(station, transport, reader, gauge))
        if gauge is not GAUGES[-1]:
            with _trying(station, "Return gate", "Check that its solenoid pulls in."):
                transport.give_back()
            returns.append(transport.seconds)
    dialogue.check("Return gate", f"lets a gauge back out in {max(returns):.2f} s")
    measured = replace(_fitted(station, passes), return_s=max(returns))
    transport.use(measured)
    measured = _stack(station, transport, measured, passes[-1].length_mm)
    dialogue.pause("Watch the status light.")
    with station.powering(Output.STATUS_LIGHT):
        station.sleep(_STATUS_LIGHT_S)
    lit = dialogue.confirm("Did it light?")
    dialogue.check(
        "Status light",
        "lights" if lit else "stays dark",
        lit,
        "Check its wires and pins.status_light.",
    )
    dialogue.tell("Take the gauge out of the cashbox.")
    station.save("feed", replace(station.calibration, feed=measured))


@contextmanager
def _trying(station: Station, name: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Stuck as error:
        station.dialogue.fail(name, str(error), f"{_CLEAR_PATH} {remedy}")


def _roughly(station: Station, transport: Transport) -> Feed:
    """Enough of the encoder and the stage beam to steer by, from one gauge's printed length."""
    dialogue, gauge = station.dialogue, GAUGES[0]
    transport.receive(gauge, f"Insert {gauge}.")
    drawn = transport.creep(lambda sensors: Input.INLET not in sensors.active)
    block, clear = (transport.edge(Input.INLET, active=active) for active in (True, False))
    if not (drawn and block and clear):
        dialogue.fail(
            "Motor",
            "did not draw the gauge in",
            f"{_CLEAR_PATH} If the rollers ran outward, exchange the motor's wires. If they did "
            "not turn, check its supply and its driver.",
        )
    dialogue.check("Motor", "draws the gauge in")
    counts = clear.counts - block.counts
    finest, coarsest = MM_PER_COUNT
    dialogue.require(
        "Encoder",
        f"{counts} counts over {gauge}",
        counts * finest <= gauge.size.length_mm <= counts * coarsest,
        f"{_CLEAR_PATH} If the count is negative, exchange pins.encoder_a and pins.encoder_b and "
        f"run the installer again. Otherwise check its wires: it must give {1 / coarsest:g} counts "
        "a millimetre or more.",
    )
    scale = gauge.size.length_mm / counts
    furthest = block.counts + station.machine.gate_mm / scale * _SHORT_OF_GATE
    transport.creep(lambda sensors: Input.STAGE in sensors.active or sensors.counts > furthest)
    if not (to_stage := transport.counts_to(Input.STAGE)):
        dialogue.fail(
            "Stage beam",
            "did not see the gauge",
            f"{_CLEAR_PATH} Check that the beam crosses the path, its wires and pins.stage.",
        )
    rough = Feed(scale, stage_beam_mm=scale * to_stage)
    transport.use(rough)
    with _trying(station, "Return gate", "Check its solenoid, and that the motor runs backward."):
        transport.give_back()
    return rough


def _measure(station: Station, transport: Transport, reader: StageReader, gauge: Gauge) -> _Pass:
    transport.receive(gauge, f"Insert {gauge}.")
    with _trying(station, "Feed", "Clean the rollers, and check that they grip and turn freely."):
        transport.feed()
    white, uv = station.frames()
    reader.take(white[0], uv[0])
    outline = reader.locate()
    block, clear = (transport.edge(Input.INLET, active=active) for active in (True, False))
    stage_counts = transport.counts_to(Input.STAGE)
    name = f"{gauge.size.length_mm:g} mm gauge"
    if not (outline and block and clear and stage_counts) or outline.damage():
        station.dialogue.fail(
            name,
            "did not stop whole on the stage and over its beam",
            f"{_CLEAR_PATH} Set machine.stage_mm to the distance from the inlet beam to the "
            "middle of the stage.",
        )
    station.dialogue.require(
        name,
        f"{outline.size} by the camera; {clear.counts - block.counts} counts",
        abs(outline.length_mm - gauge.size.length_mm) <= CUT_WITHIN_MM,
        f"{_CLEAR_PATH} Use the gauge that is asked for, cut on its lines. If it was, run "
        "`notegate-calibrate optics` again.",
    )
    return _Pass(
        outline.length_along_path_mm,
        outline.x_mm,
        clear.counts - block.counts,
        stage_counts,
        station.sense().counts - block.counts,
        clear.at - block.at,
        transport.seconds,
    )


def _fitted(station: Station, passes: list[_Pass]) -> Feed:
    dialogue, machine = station.dialogue, station.machine
    slope, offset = linear_regression(
        [one.length_mm for one in passes], [one.length_counts for one in passes]
    )
    scale = 1 / slope
    beam = scale * fmean(one.stage_counts for one in passes)
    centre = fmean(scale * one.rest_counts - one.length_mm / 2 - one.x_mm for one in passes)
    speed = passes[-1].length_mm / passes[-1].blocked_s
    seconds = max(one.seconds for one in passes)
    measured = Feed(scale, offset * scale, beam, centre, speed_mm_s=speed, to_stage_s=seconds)
    error = max(abs(measured.length_mm(one.length_counts) - one.length_mm) for one in passes)
    dialogue.check(
        "Encoder scale",
        f"{scale:.5f} mm per count; lengths agree with the camera within {error:.2f} mm",
        error <= WORST_LENGTH_MM,
        "The paper slips. Clean the rollers, tighten their springs, and let go of each gauge as "
        "soon as the rollers take it.",
    )
    dialogue.check(
        "Inlet beam",
        f"adds {measured.beam_width_mm:+.2f} mm to a length",
        abs(measured.beam_width_mm) <= WIDEST_BEAM_MM,
        "Narrow the beam with a 1 mm slit, and line it up with the first rollers.",
    )
    _check_place(station, "Stage beam", beam, "stage_mm", machine.stage_mm)
    _check_place(station, "Stage centre", centre, "stage_mm", machine.stage_mm)
    coast = max(abs(one.x_mm + centre - machine.stage_mm) for one in passes)
    room = (STAGE_LENGTH_MM - machine.longest_note_mm) / 2 - _SKEW_ROOM_MM
    dialogue.check(
        "Stopping",
        f"within {coast:.1f} mm of its mark",
        coast <= room,
        f"The longest note has {room:g} mm to spare. Slow the motor, so that it coasts less.",
    )
    dialogue.check(
        "Speed",
        f"{speed:.0f} mm/s; {seconds:.2f} s from the inlet to the stage",
        0.6 <= speed / machine.feed_mm_per_s <= 1.5,
        f"Set machine.feed_mm_per_s to {speed:.0f}.",
    )
    dialogue.conclude()
    return measured


def _check_place(station: Station, name: str, found_mm: float, key: str, set_mm: float) -> None:
    """The config's rules about the path hold only if its figures are near the truth."""
    station.dialogue.check(
        name,
        f"{found_mm:.1f} mm from the inlet beam; the config says {set_mm:g}",
        abs(found_mm - set_mm) <= station.machine.travel_tolerance_mm,
        f"Move it to where the config says, or set machine.{key} to {found_mm:.0f}.",
    )


def _stack(station: Station, transport: Transport, measured: Feed, length_mm: float) -> Feed:
    remedy = "Check that its solenoid pulls in, the exit beam, and machine.exit_mm."
    with _trying(station, "Accept gate", remedy):
        transport.stack(length_mm)
    station.dialogue.check(
        "Accept gate", f"lets a gauge into the cashbox in {transport.seconds:.2f} s"
    )
    exit_mm = measured.mm_per_count * (transport.counts_to(Input.EXIT) or 0)
    _check_place(station, "Exit beam", exit_mm, "exit_mm", station.machine.exit_mm)
    return replace(measured, exit_beam_mm=exit_mm, to_exit_s=transport.seconds)
