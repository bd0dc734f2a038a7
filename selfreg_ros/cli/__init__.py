"""`python -m selfreg_ros`. A module here with `add_arguments` and `command` is a command."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from selfreg_ros.errors import BAD_INPUT_EXIT, BROKEN_PIPE_EXIT, INTERRUPTED_EXIT, InputError
from selfreg_ros.plugins import Plugins

PROGRAM = "python -m selfreg_ros"


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, like every other bad input."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' words, in any locale
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return BROKEN_PIPE_EXIT
    except (InputError, OSError) as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return BAD_INPUT_EXIT
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED_EXIT


def _dispatch(words: list[str]) -> int:
    commands = Plugins(__name__, "command")
    if not words or words[0] in ("-h", "--help"):
        print(f"usage: {PROGRAM} COMMAND [--help]\n\ncommands:\n{commands.listing()}")
        return 0
    name, *rest = words
    if name not in commands:
        raise InputError(f"there is no command '{name}'; choose from {', '.join(commands.names)}")
    module = commands.load(name)
    parser = Parser(prog=f"{PROGRAM} {name}", description=module.__doc__)
    module.add_arguments(parser)
    return module.command(parser.parse_args(rest)) or 0
