"""Notegate's bench: calibrate a rig and teach it a currency."""

from collections.abc import Sequence

from notegate.cli.dispatch import dispatch

COMMANDS = {
    "wizard": "every step below in order, from a bare rig to taking notes",
    "sheet": "write the printable targets, gauges and test notes",
    "optics": "measure focus, scale, distortion and the stage's place",
    "light": "set exposure, white balance, flat field and the ultraviolet limit",
    "feed": "measure the encoder, the beams and the actuators",
    "capture": "photograph and measure notes for enrolment",
    "enrol": "make a pack from pictures of notes, or add them to one",
    "remove": "take values out of a pack",
    "evaluate": "score a pack on labelled pictures",
    "check": "measure drift since calibration",
}


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("notegate-calibrate", __name__, COMMANDS, argv)
