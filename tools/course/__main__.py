"""python -m tools.course build, or: python -m tools.course grade 1_counting FOLDER grades.csv"""

import argparse
import os
import secrets
from pathlib import Path

from ctg_lib.errors import InputError
from ctg_lib.io.sheets import write_table
from tools.course.building import build
from tools.course.grading import grade_folder
from tools.course.source import assignments

_ROOT = Path(__file__).parents[2]
_BUILT = _ROOT / "_build" / "assignments"


def _secret() -> str:
    """Return the seed of the hidden cases. It is made once and kept, so every build has the same cases."""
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
    if args.output.exists() or args.output.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"cannot write {args.output}: name a .csv or .xlsx file that does not exist yet")
    grades = grade_folder(args.folder, bundle, args.seconds)
    write_table(args.output, grades)
    print(f"{sum(row['status'] == 'graded' for row in grades)} of {len(grades)} graded: see {args.output}")


parser = argparse.ArgumentParser(prog="python -m tools.course")
commands = parser.add_subparsers(required=True)
commands.add_parser("build", help="write the assignments into _build/assignments").set_defaults(run=_build)
grader = commands.add_parser("grade", help="grade a folder of notebooks")
grader.set_defaults(run=_grade)
grader.add_argument("name", choices=[assignment.path.stem for assignment in assignments()])
grader.add_argument("folder", type=Path)
grader.add_argument("output", type=Path, help="a .csv or .xlsx file")
grader.add_argument("--seconds", type=float, default=60, help="for each notebook (default: %(default)s)")
arguments = parser.parse_args()
try:
    arguments.run(arguments)
except InputError as error:
    parser.exit(2, f"{error}\n")
