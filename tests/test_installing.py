"""The library as pip installs it, away from the checkout. Its dependencies are this environment's."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from ctg_lib import count
from tests.models import REAL_MODEL

ROOT = Path(__file__).resolve().parents[1]
PIP, OFFLINE = [sys.executable, "-m", "pip"], ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, statuses=(0,), **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode in statuses, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Committed afresh, so that a file that git ignores is missed here too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("ctg_lib", "notebooks", "tests", "tools"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words, cwd=folder)
    return folder


def built(kind, repository, folder):
    """The archive that the build back end makes, where `kind` is "wheel" or "editable"."""
    run(sys.executable, "-c", f"import hatchling.build as b; b.build_{kind}({str(folder)!r})", cwd=repository)
    [path] = folder.glob("*.whl")
    return zipfile.ZipFile(path)


def test_the_wheel_holds_all_of_the_library_and_nothing_else(repository, tmp_path):
    with built("wheel", repository, tmp_path) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    sources = (path for path in (repository / "ctg_lib").rglob("*") if path.is_file())
    assert held == {path.relative_to(repository).as_posix() for path in sources}
    assert held >= {
        "ctg_lib/linggen/weights/chat/weights.safetensors",
        "ctg_lib/linggen/weights/feedback/weights.safetensors",
        "ctg_lib/linggen/weights/published/weights.safetensors",
        "ctg_lib/evaluation/prompts/sample.csv",
        "ctg_lib/evaluation/data_files.json",
    }


def test_in_colab_peft_is_replaced_and_the_notebook_machinery_is_kept(repository, tmp_path):
    with built("wheel", repository, tmp_path) as wheel:
        [name] = (name for name in wheel.namelist() if name.endswith("/METADATA"))
        listed = map(Requirement, message_from_bytes(wheel.read(name)).get_all("Requires-Dist"))
    needed = [one for one in listed if not one.marker or one.marker.evaluate({"extra": "colab"})]
    colabs = {
        "ipywidgets": "7.7.1",
        "pandas": "2.2.3",
        "peft": "0.21.2",
        "psutil": "5.9.5",
        "torch": "2.11.0",
    }
    refused = {one.name for one in needed if one.name in colabs and colabs[one.name] not in one.specifier}
    assert refused == {"peft"}
    names = {one.name for one in needed}
    assert names >= {"ipywidgets", "seaborn"}
    assert not names & {"ctg-lib", "jupyter-book", "jupyterlab", "otter-grader"}  # otter needs ipywidgets 8


def test_an_editable_install_also_provides_the_chapters_package(repository, tmp_path):
    with built("editable", repository, tmp_path) as wheel:
        wheel.extractall(tmp_path / "site")
    program = "import site; site.addsitedir('site'); import ctg_study; print(ctg_study.__file__)"
    found = run(sys.executable, "-I", "-S", "-c", program, cwd=tmp_path)
    assert Path(found.strip()).samefile(repository / "notebooks" / "ctg_study" / "__init__.py")


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('Path("book") / "results"', True),
        ('open("../book/results/a.jsonl")', True),
        ("Path(__file__).resolve().parents[2]", True),
        ("Path(__file__).parent.parent.parent", True),
        ('Path(__file__).parents[1] / "weights"  # unlike book/results', False),
    ],
)
def test_a_path_outside_the_library_is_noticed(source, is_found):
    assert bool(outside_paths(source, ROOT / "ctg_lib" / "io" / "module.py")) == is_found


def outside_paths(source, file):
    """The strings that name one of the checkout's other folders, and the paths that climb out of ctg_lib."""
    strings = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    named = [string for string in strings if re.match(r"[./]*(book|notebooks|tools)(/|$)", str(string))]
    climbs = re.findall(r"Path\(__file__\)(?:\.resolve\(\)|\.parent\b|\.parents\[\d+\])+", source)
    paths = [eval(climb, {"Path": Path, "__file__": file}) for climb in climbs]
    return named + [path for path in paths if not path.is_relative_to(ROOT / "ctg_lib")]


def test_the_library_reads_nothing_else_in_the_checkout():
    files = (ROOT / "ctg_lib").rglob("*.py")
    assert [path for file in files for path in outside_paths(file.read_text("utf-8"), file)] == []


@pytest.mark.slow
def test_write_and_style_run_when_installed_from_git(repository, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, f"git+{repository.as_uri()}")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return run(sys.executable, *arguments, statuses=(0, 1), cwd=tmp_path, env=environment)  # 1 is a miss

    assert python("-c", "import ctg_lib; print(ctg_lib.__file__)").startswith(str(site))
    ctg = site / "bin" / "ctg"
    written = json.loads(
        python(ctg, "write", "What is rain?", "--words", "5-40", "--model", REAL_MODEL, "--json")
    )
    assert written["words"] == count(written["text"]) > 0
    styled = json.loads(python(ctg, "style", "--set", "total_words=8", "--json"))
    assert count(styled["text"]) == pytest.approx(8, abs=3)


@pytest.mark.slow
def test_without_the_parser_write_runs_and_style_says_how_to_get_it(tiny_folder):
    script = f"""
from ctg_lib.cli import main
from ctg_lib.text.attributes import resources
resources.PARSER = "en_missing"
write = ["write", "Hi", "--words", "3", "--method", "plain", "--model", {tiny_folder!r}]
print(main(write), main([*write, "--set", "sentences=1"]), main(["style", "--set", "sentences=1"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split()[-3:] in (["0", "2", "2"], ["1", "2", "2"])  # a random model may miss
    assert done.stderr.count("run python -m spacy download en_missing") == 2
