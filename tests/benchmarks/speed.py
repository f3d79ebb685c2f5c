"""Every speed target in one table. Name some parts to run only those."""

import argparse
import importlib
import platform

from tests.benchmarks.table import show

PARTS = ("side_by_side", "large_pack", "recognise_folder", "service", "web")
"""Modules beside this one. Each has ``rows()``, and may print tables of its own on the way."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}: choose from {', '.join(PARTS)}")
    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    rows = []
    for part in parts:
        rows += importlib.import_module(f"tests.benchmarks.{part}").rows()
    show(rows)
    print(f"{sum(row.met for row in rows)} of {len(rows)} targets met")


if __name__ == "__main__":
    main()
