"""Operate a page's interactive figures by keyboard, and list the controls that are dead.

An interactive figure is an element of class `explorer`. It holds sliders, menus or buttons, and one
element of class `explorer-view`, which they redraw.
"""

import re
from collections.abc import Iterator
from typing import Literal

from playwright.sync_api import Locator, Page

_CONTROLS = "input[type=range], select, button"
_ROLES: dict[str, Literal["slider", "combobox", "button"]] = {
    "input": "slider",
    "select": "combobox",
    "button": "button",
}
# A control may start at either end of its range, and one step may be too small to show.
_KEYS = {
    "input": ("ArrowRight", "ArrowLeft", "End", "Home"),
    "select": ("ArrowDown", "ArrowUp", "End", "Home"),
    "button": ("Enter",),
}
_FOCUS = """nodes => {
    nodes[0]?.focus();
    return nodes[0] === document.activeElement && nodes[0].tabIndex >= 0;
}"""
_NEXT_FRAME = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"

type _Control = tuple[Locator, str]  # with its tag's name


def _changes(view: Locator, control: Locator, key: str) -> bool:
    """Press a key on a control, if the keyboard can reach it, and say whether the view changed."""
    if not control.evaluate_all(_FOCUS):
        return False
    before = view.inner_html()
    view.page.keyboard.press(key)
    view.page.evaluate(_NEXT_FRAME)
    return view.inner_html() != before


def _is_live(view: Locator, control: _Control, others: list[_Control]) -> bool:
    """Whether a control changes the view, now or after another has, as "Back" does after "Next"."""

    def works() -> bool:
        locator, tag = control
        return any(_changes(view, locator, key) for key in _KEYS[tag])

    return works() or any(
        _changes(view, other, key) and works() for other, tag in others for key in _KEYS[tag]
    )


def _explorer_faults(explorer: Locator) -> Iterator[str]:
    """Describe each control of one interactive figure that has no accessible name or changes nothing."""
    view, found = explorer.locator(".explorer-view"), explorer.locator(_CONTROLS)
    controls = list(zip(found.all(), found.evaluate_all("all => all.map(one => one.localName)"), strict=True))
    if view.count() != 1 or not controls:
        yield "it needs one view and at least one control"
        return
    for index, (control, tag) in enumerate(controls):
        which = f"control {index + 1}, a {_ROLES[tag]},"
        named = explorer.get_by_role(_ROLES[tag], name=re.compile(r"\S"), include_hidden=True)
        if not control.and_(named).count():
            yield f"{which} has no accessible name"
        if not _is_live(view, controls[index], controls[:index] + controls[index + 1 :]):
            yield f"{which} changes nothing by keyboard"


def dead_controls(page: Page) -> Iterator[str]:
    """Describe each dead control of a loaded page, whose folded cells are open."""
    for number, explorer in enumerate(page.locator(".explorer").all(), 1):
        yield from (f"a dead control in explorer {number}: {fault}" for fault in _explorer_faults(explorer))
