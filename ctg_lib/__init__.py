"""Controlled text generation. These names are the public interface, each imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctg_lib.decoding.scheduler import together
    from ctg_lib.editing.three_stages import MarkerGen
    from ctg_lib.errors import InputError
    from ctg_lib.landing.rewards.base import Reward
    from ctg_lib.landing.search import Landing
    from ctg_lib.linggen.best_of_n import Styled
    from ctg_lib.linggen.generation import LingGen
    from ctg_lib.linggen.train_on_texts import train_linggen
    from ctg_lib.markergen.markers import Markers
    from ctg_lib.playground import Playground
    from ctg_lib.request import Request
    from ctg_lib.result import Result
    from ctg_lib.text.attributes.extractor import measure
    from ctg_lib.text.counting import count
    from ctg_lib.writer import Writer

__all__ = [
    "InputError",
    "Landing",
    "LingGen",
    "MarkerGen",
    "Markers",
    "Playground",
    "Request",
    "Result",
    "Reward",
    "Styled",
    "Writer",
    "count",
    "measure",
    "together",
    "train_linggen",
]

_HOMES = {
    "InputError": "errors",
    "Landing": "landing.search",
    "LingGen": "linggen.generation",
    "MarkerGen": "editing.three_stages",
    "Markers": "markergen.markers",
    "Playground": "playground",
    "Request": "request",
    "Result": "result",
    "Reward": "landing.rewards.base",
    "Styled": "linggen.best_of_n",
    "Writer": "writer",
    "count": "text.counting",
    "measure": "text.attributes.extractor",
    "together": "decoding.scheduler",
    "train_linggen": "linggen.train_on_texts",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ctg_lib' has no attribute {name!r}")
    return getattr(import_module(f"ctg_lib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
