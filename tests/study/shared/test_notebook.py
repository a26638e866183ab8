from pathlib import Path

import jupytext
import nbformat
import papermill
import pytest

from ctg_lib import InputError
from ctg_study.shared.notebook import check_parameters
from tools.book.executing import notebooks

NOTEBOOKS = notebooks(Path(__file__).parents[3])
DEFAULTS = 'flag: bool = True\nwords: int = 5\nprompt: str = "Hi"'


def check(injected):
    cells = [DEFAULTS, f"# Parameters\n{injected}"]
    namespace = {"In": cells}
    exec("\n".join(cells), namespace)
    return check_parameters(namespace, "01_topic"), namespace


def test_false_means_false_and_the_command_is_kept():
    command, namespace = check('flag = "false"\nprompt = "a b"')
    assert namespace["flag"] is False
    assert command == "papermill notebooks/01_topic.ipynb out.ipynb -p flag false -p prompt 'a b'"


@pytest.mark.parametrize(
    ("injected", "message"),
    [
        ("wrods = 5", "did you mean 'words'"),
        ('flag = "maybe"', "flag"),
        ("words = 2.5", "words"),
        ("words = True", "words"),
        ("prompt = 1984", "-r prompt"),
    ],
)
def test_bad_parameters(injected, message):
    with pytest.raises(InputError, match=message):
        check(injected)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_clean_paired_and_list_their_parameters(path):
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert [cell.source for cell in cells] == [
        cell.source for cell in jupytext.read(path.with_suffix(".md")).cells
    ]
    [declared] = [cell.source for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    listed = papermill.inspect_notebook(path)
    assert list(listed) == [line.partition(":")[0] for line in declared.splitlines()]
    assert all(parameter["help"] for parameter in listed.values())


@pytest.mark.slow
def test_a_misspelt_parameter_fails_a_real_notebook(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="did you mean 'items'"):
        papermill.execute_notebook(NOTEBOOKS[0], tmp_path / "out.ipynb", {"itmes": 5}, cwd=tmp_path)
