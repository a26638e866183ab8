"""Building the course, publishing it, and grading what a class hands in."""

import csv
import json
import os
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tools.course import site
from tools.course.building import build, practice_copy
from tools.course.grading import Grade, grade, read_tests
from tools.course.reporting import write_reports
from tools.course.running import run
from tools.course.source import assignments, tag_of
from tools.course.submissions import code_of, handed_in

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ASSIGNMENTS = assignments()
FIRST = ASSIGNMENTS[0]
SECRET = "a secret"
TIMEOUT = 600  # seconds: these tests are not about speed
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda own: own.name)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The path of an assignment's file. Each assignment is built when it is first asked for."""
    folder = tmp_path_factory.mktemp("course")
    build_once = cache(lambda assignment: build(assignment, SECRET, folder))

    def path(assignment, role, suffix=".ipynb"):
        build_once(assignment)
        return folder / role / (assignment.name + suffix)

    return path


@pytest.fixture(scope="module")
def pages():
    return site.pages()


@pytest.fixture
def bundle(built):
    return built(FIRST, "instructor", ".zip")


@pytest.fixture
def solved(built):
    return nbformat.read(built(FIRST, "instructor"), 4)


def cell_of(notebook, text):
    [cell] = [cell for cell in notebook.cells if text in cell.source]
    return cell


def assert_gives_nothing_away(assignment, copy):
    source = "\n".join(cell.source for cell in assignment.cells)
    solutions = "".join(re.findall(r"# BEGIN SOLUTION\n(.*?)# END SOLUTION", source, re.DOTALL))
    answers = "".join(cell.source for cell in assignment.cells if tag_of(cell) == "answer")
    private = [line.strip() for line in (solutions + answers).splitlines() if len(line.strip()) > 30]
    assert len(private) > 10
    assert [line for line in private if line in copy] == []
    assert not re.search(f"test_hidden|cases_|wrong_|ctg_lib|one_of|{SECRET}", copy)


@each_assignment
def test_the_solution_scores_all_and_the_blank_nothing(built, assignment):
    bundle, questions = built(assignment, "instructor", ".zip"), assignment.questions.values()
    full = grade(built(assignment, "instructor"), bundle, TIMEOUT).report
    assert (full.scores(), full.cell_faults) == (dict.fromkeys(questions, 4), {})
    blank = code_of(nbformat.read(built(assignment, "student"), 4).cells)
    assert run(blank, read_tests(bundle), TIMEOUT).scores() == dict.fromkeys(questions, 0)


@each_assignment
def test_no_students_copy_holds_a_solution_answer_or_hidden_test(built, pages, assignment):
    handed_out = nbformat.read(built(assignment, "student"), 4)
    assert_gives_nothing_away(assignment.varied(SECRET), "\n".join(own.source for own in handed_out.cells))
    practice = nbformat.reads(pages[f"book/downloads/{assignment.name}.ipynb"], 4)
    assert_gives_nothing_away(assignment, "\n".join(own.source for own in practice.cells))
    assert_gives_nothing_away(assignment, pages[f"book/assignments/{assignment.name}.md"])


@each_assignment
def test_the_site_gives_each_assignments_chapters_marks_and_background(pages, assignment):
    page, marks = pages[f"book/assignments/{assignment.name}.md"], 4 * len(assignment.questions) + 4
    course = (ROOT / "book" / "course.md").read_text("utf-8")
    [row] = [line for line in course.splitlines() if f"<assignments/{assignment.name}>" in line]
    assert f"has {marks} marks" in page and f"| {marks} |" in row and "**Background.**" in page
    assert f"book/assignments/{assignment.name}\n" in (ROOT / "_toc.yml").read_text("utf-8")
    for stem in assignment.chapters:
        assert stem in page and stem in row and (ROOT / "notebooks" / f"{stem}.md").exists()


STUBBORN = """def stated_count(reply):
    while True:
        try:
            sum(range(10**15))
        except BaseException:
            pass"""


def test_a_hang_costs_only_its_own_question(solved, bundle):
    cell_of(solved, "def stated_count").source = STUBBORN
    cell_of(solved, "def count_words").source += "\nwhile True:\n    print('again')"
    report = run(code_of(solved.cells), read_tests(bundle), seconds=3)
    assert report.scores() == {"count_words": 4, "stated_count": 0, "miscount": 4, "shares": 4}
    assert set(report.stopped) == {"code cell 3 did not finish in 3 s", "stated_count did not finish in 3 s"}


def test_a_crash_or_a_notebooks_habits_cost_no_other_question(solved, bundle):
    cell_of(solved, "def miscount").source = "def miscount(said, true):\n    import os\n    os._exit(1)"
    solved.cells[:0] = map(new_code_cell, ["%matplotlib inline\ninput()", "def broken(:", "exit()"])
    solved.cells.append(new_code_cell("shares = shares(1, {'a': 1})"))
    report = run(code_of(solved.cells), read_tests(bundle), TIMEOUT)
    assert report.scores() == {"count_words": 4, "stated_count": 4, "miscount": 0, "shares": 4}
    assert "EOFError" in report.cell_faults[1] and "could not be read" in report.cell_faults[2]


def test_every_wrong_file_is_flagged_and_gets_no_score(built, solved, bundle, tmp_path):
    files = {
        "a.ipynb.txt": (nbformat.writes(solved), "a misnamed notebook"),
        "b.py": ("def shares(): pass", "not a notebook"),
        "c.zip": ("PK", "an archive"),
        "d.ipynb": ("<html>", "not a notebook"),
        "e.ipynb": ("[]", "not a notebook"),
        "f.ipynb": (built(ASSIGNMENTS[1], "instructor").read_text("utf-8"), "another assignment: 2_markers"),
        "g.ipynb": (nbformat.writes(practice_copy(FIRST)), "the site's practice copy"),
        "h.ipynb": (re.sub(r"variant \w+", "variant 0", nbformat.writes(solved)), "another class's copy"),
        "i.ipynb": (built(FIRST, "student").read_text("utf-8"), "a blank copy"),
        "j.ipynb": (nbformat.writes(nbformat.v4.new_notebook()), "a notebook with none"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "k" / ".ipynb_checkpoints").mkdir(parents=True)
    (tmp_path / ".DS_Store").touch()
    expected = {name: status for name, (_, status) in files.items()} | {"k": "an empty folder"}
    assert list(map(str, handed_in(tmp_path))) == list(expected)
    for name, status in expected.items():
        found = grade(tmp_path / name, bundle, TIMEOUT)
        assert found.status.startswith(status) and found.report is None


def test_an_answer_written_under_the_dots_is_not_taken_for_a_blank(built, bundle, tmp_path):
    notebook = nbformat.read(built(FIRST, "student"), 4)
    cell_of(notebook, "def count_words").source += "\n\n    return 0"
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert grade(tmp_path / "mine.ipynb", bundle, TIMEOUT).status == "graded"


def test_a_student_gets_marks_feedback_and_a_row_in_the_sheet_of_answers(solved, bundle, tmp_path):
    solved.metadata.kernelspec.name = "conda-env-mine-py"
    cell_of(solved, "def shares").source = "def shares(total, causes):\n    return causes\n1 / 0"
    cell_of(solved, "A mark for each point").source = "=1+1 is my answer."
    cell_of(solved, 'groups["always 40"]').outputs = [new_output("stream", text="interval 0: 0.4")]
    solved.cells.append(new_markdown_cell("And more."))
    path = tmp_path / "homework.ipynb"
    path.write_bytes(nbformat.writes(solved).replace("\n", "\r\n").encode("utf-8-sig"))
    grades = {Path("b.py"): Grade("not a notebook"), Path("Zoë 12/1.ipynb"): grade(path, bundle, TIMEOUT)}
    for name in ("grades.csv", "grades.xlsx"):
        write_reports(tmp_path / name, grades)

    def rows(name):
        return list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines(keepends=True)))

    assert [(row["percent"], row["shares"]) for row in rows("grades.csv")] == [("", ""), ("75.0", "0.0")]
    row = rows("grades-answers.csv")[1]
    assert " ".join(row["answer"].split()) == "'=1+1 is my answer. And more."
    assert row["experiment_output"] == "interval 0: 0.4"
    cell = openpyxl.load_workbook(tmp_path / "grades-answers.xlsx").active["C3"]
    assert cell.data_type == "s" and cell.value.startswith("=1+1")
    feedback = (tmp_path / "grades-feedback" / "Zoë 12" / "1.ipynb.feedback.txt").read_text("utf-8")
    assert "12 of 16" in feedback and "Got:      {'identifying': 0.2, 'counting': -0.1}" in feedback
    assert "ZeroDivisionError" in feedback and "planning" not in feedback  # only hidden cases name that cause
    assert "not a notebook" in (tmp_path / "grades-feedback" / "b.py.feedback.txt").read_text("utf-8")


def test_the_gradescope_bundle_grades_away_from_this_project(solved, bundle, tmp_path):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(tmp_path / "source")
    for name in ("submission", "results"):
        (tmp_path / name).mkdir()
    cell_of(solved, "def shares").source = "def shares(total, causes):\n    raise SystemExit"
    nbformat.write(solved, tmp_path / "submission" / "mine.ipynb")
    assert "source/run_otter.py" in (tmp_path / "source" / "run_autograder").read_text()
    command = [sys.executable, tmp_path / "source" / "run_otter.py"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, check=True)
    tests = json.loads((tmp_path / "results" / "results.json").read_text())["tests"]
    assert sum(test["score"] for test in tests) == 12
    assert {(test["max_score"], test["visibility"]) for test in tests} == {(1, "visible"), (3, "hidden")}
