"""The playground in a real JupyterLab, on loopback, in a real browser."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from ctg_lib import count
from tests.models import REAL_MODEL
from tools.book.checking import BROWSER

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "playground.ipynb"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")]


@pytest.fixture
def lab(tmp_path):
    """The address of the shipped notebook, with a smaller model."""
    notebook, token = nbformat.read(NOTEBOOK, 4), secrets.token_hex()
    notebook.cells[-1].source = notebook.cells[-1].source.replace(
        "Playground()", f"Playground({REAL_MODEL!r})"
    )
    nbformat.write(notebook, tmp_path / NOTEBOOK.name)
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": 0,
        "ServerApp.allow_root": True,
        "IdentityProvider.token": token,
        "LabApp.news_url": "",
        "LabApp.extension_manager": "readonly",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        *(f"--{k}={v}" for k, v in options.items()),
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):  # written after the .json
                assert server.poll() is None
                time.sleep(0.2)
            [facts] = tmp_path.glob("RUNTIME/jpserver-*.json")
            yield f"{json.loads(facts.read_text())['url']}lab/tree/{NOTEBOOK.name}?token={token}"
        finally:
            server.terminate()


def test_a_text_comes_with_markers_and_meets_its_sliders(lab):
    expect.set_options(timeout=300_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1100, "height": 1200})
        page.set_default_timeout(180_000)
        page.goto(lab)
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.locator(".jp-CodeCell .cm-content").last.click()
        page.keyboard.press("Control+Enter")
        write, words = page.get_by_role("button", name="Write"), page.get_by_label("Words", exact=True)

        words.fill("<img src=x>")
        write.click()
        expect(page.locator(".widget-html [role=alert]")).to_contain_text("cannot write '<img src=x>' words")

        page.get_by_label("Prompt").fill("What is rain?")
        words.fill("40")
        page.get_by_label("sentences", exact=True).check()
        readout = page.locator(".widget-readout").nth(1)
        expect(readout).to_have_attribute("contenteditable", "true")  # until then, the slider ignores keys
        page.get_by_role("slider").nth(1).press("ArrowRight")
        expect(readout).to_have_text("5")
        write.click()
        view = page.locator(".widget-html-content")
        expect(view.locator("table")).to_be_visible()
        expect(view.locator("mark").first).to_contain_text("words]")

        rows = [row.split() for row in view.locator("tbody tr").all_inner_texts()]
        text = view.locator("div div").inner_text()
        for marker in view.locator("mark").all_inner_texts():
            text = text.replace(marker, "")
        assert [row[:2] for row in rows] == [["words", "40"], ["readability", "6"], ["sentences", "5"]]
        assert int(rows[0][2]) == count(text) > 30
        expect(write).to_be_enabled()

        page.get_by_label("Task").select_option(label="Edit my own text")
        page.get_by_label("Text", exact=True).fill(
            "We came <b early in order to see it. We left in order to eat."
        )
        page.get_by_label("Keep", exact=True).fill("in order to eat")
        words.fill("13")
        page.get_by_role("button", name="Edit", exact=True).click()
        expect(view.locator("del")).to_have_text("in order")
        expect(view.last).to_contain_text("We came <b early to see it. We left in order to eat.")
