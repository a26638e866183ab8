"""Sliders and a text box for JupyterLab, around a `Writer`."""

import html
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ctg_lib import defaults
from ctg_lib.errors import InputError
from ctg_lib.request import Request
from ctg_lib.result import Result, as_html
from ctg_lib.writer import Writer, watch

_SLIDERS = {  # each attribute's first value, lowest, highest and step
    "readability": (6, 1, 16, 1),
    "sentences": (4, 1, 20, 1),
    "words_per_sentence": (14, 5, 40, 1),
    "characters_per_word": (4.8, 3.8, 6.5, 0.1),
    "lexical_sophistication": (0.25, 0.05, 0.5, 0.01),
    "unique_adjective_ratio": (0.15, 0, 0.4, 0.01),
}
_TASKS = (("Write from a prompt", False), ("Edit my own text", True))
_METHODS = ("landing-markers", "landing", "markers", "plain")


class Playground(widgets.VBox):
    """A notebook widget that writes or edits a text, with sliders for the style. Put it last in a cell.

    Args:
        model: A Hugging Face id or a folder.
        **options: Any arguments of `Writer`, apart from `method` and `progress`.

    Attributes:
        result: The `Result` of the last text that was written, or None before the first.
    """

    def __init__(self, model: str = defaults.MODEL, **options: Any) -> None:
        self.result: Result | None = None
        self._writers = {name: Writer(model, method=name, progress=False, **options) for name in _METHODS}
        self._prompt = widgets.Textarea(
            "Explain photosynthesis.", description="Prompt", layout={"width": "95%"}
        )
        self._task = widgets.Dropdown(options=_TASKS, description="Task")
        self._task.observe(self._show_task, "value")
        self._keep = widgets.Text(
            description="Keep", placeholder="a phrase that no edit may touch", layout={"display": "none"}
        )
        self._words = widgets.Text("50", description="Words", placeholder="60, 100-150 or <100")
        self._method = widgets.Dropdown(options=_METHODS, description="Method")
        self._seed = widgets.BoundedIntText(0, min=0, max=10**9, description="Seed")
        self._attributes = {name: _attribute_controls(name) for name in _SLIDERS}
        self._attributes["readability"][0].value = True
        self._button = widgets.Button(description="Write", button_style="primary")
        self._button.on_click(self._write)
        self._view = widgets.HTML()
        rows = [widgets.HBox(pair) for pair in self._attributes.values()]
        super().__init__(
            [
                self._task,
                self._prompt,
                self._words,
                self._keep,
                self._method,
                self._seed,
                *rows,
                self._button,
                self._view,
            ]
        )

    def _show_task(self, _: object) -> None:
        """Show the controls of the chosen task. The style is cleared, so that an edit keeps the text's."""
        is_edit = self._task.value
        self._prompt.description, self._prompt.rows = ("Text", 10) if is_edit else ("Prompt", 2)
        self._button.description = "Edit" if is_edit else "Write"
        self._keep.layout.display, self._method.layout.display = (None, "none") if is_edit else ("none", None)
        for box, _ in self._attributes.values():
            box.value = False

    def _write(self, _: object) -> None:
        """Write a text from the controls' values, and show it as it grows."""
        self._button.disabled = True
        try:
            style = {name: slider.value for name, (box, slider) in self._attributes.items() if box.value}
            if self._task.value:
                keep = [self._keep.value] if self._keep.value.strip() else []
                request = Request(
                    self._prompt.value, self._words.value or None, rewrite=True, style=style, keep=keep
                )
            else:
                request = Request(self._prompt.value, self._words.value, style=style)
            writer = self._writers["landing" if request.rewrite else self._method.value]
            self._view.value = as_html("", (), "Loading the model…")
            for state in watch(writer, request, self._seed.value):
                if isinstance(state, Result):
                    shown = as_html(state.text, state.markers, "")
                    self.result, self._view.value = (
                        state,
                        (state._repr_html_() if request.rewrite else "") + shown + _table(state),
                    )
                else:
                    self._view.value = as_html(state.settled, state.settled_markers, "Writing…")
        except InputError as error:
            self._view.value = f'<p role="alert" class="mathjax_ignore">{html.escape(str(error))}</p>'
        finally:
            self._button.disabled = False


def _attribute_controls(name: str) -> tuple[widgets.Checkbox, widgets.FloatSlider]:
    """A check box and a slider for one attribute, which is set only while its box is ticked."""
    value, low, high, step = _SLIDERS[name]
    box = widgets.Checkbox(False, description=name, indent=False, layout={"width": "15em"})
    readout = ".0f" if step == 1 else ".2f"
    slider = widgets.FloatSlider(value, min=low, max=high, step=step, readout_format=readout)
    widgets.dlink((box, "value"), (slider, "disabled"), lambda is_ticked: not is_ticked)
    return box, slider


def _table(result: Result) -> str:
    """An HTML table of each target beside the value achieved."""
    rows = [("words", result.target, str(result.words))]
    rows += [(name, f"{goal:g}", f"{result.achieved[name]:.3g}") for name, goal in result.style.items()]
    table = pd.DataFrame(rows, columns=["Attribute", "Target", "Achieved"])
    return table.to_html(index=False, border=0, justify="left", col_space="8em")
