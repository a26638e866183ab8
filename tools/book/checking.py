"""Open every page of a built book in a real browser, with no network, and list what is wrong.

python -m tools.book.checking [FOLDER]
"""

import re
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Page, Route, sync_playwright

from tools.book.controls import dead_controls

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
BROWSER = next(filter(None, map(shutil.which, _BROWSERS)), None)
_WIDTHS = {"desktop": 1280, "phone": 390}
_IN_PROSE = {
    "raw TeX": r"\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$[^$\s]*[_^][^$\s]*\$",
    "raw markup": r"\{(doc|ref|eq|term|cite:\w)\}|```",
}
_ANYWHERE = {
    "a progress bar": r"\d+%\||\d(it|word)/s\b",
    "a warning": r"\w*Warning:",
    "a machine's path": r"(?<![\w.])/(home|Users|root|tmp|work|opt|var)/|site-packages|\b[A-Z]:\\\w",
}
_PROSE = """() => {
    const copy = document.body.cloneNode(true);
    const verbatim = 'pre, code, script, style, mjx-container, .text_html';
    copy.querySelectorAll(verbatim).forEach(node => node.remove());
    return copy.textContent;
}"""
_ADDRESSES = "nodes => nodes.map(node => node.href)"
_MISSING = "nodes => nodes.filter(node => !node.naturalWidth).map(node => node.src)"
_UNFOLD = "nodes => nodes.forEach(node => node.open = true)"
# For each table, its first words and the pixels that lie outside the narrowest element around it.
_OVERHANGS = """tables => tables.filter(table => table.offsetWidth).map(table => {
    const {left, right} = table.getBoundingClientRect();
    let overhang = table.scrollWidth - table.clientWidth;
    for (let around = table.parentElement; around; around = around.parentElement) {
        const box = around.getBoundingClientRect();
        if (around.clientWidth) overhang = Math.max(overhang, right - box.right, box.left - left);
    }
    return [table.innerText.replace(/\\s+/g, ' ').trim().slice(0, 60), Math.round(overhang)];
})"""


@cache
def _anchors(page: Path) -> set[str]:
    """The fragments that a link to this page may name."""
    return {"", *re.findall(r'\bid="([^"]*)"', page.read_text("utf-8"))}


def _is_broken(address: str) -> bool:
    """Whether a link names a local file or an anchor that does not exist."""
    link = urlsplit(address)
    if link.scheme != "file":
        return False
    target = Path(url2pathname(link.path))
    return not target.exists() or (
        target.suffix == ".html" and unquote(link.fragment) not in _anchors(target)
    )


def _content_faults(page: Page) -> Iterator[str]:
    """Describe each fault in a loaded page's links, images, equations and text."""
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    links = set(page.eval_on_selector_all("a[href]", _ADDRESSES))
    yield from (f"a broken link: {link}" for link in sorted(links) if _is_broken(link))
    yield from (f"a missing image: {image}" for image in page.eval_on_selector_all("img", _MISSING))
    for kind, selector in {"a bad equation": "mjx-merror", "a warning": ".output.stderr"}.items():
        yield from (f"{kind}: {text[:80]}" for text in page.locator(selector).all_text_contents())
    for text, patterns in ((page.evaluate(_PROSE), _IN_PROSE), (page.text_content("body") or "", _ANYWHERE)):
        for kind, pattern in patterns.items():
            if found := re.search(f"(?:{pattern}).{{0,40}}", text):
                yield f"{kind}: {found[0]}"


def _clipped_tables(page: Page) -> Iterator[str]:
    """Describe each table that is wider than its place on the page, even if it can be scrolled."""
    for start, pixels in page.eval_on_selector_all("table", _OVERHANGS):
        if pixels > 1:  # one pixel may be rounding
            yield f"a clipped table, {pixels} px too wide: {start}"


def _width_faults(page: Page) -> Iterator[str]:
    """Name each screen on which the whole page scrolls sideways."""
    for name, width in _WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 900})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            yield f"wider than a {name}"


def _watch(page: Page) -> list[str]:
    """Return a list to which each console error and each refused network request is added as it happens."""
    faults = []

    def refuse(route: Route) -> None:
        faults.append(f"needs the network: {route.request.url}")
        route.abort()

    page.route(re.compile("^(?!file:|data:)"), refuse)
    page.on("pageerror", lambda error: faults.append(f"a console error: {error}"))
    page.on("console", lambda line: faults.extend([f"a console error: {line.text}"] * (line.type == "error")))
    return faults


def _page_faults(page: Page, path: Path) -> list[str]:
    """Load one file at a desktop's width, open its folded cells, and list the faults that it shows."""
    page.set_viewport_size({"width": _WIDTHS["desktop"], "height": 900})
    page.goto(path.resolve().as_uri())
    page.eval_on_selector_all("details", _UNFOLD)
    checks = (_content_faults, _clipped_tables, dead_controls, _width_faults)
    return [fault for check in checks for fault in check(page)]


def site_faults(folder: Path) -> dict[str, list[str]]:
    """List the faults of every page, by its path. Jupyter Book's index.html is skipped: it only redirects."""
    paths = [path.relative_to(folder) for path in sorted(folder.rglob("*.html"))]
    pages = [path for path in paths if not path.parts[0].startswith("_") and path != Path("index.html")]
    faults = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])
        page = browser.new_page(offline=True)  # one tab serves every page, as starting one is slow
        events = _watch(page)
        for path in pages:
            shown = _page_faults(page, folder / path)
            faults[path.as_posix()] = events + shown
            events.clear()
    return faults


if __name__ == "__main__":
    if not BROWSER:
        sys.exit("Install Chromium or Chrome first.")
    found = site_faults(Path(sys.argv[1] if sys.argv[1:] else "_build/html"))
    lines = [f"{page}: {fault}" for page, faults in found.items() for fault in faults]
    print(*lines, f"{len(found)} pages, {len(lines)} faults", sep="\n")
    sys.exit(bool(lines) or not found)
