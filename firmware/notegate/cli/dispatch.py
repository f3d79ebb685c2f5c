"""A command line made of one module per subcommand, of which only the chosen one is imported.

Each module has ``add_arguments(parser)`` and ``run(args) -> int``, and its docstring is its help.
It imports numpy, OpenCV and numba inside ``run``, so that ``--help`` stays quick.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Mapping, Sequence

from notegate.errors import NotegateError


def complain(error: NotegateError | OSError) -> None:
    """Print one line that names the thing and the cause."""
    named = isinstance(error, OSError) and error.filename is not None
    text = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else error
    print(f"error: {text}", file=sys.stderr)


class Complaints:
    """Reports each bad input and lets the command go on with the others."""

    status = 0

    def __call__(self, error: NotegateError) -> None:
        complain(error)
        self.status = 1


def dispatch(
    program: str, package: str, commands: Mapping[str, str], argv: Sequence[str] | None
) -> int:
    """Run the subcommand that `argv` names and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog=program, description=sys.modules[package].__doc__)
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in commands.items():
        command = choices.add_parser(name, help=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"{package}.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    args = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be in any encoding.
    try:
        return int(args.run(args))
    except BrokenPipeError:
        # The reader left, as `head` does. Keep the flush at exit from complaining too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (NotegateError, OSError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
