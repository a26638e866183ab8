"""A batch and a notebook, killed at seeded random moments and run on a full disk. Training has its own."""

import random
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import papermill
import psutil
import pytest

from ctg_lib.cli import main
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.records import read_record

faults = pytest.importorskip("tests.faults", reason="needs Unix", exc_type=ImportError)
CHAPTER = Path(__file__).parents[1] / "notebooks" / "12_length_and_style.ipynb"
ITEMS = 12
DELIVERED = (0, 1)  # a random model may miss its length


def texts(path):
    return [(item["id"], item["text"]) for item in read_record(path).items]


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    path = tmp_path_factory.mktemp("prompts") / "in.csv"
    path.write_text("prompt,words\n" + "".join(f"Topic {n},3\n" for n in range(ITEMS)))
    return path


@pytest.fixture(scope="module")
def batch(prompts, tiny_folder):
    options = ["--model", tiny_folder, "--method", "truncate", "--batch-size", "1", "--device", "cpu"]
    return lambda output: ["write", "--input", str(prompts), "--output", str(output), *options]


@pytest.fixture(scope="module")
def unbroken(batch, prompts):
    assert main(batch(prompts.with_name("whole.jsonl"))) in DELIVERED
    return texts(prompts.with_name("whole.jsonl"))


@pytest.mark.slow
def test_a_killed_batch_resumes_whole(batch, unbroken, tmp_path):
    rng, record = random.Random(0), tmp_path / "out.jsonl"
    for _ in range(3):
        assert faults.kill_while_writing(record, rng.uniform(0, 0.1), main, batch(record)) == -9
    assert len(texts(record)) < ITEMS
    assert main(batch(record)) in DELIVERED
    assert texts(record) == unbroken


def test_a_batch_on_a_full_disk_says_so_and_resumes_whole(batch, unbroken, tmp_path, capsys):
    record = tmp_path / "out.jsonl"
    for size in (100, 1501, 2777):
        with faults.disk_full_at(size):
            assert main(batch(record)) == 2
        assert "run again to resume" in capsys.readouterr().err
    assert 0 < len(texts(record)) < ITEMS
    assert main(batch(record)) in DELIVERED
    assert texts(record) == unbroken


def test_a_full_disk_leaves_the_old_file(tmp_path):
    write_atomically(tmp_path / "file", b"old")
    with faults.disk_full_at(5), pytest.raises(OSError, match="too large"):
        write_atomically(tmp_path / "file", b"new and longer")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.slow
def test_a_notebook_that_is_killed_and_then_runs_out_of_disk_resumes_whole(
    prompts, unbroken, tiny_folder, tmp_path
):
    chapter, record = nbformat.read(CHAPTER, 4), tmp_path / "run" / "truncate.jsonl"
    code = [cell for cell in chapter.cells if cell.cell_type == "code"]
    [comparison] = [cell for cell in code if "live = compare(" in cell.source]
    comparison.source = comparison.source.partition("    display(")[0]
    chapter.cells = [*code[:2], comparison]
    slowly = nbformat.v4.new_code_cell("from tests.faults import slow_down_writes; slow_down_writes()")
    chapter.cells.insert(2, slowly)
    nbformat.write(chapter, tmp_path / "in.ipynb")
    given = {"model": tiny_folder, "data": str(prompts), "items": ITEMS, "methods": "truncate"}
    given |= {"output": str(record.parent), "batch_size": 1, "device": "cpu"}

    flags = [str(word) for pair in given.items() for word in ("-p", *pair)]
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", *flags]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        faults.wait_until(lambda: (record.exists() and record.stat().st_size) or run.poll() is not None)
        time.sleep(random.Random(0).uniform(0, 0.1))
        for process in (*psutil.Process(run.pid).children(recursive=True), run):
            process.kill()

    size = record.stat().st_size + 1000
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, -1))"
    chapter.cells.insert(2, nbformat.v4.new_code_cell(limit))
    nbformat.write(chapter, tmp_path / "full.ipynb")
    with pytest.raises(papermill.PapermillExecutionError, match="too large"):
        papermill.execute_notebook(tmp_path / "full.ipynb", tmp_path / "out.ipynb", given)
    assert 0 < len(texts(record)) < ITEMS

    papermill.execute_notebook(tmp_path / "in.ipynb", tmp_path / "out.ipynb", given)
    assert texts(record) == unbroken
