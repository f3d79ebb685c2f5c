"""The `check` step: how far the rig has drifted since it was calibrated. It saves nothing."""

from notegate.recognition.references import findings
from notegate.recognition.stage import StageReader
from notegate_calibration.bench.dialogue import StepFailed
from notegate_calibration.bench.light import check_flatness
from notegate_calibration.bench.pieces import Flat
from notegate_calibration.bench.station import Station, named, rgb_of

DRIFTED_FLAT_WITHIN = 0.08


def check(station: Station, *, card: bool = False) -> None:
    """What the acceptor checks by itself and, with `card`, the flat field too."""
    station.begin("Check", "optics", "light")
    dialogue, cameras = station.dialogue, station.calibration.cameras
    dialogue.tell(f"Comparing with the calibration of {station.calibration.measured['light']}.")
    station.lay(None)
    for number, (camera, white, uv) in enumerate(zip(cameras, *station.frames(), strict=True)):
        reader = StageReader(camera)
        lamps = reader.take(white, uv)
        dialogue.section.pictures[named("The empty stage", number)] = rgb_of(white)
        for finding in findings(lamps, reader.wear()):
            dialogue.check(named(finding.name, number), *finding[1:])
    if card:
        station.lay(Flat.WHITE_CARD)
        for number, camera in enumerate(cameras):
            check_flatness(station, number, camera.geometry, camera.light.flat, DRIFTED_FLAT_WITHIN)
        station.lay(None)
    if failed := dialogue.failed:
        raise StepFailed(f"the rig needs service: {failed}")
