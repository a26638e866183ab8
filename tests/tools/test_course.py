import ast
import re
import zipfile
from functools import cache

import nbformat
import pytest
from otter.test_files.exception_test import ExceptionTestFile

from tools.course.building import build
from tools.course.grading import grade, grade_folder
from tools.course.source import assignments, tag_of

ASSIGNMENTS = assignments()
TIMEOUT = 600  # seconds: these tests are not about speed
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda own: own.path.stem)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The path of an assignment's file. Each assignment is built when it is first asked for."""
    folder = tmp_path_factory.mktemp("course")
    build_once = cache(lambda assignment: build(assignment, "a secret", folder))

    def path(assignment, role, suffix=".ipynb"):
        build_once(assignment)
        return folder / role / (assignment.path.stem + suffix)

    return path


def test_there_are_six():
    assert [len(assignment.questions) for assignment in ASSIGNMENTS] == [4, 3, 4, 4, 4, 4]


@pytest.mark.slow
@each_assignment
def test_the_solution_scores_all(built, assignment):
    full = grade(built(assignment, "instructor"), built(assignment, "instructor", ".zip"), TIMEOUT)
    assert full == {"status": "graded", "percent": 100} | dict.fromkeys(assignment.questions.values(), 4)


@pytest.mark.slow
@each_assignment
def test_the_blank_passes_no_test(built, assignment):
    cells = nbformat.read(built(assignment, "student"), 4).cells
    with zipfile.ZipFile(built(assignment, "instructor", ".zip")) as bundle:
        for question in assignment.questions.values():
            [blank] = [cell.source for cell in cells if re.search(f"(?m)^def {question}\\(", cell.source)]
            exec(blank, names := dict(assignment.namespace))
            tests = ExceptionTestFile.from_string(bundle.read(f"tests/{question}.py").decode())
            tests.run(names)
            assert [result.passed for result in tests.test_case_results] == [False, False]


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
    for index in assignment.questions:
        first, again, other = (assignment.hidden_test(index, secret) for secret in "aab")
        assert first == again != other
        ast.parse(first)


@pytest.fixture
def experiment(capsys):
    """Run an assignment's solution, and give a reader of the numbers that follow a label in its output."""

    def run(number):
        exec(ASSIGNMENTS[number - 1].path.read_text("utf-8"), {})
        printed = capsys.readouterr().out

        def numbers_after(label):
            [rest] = re.findall(f"^{label}(.*)", printed, re.MULTILINE)
            return [float(number) for number in re.findall(r"\d+\.?\d*(?:e-\d+)?", rest)]

        return numbers_after

    return run


# Each experiment must show what its marking scheme tells the instructor to expect.


def test_no_interval_of_markers_beats_a_constant_guess(experiment):
    after = experiment(1)
    _, _, low, _ = after("always 40")
    assert all(after(f"interval {interval} ")[-1] > low for interval in (0, 1, 4, 16))


def test_base_2_is_the_best_schedule_and_the_real_model_is_far_worse(experiment):
    after = experiment(2)
    best, regular, sparse, unmarked = map(after, ("base 2:", "every 10:", "base 4:", "none:"))
    assert best[0] < regular[0] < sparse[0] < unmarked[0] < after("markers")[0]
    assert best[-1] < regular[-1]


def test_the_forks_needed_grow_with_distance_and_suffice(experiment):
    after = experiment(3)
    forks = [after(f"{words}: chance")[1] for words in (5, 15, 30, 60)]
    assert forks == sorted(set(forks))
    assert after(r"(?=\d+ of 200 landed)")[0] / 200 == pytest.approx(0.95, abs=0.05)


def test_sparse_masks_become_rare_as_sampling_confirms(experiment):
    after = experiment(4)
    shares = after("{")[1::2]
    assert shares[0] == pytest.approx(0.08, abs=0.005) and 1e-6 < shares[-1] < 1e-5
    assert after("Sampled for b = 5:") == pytest.approx([shares[2]], rel=0.15)


def test_the_mean_keeps_more_of_an_attribute_than_the_maximum(experiment):
    after = experiment(5)
    assert min(after("sharpness 0.01, 0 others:") + after("sharpness 100, 0 others:")) > 0.98
    assert min(after("sharpness 0.01, 11 others:")) > max(after("sharpness 100, 11 others:"))


def test_the_correction_keeps_the_best_method_and_the_interactions_are_chance(experiment):
    after = experiment(6)
    rows = [after(method) for method in ("plain", "implicit", "markergen", "landing")]
    assert max(rows, key=lambda row: row[1]) == max(rows, key=lambda row: row[2])
    assert after(r"(?=\S+ points a doubling)")[0] < 0.1
    low, high, *_ = after("Shuffled, 2.5% to 97.5%:")
    assert low <= after("Found, before and after:")[0] <= high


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
        (row["file"], row["status"], row.get("percent")) for row in grade_folder(tmp_path, bundle, TIMEOUT)
    ]
    assert found == [("Zoë 12/homework (1).ipynb", "graded", 75), ("page.ipynb", "not a notebook", None)]

    notebook.cells.insert(0, nbformat.v4.new_code_cell("while True:\n    pass"))
    nbformat.write(notebook, tmp_path / "loop.ipynb")
    assert grade(tmp_path / "loop.ipynb", bundle, seconds=8) == {"status": "timed out after 8 s"}
