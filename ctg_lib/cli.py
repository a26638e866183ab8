"""The `ctg` program: it picks a command, and turns errors into one line and an exit status."""

import argparse
import errno
import io
import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ctg_lib.commands import count, data, measure, score, style, write
from ctg_lib.errors import InputError

_COMMANDS = {
    "write": (write, "write a text of a given length and style"),
    "style": (style, "write a short text with given attributes"),
    "count": (count, "count the words or characters of files"),
    "measure": (measure, "measure the attributes of texts"),
    "score": (score, "compare any systems' outputs"),
    "data": (data, "manage the public data sets"),
}
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141  # the last two are what a shell gives for those signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def make_parser() -> argparse.ArgumentParser:
    """Build the parser for every command."""
    parser = _Parser(prog="ctg", description="Controlled text generation.", allow_abbrev=False)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, allow_abbrev=False)
        subparser.set_defaults(run=module.run)
        module.add_arguments(subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return 0, or 1 if a text is empty or has missed its length, or 2 for bad input."""
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe or a file would not get UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = make_parser().parse_args(argv, argparse.Namespace(line=shlex.join(["ctg", *argv])))
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"ctg: warning: {message}", file=sys.stderr)
            status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more on exit
        return _PIPE_CLOSED
    except (InputError, OSError) as error:
        is_full = isinstance(error, OSError) and error.errno in _DISK_FULL
        print(f"ctg: {error}{': make room, and run again to resume' * is_full}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


if __name__ == "__main__":
    sys.exit(main())
