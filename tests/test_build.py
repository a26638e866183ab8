import shutil
import subprocess
from pathlib import Path

import nbformat
import papermill
import pytest

from tools.build_book import execute_chapters, render


@pytest.fixture
def project(tmp_path):
    for folder in ("notebooks", "ctg_lib", "book"):
        (tmp_path / folder).mkdir()
    (tmp_path / "environment.yml").touch()
    return tmp_path


def write_chapter(project, code):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel)
    nbformat.write(notebook, project / "notebooks" / "01.ipynb")


def test_a_chapter_reruns_only_after_a_change(project):
    write_chapter(project, "open('runs', 'a').write('x')")
    execute_chapters(project)
    execute_chapters(project)
    assert (project / "runs").read_text() == "x"
    (project / "ctg_lib" / "new.py").touch()
    execute_chapters(project)
    assert (project / "runs").read_text() == "xx"


def test_a_failed_cell_fails_every_build(project):
    write_chapter(project, "1 / 0")
    for _ in range(2):
        with pytest.raises(papermill.PapermillExecutionError):
            execute_chapters(project)


def test_a_warning_fails_the_build(project):
    (project / "_config.yml").write_text("title: Test\n")
    (project / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    (project / "book" / "page.md").write_text("# Page\n")
    render(project, [])
    assert (project / "_build" / "html" / "index.html").exists()
    (project / "book" / "page.md").write_text("# Page\n\n{doc}`missing`\n")
    with pytest.raises(subprocess.CalledProcessError):
        render(project, [])


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_says_how_to_get_conda(project):
    shutil.copy(Path(__file__).parents[1] / "Makefile", project)
    done = subprocess.run(["make", "book", "CONDA="], cwd=project, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Install micromamba, mamba or conda" in done.stderr
