"""The files of a machine that is ready to take money."""

from dataclasses import replace

from msgspec import structs

from notegate.config.calibration import STEPS, nominal_calibration, save_calibration
from notegate.recognition.pack import shipped_pack

# Slow and patient, since the machine moves in real time however busy the computer is.
SLOW_MACHINE = """
[machine]
feed_mm_per_s = 100
move_timeout_s = 10
stall_s = 2
camera_timeout_s = 5
"""


def play_money():
    """The test notes under the code for no currency, since a real machine refuses XTS."""
    pack = shipped_pack("XTS")
    renamed = {note: replace(note, currency="XXX") for note in pack.denominations}
    faces = tuple(replace(face, denomination=renamed[face.denomination]) for face in pack.faces)
    return replace(pack, faces=faces, sizes={renamed[n]: size for n, size in pack.sizes.items()})


def set_up(state):
    state.mkdir(exist_ok=True)
    play_money().save(state / "notes.pack")
    measured = dict.fromkeys(STEPS, "2027-01-01")
    calibration = structs.replace(nominal_calibration(), measured=measured, simulated=False)
    save_calibration(calibration, state / "calibration.json")
