import ast
import re
import zipfile

import nbformat
import pytest
from otter.test_files.exception_test import ExceptionTestFile

from tools.course.building import build
from tools.course.grading import grade, grade_folder
from tools.course.source import assignments, tag_of

ASSIGNMENTS = assignments()
PATIENCE = 600  # seconds: these tests are not about speed
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda own: own.path.stem)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for assignment in ASSIGNMENTS:
        build(assignment, "a secret", folder)
    return lambda assignment, role, suffix=".ipynb": folder / role / (assignment.path.stem + suffix)


def test_there_are_six():
    assert [len(assignment.questions) for assignment in ASSIGNMENTS] == [4, 3, 4, 4, 4, 4]


@each_assignment
@pytest.mark.slow
def test_the_solution_scores_all_and_the_blank_nothing(built, assignment):
    bundle = built(assignment, "instructor", ".zip")
    full, blank = (grade(built(assignment, role), bundle, PATIENCE) for role in ("instructor", "student"))
    assert full == {"status": "graded", "percent": 100} | dict.fromkeys(assignment.questions.values(), 4)
    assert (blank["status"], blank["percent"]) == ("graded", 0)


@each_assignment
@pytest.mark.slow
def test_a_plausible_mistake_or_the_librarys_version_loses_marks(built, assignment):
    names = assignment.namespace
    assert any(f"library_{question}" in names for question in assignment.questions.values())
    with zipfile.ZipFile(built(assignment, "instructor", ".zip")) as bundle:
        for question in assignment.questions.values():
            for answer in filter(None, (names[f"wrong_{question}"], names.get(f"library_{question}"))):
                tests = ExceptionTestFile.from_string(bundle.read(f"tests/{question}.py").decode())
                tests.run({question: answer})
                assert not tests.test_case_results[-1].passed, answer.__name__
                assert not re.search("ImportError|NameError|TypeError", tests.test_case_results[-1].message)


@each_assignment
@pytest.mark.slow
def test_a_student_copy_holds_no_solution_answer_or_hidden_test(built, assignment):
    copy = "\n".join(cell.source for cell in nbformat.read(built(assignment, "student"), 4).cells)
    source = assignment.path.read_text("utf-8")
    solutions = "".join(re.findall(r"# BEGIN SOLUTION\n(.*?)# END SOLUTION", source, re.DOTALL))
    answers = "".join(cell.source for cell in assignment.cells if tag_of(cell) == "answer")
    secret = [line.strip() for line in (solutions + answers).splitlines() if len(line.strip()) > 30]
    assert len(secret) > 10
    assert [line for line in secret if line in copy] == []
    assert not re.search("test_hidden|cases_|wrong_|ctg_lib|a secret", copy)


@each_assignment
def test_the_hidden_cases_follow_the_secret(assignment):
    for place in assignment.questions:
        first, again, other = (assignment.hidden_test(place, secret) for secret in "aab")
        assert first == again != other
        ast.parse(first)


@each_assignment
def test_the_experiment_runs(assignment, capsys):
    names = {}
    exec(assignment.path.read_text("utf-8"), names)
    assert re.search(r"\d", capsys.readouterr().out)


@pytest.mark.slow
def test_a_folder_as_students_hand_it_in(built, tmp_path):
    first, bundle = ASSIGNMENTS[0], built(ASSIGNMENTS[0], "instructor", ".zip")
    notebook = nbformat.read(built(first, "instructor"), 4)
    notebook.metadata.kernelspec.name = "conda-env-mine-py"
    [answer] = [cell for cell in notebook.cells if cell.source.startswith("def shares")]
    answer.source = "def shares(total, causes):\n    return causes\n1 / 0"
    for name in ("Zoë 12/homework (1).ipynb", ".ipynb_checkpoints/old.ipynb"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(nbformat.writes(notebook).replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "page.ipynb").write_text("<html>")
    found = [
        (row["file"], row["status"], row.get("percent")) for row in grade_folder(tmp_path, bundle, PATIENCE)
    ]
    assert found == [("Zoë 12/homework (1).ipynb", "graded", 75), ("page.ipynb", "not a notebook", None)]

    notebook.cells.insert(0, nbformat.v4.new_code_cell("while True:\n    pass"))
    nbformat.write(notebook, tmp_path / "loop.ipynb")
    assert grade(tmp_path / "loop.ipynb", bundle, seconds=8) == {"status": "timed out after 8 s"}
