"""Running a notebook's code and its tests, so that a hang or a crash costs only the step that caused it.

The code runs one statement at a time in a child process. If a step does not come back, the child is killed,
and a new one starts again without that step. Unlike an interrupt, this also stops a loop that catches every
exception, and a call that is stuck in C.

This file is copied into the Gradescope bundle, so it imports nothing from this project.
"""

import ast
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

import psutil
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from otter.test_files.exception_test import ExceptionTestFile
from traitlets.config import Config

SECONDS = 10.0
_MAX_GIGABYTES = 2
_CHECK = re.compile(r"grader\.check(_all)?\(")


@dataclass(frozen=True, eq=False)
class _Statement:
    cell: int
    source: str


@dataclass(frozen=True, eq=False)
class Test:
    """The test case at `position` in the otter test file `source`."""

    question: str
    source: str
    position: int
    hidden: bool
    points: float


@dataclass
class Report:
    """Why each test failed, or "" if it passed, and what went wrong in each cell that had a fault."""

    faults: dict[Test, str] = field(default_factory=dict)
    cell_faults: dict[int, str] = field(default_factory=dict)
    stopped: list[str] = field(default_factory=list)

    def scores(self) -> dict[str, float]:
        """Return each question's marks."""
        scores = dict.fromkeys((test.question for test in self.faults), 0.0)
        for test, fault in self.faults.items():
            scores[test.question] += 0 if fault else test.points
        return scores

    def possible(self) -> float:
        """Return the marks of a perfect notebook."""
        return sum(test.points for test in self.faults)


class _Stopped(Exception):
    """A step hung, filled the memory, or ended its process."""


class _Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """Accept `%matplotlib inline`, although there is no screen."""


def _perform(step: _Statement | Test, shell: InteractiveShell) -> str:
    """Run a step, and return its fault or "". A hidden test's own message could show its cases."""
    if isinstance(step, _Statement):
        result = shell.run_cell(step.source, silent=True)
        error = result.error_before_exec or result.error_in_exec
        return "" if error is None else f"raised {type(error).__name__}: {str(error)[:200]}"
    if not callable(shell.user_ns.get(step.question)):
        return f"There is no function named {step.question}."
    tests = ExceptionTestFile.from_string(step.source)
    tests.test_cases = [tests.test_cases[step.position]]
    tests.run(shell.user_ns)
    [outcome] = tests.test_case_results
    if outcome.passed:
        return ""
    if step.hidden:
        return "At least one case gave a wrong result or raised an error."
    return outcome.message.split("\n", 2)[-1].strip()[:2000]


def _serve(connection: Connection, folder: str) -> None:
    """Perform each step that arrives, in the child process, with its output thrown away."""
    os.chdir(folder)
    os.environ.update(MPLBACKEND="agg", IPYTHONDIR=folder)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    connection.send("ready")
    while True:
        connection.send(_perform(connection.recv(), shell))


@contextmanager
def _child(seconds: float) -> Iterator[Callable[[_Statement | Test], str]]:
    """Start a child in an empty folder, and give a function that performs a step there or raises _Stopped."""
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(["otter", "pandas", __name__])  # so that a restart takes a moment
    ours, theirs = context.Pipe()

    def perform(step: _Statement | Test) -> str:
        deadline = time.monotonic() + seconds
        try:
            ours.send(step)
            while not ours.poll(0.1):
                if time.monotonic() > deadline:
                    raise _Stopped(f"did not finish in {seconds:g} s")
                if watched.memory_info().rss > _MAX_GIGABYTES * 2**30:
                    raise _Stopped(f"used more than {_MAX_GIGABYTES} GB of memory")
            return ours.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise _Stopped("ended Python") from None

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ours:
        process = context.Process(target=_serve, args=(theirs, folder))
        process.start()
        theirs.close()
        watched = psutil.Process(process.pid)
        try:
            ours.recv()
            yield perform
        finally:
            with suppress(psutil.NoSuchProcess):
                for running in (*watched.children(recursive=True), watched):
                    with suppress(psutil.NoSuchProcess):
                        running.kill()
            process.join()


def _statements(cells: Sequence[str], report: Report) -> Iterator[_Statement]:
    """Yield the top-level statements of the code cells, and report any cell that is not Python."""
    for number, cell in enumerate(cells, start=1):
        try:
            nodes = ast.parse(TransformerManager().transform_cell(cell)).body
            yield from [_Statement(number, ast.unparse(node)) for node in nodes]
        except (SyntaxError, ValueError, RuntimeError) as error:
            report.cell_faults[number] = f"could not be read: {error}"


def _steps(statements: Sequence[_Statement], tests: Sequence[Test]) -> list[_Statement | Test]:
    """Put each test where the student last defined or checked its function, or at the end if never checked.

    That is where the student saw it pass, before an experiment could reuse the function's name.
    """
    places: dict[_Statement | Test, int] = {
        own: place for place, own in enumerate(statements) if not _CHECK.match(own.source)
    }
    for test in tests:
        check, definition = f"grader.check({test.question!r})", f"def {test.question}("
        own = [place for place, one in enumerate(statements) if one.source.startswith((check, definition))]
        is_checked = any(one.source.startswith(check) for one in statements)
        places[test] = own[-1] if is_checked else len(statements)
    return sorted(places, key=places.__getitem__)


def run(cells: Sequence[str], test_files: Mapping[str, str], seconds: float) -> Report:
    """Run code cells and otter's test files, by question, with `seconds` for each statement and each test."""
    tests = [
        Test(question, source, position, case.hidden, case.points)
        for question, source in test_files.items()
        for position, case in enumerate(ExceptionTestFile.from_string(source).test_cases)
    ]
    report = Report()
    steps = _steps(list(_statements(cells, report)), tests)
    while len(report.faults) < len(tests):
        with _child(seconds) as perform:
            for step in list(steps):
                try:
                    fault, is_lost = perform(step), False
                except _Stopped as reason:
                    fault, is_lost = str(reason), True
                if isinstance(step, Test):
                    report.faults[step] = f"The function {fault}." if is_lost else fault
                elif fault:
                    report.cell_faults.setdefault(step.cell, fault)
                if is_lost:
                    where = step.question if isinstance(step, Test) else f"code cell {step.cell}"
                    report.stopped.append(f"{where} {fault}")
                if is_lost or isinstance(step, Test):
                    steps.remove(step)
                if is_lost or len(report.faults) == len(tests):
                    break
    return report
