"""Run the real loop on the simulated rig.

With no options it feeds test notes and some things that must be refused, as fast as it can. With
--serve or --pty it runs in real time, for a kiosk to drive.
"""

import argparse
from pathlib import Path

from notegate.cli.state import whole_number
from notegate.errors import NotegateError
from notegate.simulator.mishap import Mishap


def _mishap(text: str) -> tuple[Mishap, int]:
    word, at, number = text.partition("@")
    try:
        return Mishap(word.lower().replace("-", "_")), max(whole_number(number), 1) if at else 1
    except ValueError:
        raise argparse.ArgumentTypeError(f"{word[:40]!r} is none of: {', '.join(Mishap)}") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--pack", type=Path, help="default: the shipped XTS pack, or the LKR one with --notes")
    add("--notes", type=Path, metavar="DIR", help="feed each picture under DIR once")
    add("--count", type=whole_number, metavar="N", help="feed N test notes, or at most N pictures")
    add("--seed", type=whole_number, default=0, metavar="N", help="for wear, skew and noise")
    add("--state", type=Path, metavar="DIR", help="keep the journal and the cashbox here")
    add("--json", action="store_true", help="print a line of JSON per finished note")
    add(
        "--config", type=Path, metavar="FILE", help="use its [machine], [serial], [pulse] and [web]"
    )
    add(
        "--fault",
        type=_mishap,
        action="append",
        default=[],
        metavar="NAME[@N]",
        help=f"cause a fault at the Nth note (default: the first): {', '.join(Mishap)}",
    )
    add = parser.add_argument_group("the API and the operator's page").add_argument
    add("--serve", action="store_true", help="serve them until stopped")
    add("--port", type=whole_number, metavar="N", help="default: 8420; 0 takes any free port")
    add("--listen", metavar="ADDRESS", help="default: 127.0.0.1")
    add("--origin", action="append", metavar="URL", help="a web page that may call the API")
    add = parser.add_argument_group("a serial protocol").add_argument
    add(
        "--protocol",
        choices=("ssp", "ccnet", "id003", "pulse"),
        help="speak it on a pseudo-terminal, or print the pulse trains",
    )
    add("--pty", type=Path, metavar="LINK", help="where to put the link to that terminal")


def run(args: argparse.Namespace) -> int:
    if (args.protocol in (None, "pulse")) != (args.pty is None):
        raise NotegateError("--protocol and --pty go together, except that pulse takes no --pty")
    if not args.serve and (args.port, args.listen, args.origin) != (None, None, None):
        raise NotegateError("--port, --listen and --origin need --serve")

    from notegate.cli.simulation import simulate

    return simulate(args)
