"""The library as pip installs it, away from the checkout. Its dependencies are this environment's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctg_lib import count
from tests.models import REAL_MODEL

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PIP, OFFLINE = [sys.executable, "-m", "pip"], ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Committed afresh, so that a file that git ignores is missed here too."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "ctg_lib", folder / "ctg_lib")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words, cwd=folder)
    return folder


def install(source, folder):
    """A function that runs Python with that copy of the library."""
    run(*PIP, "install", *OFFLINE, "--target", folder / "site", source)
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}

    def python(*arguments):
        return run(sys.executable, *arguments, cwd=folder, env=environment)

    assert python("-c", "import ctg_lib; print(ctg_lib.__file__)").startswith(str(folder))
    return python


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_write_and_style_run(kind, repository, tmp_path):
    source = f"git+{repository.as_uri()}"
    if kind == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository)
        [source] = tmp_path.glob("*.whl")
    python, ctg = install(source, tmp_path), tmp_path / "site" / "bin" / "ctg"
    assert 10 <= count(python(ctg, "write", "What is rain?", "--words", "10-30", "--model", REAL_MODEL)) <= 30
    styled = json.loads(python(ctg, "style", "--set", "total_words=8", "--json"))
    assert abs(count(styled["text"]) - 8) <= 1


def test_without_the_parser_write_runs_and_style_says_how_to_get_it(tiny_folder):
    script = f"""
from ctg_lib.cli import main
from ctg_lib.text.attributes import resources
resources.PARSER = "en_missing"
write = ["write", "Hi", "--words", "3", "--method", "plain", "--model", {tiny_folder!r}]
print(main(write), main([*write, "--set", "sentences=1"]), main(["style", "--set", "sentences=1"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split()[-3:] == ["0", "2", "2"]
    assert done.stderr.count("run python -m spacy download en_missing") == 2
