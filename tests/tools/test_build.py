import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tools.book import colab, executing, reference
from tools.book.executing import execute_chapters
from tools.book.rendering import render

ROOT = Path(__file__).parents[2]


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


def test_the_set_up_makes_both_packages_importable_where_they_are_missing(monkeypatch, tmp_path):
    commands = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name != "ctg_study")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    exec(colab.portable(nbformat.v4.new_notebook(), "an address").cells[0].source, {})
    clone, install = commands
    assert clone[-2:] == ["an address", tmp_path / "ctg"]
    assert install[-2:] == ["--editable", f"{tmp_path / 'ctg'}[colab]"]
    folders = [ROOT / Path(entry).relative_to(tmp_path / "ctg") for entry in sys.path]
    assert all(any((folder / name).is_dir() for folder in folders) for name in ("ctg_lib", "ctg_study"))


def test_the_longest_chapters_start_first_and_come_back_in_order(project, monkeypatch):
    for name, minutes in {"01": "under one", "02": "about 12", "03": "about 3"}.items():
        (project / "notebooks" / f"{name}.ipynb").write_text(
            f"Reading takes 20 minutes, and running {minutes}."
        )
    started = []
    monkeypatch.setattr(executing, "_AT_ONCE", 1)
    monkeypatch.setattr(executing, "_execute", lambda _, path: started.append(path.stem) or path)
    assert [path.stem for path in execute_chapters(project)] == ["01", "02", "03"]
    assert started == ["02", "03", "01"]
    assert sum(executing.stated_minutes(path) > 0 for path in executing.notebooks(ROOT)) >= 10


def test_the_reference_has_every_command():
    page = reference.commands_page()
    assert "## ctg data export" in page and "## ctg write" in page and "--rewrite FILE" in page


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_says_how_to_get_conda(project):
    shutil.copy(ROOT / "Makefile", project)
    done = subprocess.run(["make", "book", "CONDA="], cwd=project, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Install micromamba, mamba or conda" in done.stderr
