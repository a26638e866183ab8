import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from tools.book import colab, reference
from tools.book.executing import execute_chapters
from tools.book.rendering import render


@pytest.fixture
def project(tmp_path):
    for folder in ("notebooks", "ctg_lib", "book"):
        (tmp_path / folder).mkdir()
    (tmp_path / "environment.yml").touch()
    return tmp_path


def write_chapter(project, code):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    cells = [nbformat.v4.new_markdown_cell("# Chapter"), nbformat.v4.new_code_cell(code)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    nbformat.write(notebook, project / "notebooks" / "01.ipynb")


@pytest.mark.slow
def test_a_chapter_reruns_only_after_a_change(project):
    write_chapter(project, "open('runs', 'a').write('x')")
    execute_chapters(project)
    execute_chapters(project)
    assert (project / "runs").read_text() == "x"
    (project / "ctg_lib" / "new.py").touch()
    execute_chapters(project)
    assert (project / "runs").read_text() == "xx"


@pytest.mark.slow
def test_a_failed_cell_fails_every_build(project):
    write_chapter(project, "1 / 0")
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            execute_chapters(project)


@pytest.mark.slow
def test_a_warning_fails_the_build(project):
    (project / "_config.yml").write_text("title: Test\n")
    (project / "_toc.yml").write_text("format: jb-book\nroot: book/page\n")
    (project / "book" / "page.md").write_text("# Page\n")
    render(project, [], {})
    assert (project / "_build" / "html" / "index.html").exists()
    (project / "book" / "page.md").write_text("# Page\n\n{doc}`missing`\n")
    with pytest.raises(subprocess.CalledProcessError):
        render(project, [], {})


@pytest.mark.slow
def test_a_published_chapter_opens_in_colab_with_its_set_up(project):
    (project / "_config.yml").write_text("title: Test\nexecute: {execute_notebooks: 'off'}\n")
    (project / "_toc.yml").write_text("format: jb-book\nroot: notebooks/01\n")
    write_chapter(project, "'shown'")
    render(project, execute_chapters(project), {}, "https://github.com/owner/book")
    page = (project / "_build/html/notebooks/01.html").read_text("utf-8")
    assert "/github/owner/book/blob/gh-pages/_sources/notebooks/01.ipynb" in page
    assert "shown" in page and "find_spec" not in page
    served = nbformat.read(project / "_build/html/_sources/notebooks/01.ipynb", 4)
    assert str(project) not in nbformat.writes(served)
    assert 'repository = "https://github.com/owner/book"' in served.cells[0].source


def test_the_set_up_installs_nothing_where_the_library_is(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("it ran a command"))
    exec(colab.portable(nbformat.v4.new_notebook(), "").cells[0].source, {})


def test_the_reference_has_every_command():
    page = reference.commands_page()
    assert "## ctg data export" in page and "## ctg write" in page and "--rewrite FILE" in page


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_says_how_to_get_conda(project):
    shutil.copy(Path(__file__).parents[2] / "Makefile", project)
    done = subprocess.run(["make", "book", "CONDA="], cwd=project, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Install micromamba, mamba or conda" in done.stderr
