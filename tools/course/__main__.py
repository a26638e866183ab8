"""python -m tools.course build, or: python -m tools.course grade 1_counting FOLDER grades.csv"""

import argparse
import os
import secrets
from pathlib import Path

from ctg_lib.errors import InputError
from tools.course.building import build
from tools.course.grading import grade
from tools.course.reporting import encodable, outputs, write_reports
from tools.course.running import SECONDS
from tools.course.source import assignments
from tools.course.submissions import handed_in

_ROOT = Path(__file__).parents[2]
_BUILT = _ROOT / "_build" / "assignments"


def _secret() -> str:
    """Return the seed of the rules and hidden cases. It is made once and kept, so every build is the same."""
    if given := os.environ.get("CTG_COURSE_SECRET"):
        return given
    if not (path := _ROOT / ".course-secret").exists():
        path.write_text(secrets.token_hex())
    return path.read_text("utf-8-sig").strip()


def _build(_: argparse.Namespace) -> None:
    for assignment in assignments():
        build(assignment, _secret(), _BUILT)
    print(f"Hand out {_BUILT / 'student'}, and keep {_BUILT / 'instructor'}.")


def _grade(args: argparse.Namespace) -> None:
    if not (bundle := _BUILT / "instructor" / f"{args.name}.zip").exists():
        raise InputError(f"{bundle} is missing: run make assignments first")
    if args.output.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"cannot write {args.output}: name a .csv or .xlsx file")
    if taken := [path for path in outputs(args.output) if path.exists()]:
        raise InputError(f"{taken[0]} exists, and may hold your marking: choose another name for the grades")
    if not args.seconds > 0:
        raise InputError("--seconds must be more than 0")
    names, grades = handed_in(args.folder), {}
    for number, name in enumerate(names, start=1):
        print(f"[{number}/{len(names)}] {encodable(str(name))}: ", end="", flush=True)
        grades[name] = grade(args.folder / name, bundle, args.seconds)
        print(grades[name].status)
    write_reports(args.output, grades)
    graded = sum(own.report is not None for own in grades.values())
    print(f"{graded} of {len(grades)} graded, and {len(grades) - graded} flagged for you to look at.")
    print("Grades: {}\nWritten answers: {}\nFeedback: {}".format(*outputs(args.output)))


parser = argparse.ArgumentParser(prog="python -m tools.course")
commands = parser.add_subparsers(required=True)
commands.add_parser("build", help="write the assignments into _build/assignments").set_defaults(run=_build)
grader = commands.add_parser("grade", help="grade a folder of notebooks")
grader.set_defaults(run=_grade)
grader.add_argument("name", choices=[assignment.name for assignment in assignments()])
grader.add_argument("folder", type=Path)
grader.add_argument("output", type=Path, help="a .csv or .xlsx file")
grader.add_argument(
    "--seconds", type=float, default=SECONDS, help="for each statement and each test (default: %(default)s)"
)
arguments = parser.parse_args()
try:
    arguments.run(arguments)
except InputError as error:
    parser.exit(2, f"{error}\n")
