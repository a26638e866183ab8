"""`make check` finds each fault that it is meant to, and the site's own scripts work in a browser."""

import base64
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect, sync_playwright

from tools.book.checking import BROWSER, site_faults
from tools.book.rendering import render

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")]

ROOT = Path(__file__).parents[2]
PAGES = {
    "a console error": "<script>missing()</script>",
    "a broken link: file": '<a href="gone.html">x</a>',
    "#nowhere": '<a href="sound.html#nowhere">x</a>',
    "a missing image": '<img src="gone.png">',
    "needs the network": '<script src="http://book.invalid/math.js"></script>',
    "raw TeX": r"<p>\(\frac{a}{b}\)</p>",
    "raw TeX: $x_1$": "<p>$x_1$</p>",
    "raw markup": "<p>{doc}`page`</p>",
    "a bad equation": "<mjx-merror>Undefined control sequence</mjx-merror>",
    "a progress bar": "<pre>40%|████      | 4/10</pre>",
    "a warning": "<pre>UserWarning: careful</pre>",
    "a machine's path": "<pre>saved to /home/someone/runs</pre>",
    "wider than a phone": '<div style="width: 600px">x</div>',
}
SOUND = r'<p id="top">It costs $5 or $6. <a href="#top">Up</a> <code>\frac</code> runs/tmp/x</p>'


def faults_of(folder, bodies):
    for index, body in enumerate(bodies):
        (folder / f"{index}.html").write_text(f'<!doctype html><meta charset="utf-8">{body}', "utf-8")
    found = site_faults(folder)
    return [found[f"{index}.html"] for index in range(len(bodies))]


def test_each_planted_fault_is_found_and_a_sound_page_passes(tmp_path):
    sound, *planted = faults_of(tmp_path, [SOUND, *PAGES.values()])
    assert sound == []
    assert [fault for fault, found in zip(PAGES, planted, strict=True) if fault not in str(found)] == []


def table(name, width, overflow="auto"):
    row = f'<tr><td><div style="width: {width}px">{name}</div></td></tr>'
    return f'<div style="max-width: 750px; overflow-x: {overflow}"><table>{row}</table></div>'


def test_a_table_must_fit_a_desktop_even_when_folded_but_may_scroll_on_a_phone(tmp_path):
    clipped = (
        table("scrolls", 900) + table("cut", 900, "hidden") + f"<details>{table('folded', 900)}</details>"
    )
    sound, found = faults_of(tmp_path, [f"{table('a', 700)}<details>{table('b', 700)}</details>", clipped])
    assert sound == []
    assert all(fault.startswith("a clipped table") for fault in found)
    assert [fault.split()[-1] for fault in found] == ["scrolls", "cut", "folded"]


def explorer(controls):
    return f'<div class="explorer">{controls}<p class="explorer-view">0</p></div>'


VIEW = "this.closest('.explorer').lastChild.textContent"
SHOW = f'oninput="{VIEW} = this.value"'
NEXT = f'<button onclick="{VIEW}++">Next</button>'
LIVE = [
    f'<label>At its end <input type="range" value="100" {SHOW}></label>',
    f'<input type="range" aria-label="Coarse" value="0" oninput="{VIEW} = +(this.value > 50)">',
    f'<input type="range" aria-label="Late" oninput="requestAnimationFrame(() => {VIEW}++)">',
    f"<label>Grade <select {SHOW}><option>3<option>8</select></label>",
    f'<button onclick="{VIEW} = 0">Start again</button>{NEXT}',
]
DEAD = {
    '<input type="range" aria-label="Unwired">': "control 1, a slider, changes nothing",
    f"{NEXT}<label>A <select><option>3<option>8</select></label>": "control 2, a combobox, changes nothing",
    f'<button onmousedown="{VIEW}++">Mouse only</button>': "control 1, a button, changes nothing",
    f'<button tabindex="-1" onclick="{VIEW}++">Skipped</button>': "control 1, a button, changes nothing",
    f"{NEXT}<button disabled>Never enabled</button>": "control 2, a button, changes nothing",
    f'<input type="range" {SHOW}>': "control 1, a slider, has no accessible name",
    f"<select {SHOW}><option>3<option>8</select>": "control 1, a combobox, has no accessible name",
    "": "it needs one view and at least one control",
}


def test_each_dead_control_is_found_and_live_ones_pass(tmp_path):
    folded = f"<details>{explorer(NEXT)}</details>"
    sound, found = faults_of(tmp_path, ["".join(map(explorer, LIVE)) + folded, "".join(map(explorer, DEAD))])
    assert sound == []
    for number, (fault, expected) in enumerate(zip(found, DEAD.values(), strict=True), 1):
        assert fault.startswith(f"a dead control in explorer {number}: {expected}")


LISTING = "def f():\n    if True:\n\n        return [" + "'a < b', " * 20 + "]"


def chapter():
    def showing(data, source, tags=()):
        return new_code_cell(source, outputs=[new_output("display_data", data)], metadata={"tags": [*tags]})

    rows = pd.MultiIndex.from_product([["small", "large"], ["plain", "markers"]])
    columns = [f"Error at a target of {words} words" for words in range(100, 700, 100)]
    ledger = pd.DataFrame("12.3 [10.1, 14.5]", rows, columns).to_html()
    picture = base64.b64encode((ROOT / "book/figures/headline.png").read_bytes()).decode()
    cells = [
        new_markdown_cell("# Chapter\n\nAn opening.\n\nAttention has an entropy."),
        showing({"text/html": ledger}, "ledger", tags=["hide-output"]),
        showing({"image/png": picture}, LISTING),
    ]
    return new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A book of one chapter, with the real book's settings, styles and scripts."""
    root = tmp_path_factory.mktemp("book")
    shutil.copytree(ROOT / "book/static", root / "book/static")
    for name in ("_config.yml", "book/references.bib"):
        shutil.copy(ROOT / name, root / name)
    (root / "_toc.yml").write_text("format: jb-book\nroot: notebooks/01\n")
    nbformat.write(chapter(), root / "01.ipynb")
    render(root, [root / "01.ipynb"], {})
    return root / "_build/html"


@pytest.fixture
def phone(site):
    """The chapter, open on a phone's screen."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto((site / "notebooks/01.html").as_uri())
        yield page


def test_a_table_scrolls_under_its_labels_on_a_phone_and_wraps_to_fit_a_desktop(phone):
    phone.get_by_text("Show the details").click()
    frame = phone.get_by_role("group", name="scrolls sideways")
    frame.press("ArrowRight")
    phone.wait_for_function("document.querySelector('.table-frame').scrollLeft > 0")
    frame.evaluate("frame => frame.scrollLeft = frame.scrollWidth")
    outer, inner = (frame.locator("th", has_text=name).first for name in ("small", "markers"))
    assert frame.bounding_box()["x"] - 1 <= outer.bounding_box()["x"] < inner.bounding_box()["x"] - 20
    for theme in ("light", "dark"):
        phone.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        assert inner.evaluate("cell => getComputedStyle(cell).backgroundColor").startswith("rgb(")  # opaque
    phone.set_viewport_size({"width": 1280, "height": 800})
    expect(frame).to_have_count(0)


def test_a_figure_is_enlarged_and_closed_by_keyboard(phone):
    button, enlarged = phone.get_by_role("button", name="Enlarge"), phone.locator("dialog.enlarged img")
    button.press("Enter")
    assert enlarged.bounding_box()["width"] > 2 * 390
    phone.keyboard.press("ArrowRight")
    phone.wait_for_function("document.querySelector('dialog.enlarged div').scrollLeft > 0")
    phone.keyboard.press("Escape")
    expect(enlarged).to_have_count(0)
    expect(button).to_be_focused()


def test_a_wrapped_line_keeps_its_indentation_and_its_text(phone):
    listing = phone.locator("pre", has_text="def f")
    assert listing.inner_text().rstrip() == LISTING
    start = listing.get_by_text("return", exact=True).bounding_box()
    items = [item.bounding_box() for item in listing.get_by_text("'a < b'", exact=True).all()]
    assert items[-1]["y"] > start["y"]
    assert min(item["x"] for item in items) > start["x"]


def test_a_search_quotes_the_matching_sentence_and_works_from_disk(site, phone):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        phone.goto(f"http://127.0.0.1:{server.server_port}/search.html?q=entropy")
        expect(phone.locator("p.context")).to_have_text("Attention has an entropy.")
        server.shutdown()
    errors = []
    phone.on("pageerror", lambda error: errors.append(error))
    phone.goto(f"{(site / 'search.html').as_uri()}?q=entropy")
    expect(phone.locator(".search-summary")).to_contain_text("found 1")
    assert errors == []
