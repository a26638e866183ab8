"""The assignments' sources: their rules, their tests, and what their experiments show."""

import re
from itertools import product

import pytest

from tools.course.cases import hidden_test, public_test
from tools.course.source import Assignment, assignments, tag_of

ASSIGNMENTS = assignments()
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda own: own.name)


def every_variant(assignment):
    """Every set of rules that a secret can choose."""
    private = [values[1:] for values in assignment.options.values()]
    return [
        Assignment(assignment.path, dict(zip(assignment.options, own, strict=True)))
        for own in product(*private)
    ]


def column(assignment, place):
    """The variant that has each rule's value at `place`, where 0 is the public one."""
    return Assignment(assignment.path, {name: values[place] for name, values in assignment.options.items()})


def failure(test, question, function):
    """The error that a test's source raises for a function, or None."""
    try:
        exec(test, {question: function})
    except Exception as error:
        return error
    return None


def both_tests(assignment, index):
    return public_test(assignment, index), hidden_test(assignment, index, "a secret")


def test_there_are_six():
    assert [len(assignment.questions) for assignment in ASSIGNMENTS] == [4, 3, 4, 4, 4, 4]


@each_assignment
def test_the_solutions_give_the_answers_that_are_written_in_the_source(assignment):
    cells = [cell.source for cell in assignment.cells if tag_of(cell) == "public"]
    assert all("expect(" in cell for cell in cells)
    exec("\n".join(cells), dict(assignment.namespace))


@each_assignment
def test_a_secret_chooses_the_same_private_rules_each_time(assignment):
    chosen = [assignment.varied(str(secret)).rules for secret in range(200)]
    assert chosen[0] == assignment.varied("0").rules
    for name, (public, *private) in assignment.options.items():
        assert {rules[name] for rules in chosen} == set(private) - {public} == set(private)


@each_assignment
def test_every_rule_changes_the_statement_and_leaves_no_name_behind(assignment):
    def prose(variant):
        return [cell.source for cell in variant.cells if cell.cell_type == "markdown"]

    for name, values in assignment.options.items():
        assert prose(Assignment(assignment.path, {name: values[1]})) != prose(assignment)
        assert not any(name in cell.source for cell in assignment.cells)


@pytest.mark.slow
@each_assignment
def test_the_public_solution_fails_at_least_half_of_the_questions_whatever_the_secret(assignment):
    varied = [
        index
        for index in assignment.questions
        if column(assignment, 1).cells[index].source != assignment.cells[index].source
    ]
    assert len(varied) >= len(assignment.questions) / 2
    for variant, index in product(every_variant(assignment), varied):
        question = assignment.questions[index]
        for test in both_tests(variant, index):
            assert isinstance(failure(test, question, assignment.namespace[question]), AssertionError)
            assert failure(test, question, variant.namespace[question]) is None


@pytest.mark.slow
@each_assignment
@pytest.mark.parametrize("place", [1, 2, 3])
def test_a_plausible_mistake_or_the_librarys_version_loses_marks(assignment, place):
    variant = column(assignment, place)
    names = variant.namespace
    assert any(f"library_{question}" in names for question in variant.questions.values())
    for index, question in variant.questions.items():
        for answer in filter(None, (names[f"wrong_{question}"], names.get(f"library_{question}"))):
            error = failure(hidden_test(variant, index, "a secret"), question, answer)
            assert error and not isinstance(error, ImportError | NameError | TypeError), answer.__name__


@each_assignment
def test_the_hidden_cases_follow_the_secret(assignment):
    for index in assignment.questions:
        first, again, other = (hidden_test(assignment, index, secret) for secret in "aab")
        assert first == again != other


@each_assignment
def test_a_failed_public_test_shows_what_it_got_beside_what_it_expected(assignment):
    for index, question in assignment.questions.items():
        error = failure(public_test(assignment, index), question, lambda *_, **__: "my result")
        assert re.search(r"Expected: \S.*\n +Got: +'my result'", str(error))


@pytest.fixture(params=[0, *(pytest.param(place, marks=pytest.mark.slow) for place in (1, 2, 3))])
def experiment(request, capsys):
    """Run a variant's solution, and give a reader of the numbers that follow a label in its output."""

    def run(number):
        cells = column(ASSIGNMENTS[number - 1], request.param).cells
        exec(
            "\n".join(own.source for own in cells if own.cell_type == "code" and tag_of(own) != "public"), {}
        )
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
    forks = [after(f"{words}: chance")[1] for words in (15, 30, 60)]
    assert forks == sorted(set(forks))
    assert after(r"(?=\d+ of 200 landed)")[0] / 200 > 0.87  # five standard errors under 95%


def test_sparse_masks_become_rare_as_sampling_confirms(experiment):
    after = experiment(4)
    shares = after("{")[1::2]
    assert 0.06 < shares[0] < 0.08 and 1e-6 < shares[-1] < 1e-5
    assert after("Sampled for b = 5:") == pytest.approx([shares[2]], rel=0.15)


def test_the_mean_keeps_more_of_an_attribute_than_the_maximum(experiment):
    after = experiment(5)
    assert min(after("sharpness 0.01, 0 others:") + after("sharpness 100, 0 others:")) > 0.98
    assert min(after("sharpness 0.01, 11 others:")) > max(after("sharpness 100, 11 others:"))


def test_the_correction_keeps_the_best_method_and_the_interactions_are_chance(experiment):
    after = experiment(6)
    rows = [after(method) for method in ("plain", "implicit", "markergen", "landing")]
    assert max(rows, key=lambda row: row[1]) == max(rows, key=lambda row: row[2])
    assert after(r"\S+ is the slope, or")[0] < 0.1
    low, high, *_ = after("Shuffled, 2.5% to 97.5%:")
    assert low <= after("Found, before and after:")[0] <= high
