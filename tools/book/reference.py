"""Reference pages, generated from the command's parser and the notebooks themselves."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import nbformat
import papermill

from ctg_lib.cli import make_parser

_PARAMETERS = """\
# Notebook parameters

Pass any of these with `-p NAME VALUE`, as in {doc}`../manual/experiments`. Each time is that of
the one run that made this book, with its defaults, beside another notebook."""


def _commands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    """Yield the parser of each command that has no subcommands."""
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for command in group.choices.values():
            yield from _commands(command)


def commands_page() -> str:
    """Return a Markdown page with every command's help."""
    parts = ["# Commands", "This is what each prints with `--help`."]
    for command in _commands(make_parser()):
        command.formatter_class = partial(argparse.HelpFormatter, width=86)
        parts += [f"## {command.prog}", f"```text\n{command.format_help()}```"]
    return "\n\n".join(parts)


def parameters_page(executed: Sequence[Path]) -> str:
    """Return a Markdown page with every executed notebook's parameters and running time."""
    parts = [_PARAMETERS]
    for path in executed:
        seconds = nbformat.read(path, 4).metadata.papermill.duration
        rows = [
            f"- **`{name}`** `= {about['default']}`: {about['help']}"
            for name, about in papermill.inspect_notebook(path).items()
        ]
        parts += [
            f"## {path.stem.replace('_', ' ').capitalize()}",
            f"{{doc}}`{path.name} </notebooks/{path.stem}>` ran in {seconds:.0f} seconds.",
            "\n".join(rows),
        ]
    return "\n\n".join(parts)


def pages(executed: Sequence[Path]) -> dict[str, str]:
    """Return the generated pages, by their paths in the book."""
    return {
        "book/reference/commands.md": commands_page(),
        "book/reference/parameters.md": parameters_page(executed),
    }
