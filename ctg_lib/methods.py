"""The methods by name, and a user's own by `package:function`."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ctg_lib.baselines.implicit import Implicit, Planned
from ctg_lib.baselines.prompting import Free, Plain
from ctg_lib.baselines.revision import Revise
from ctg_lib.baselines.ruler import Ruler
from ctg_lib.baselines.self_counting import Countdown, SelfMarkers
from ctg_lib.baselines.truncation import Truncate
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job, Method
from ctg_lib.decoding.loop import Task
from ctg_lib.errors import InputError, check_choice
from ctg_lib.markergen.landing import Landing
from ctg_lib.markergen.markers import Markers
from ctg_lib.markergen.stages import MarkerGen
from ctg_lib.request import Request
from ctg_lib.steering.methods import Steered, regrader

METHODS: dict[str, Method] = {
    "landing": Landing(),
    "landing-markers": Landing(markers=Markers()),
    "markergen": MarkerGen(),
    "markergen-landing": MarkerGen(landing=Landing()),
    "two-stage": MarkerGen(stages=2),
    "two-stage-landing": MarkerGen(stages=2, landing=Landing()),
    "markers": Markers(),
    "implicit": Implicit(),
    "planned": Planned(),
    "self-markers": SelfMarkers(),
    "countdown": Countdown(),
    "revise": Revise(),
    "ruler": Ruler(),
    "plain": Plain(),
    "truncate": Truncate(),
    "free": Free(),
}


@dataclass(frozen=True, repr=False)
class _Function:
    """A function of the job. It returns its text, or is a generator as our methods are."""

    function: Callable[[Job], Any]

    def __call__(self, job: Job) -> Task[Draft]:
        outcome = self.function(job)
        if inspect.isgenerator(outcome):
            outcome = yield from outcome
        if not isinstance(outcome, str | Draft):
            raise InputError(f"the method {self} must return a text, not {type(outcome).__name__}")
        return job.deliver(outcome, "model") if isinstance(outcome, str) else outcome

    def __repr__(self) -> str:
        return stable_name(self.function)


def stable_name(method: object) -> str:
    """Free of a function's address, so that a record knows the method again."""
    return f"{method.__module__}:{method.__qualname__}" if inspect.isfunction(method) else repr(method)


def import_method(name: str) -> Any:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot import the method {name!r} ({error}): install its package, or run from its folder"
        ) from None


def find_method(method: str | Callable[[Job], Any]) -> Method:
    found = import_method(method) if isinstance(method, str) and ":" in method else method
    if isinstance(found, type):
        raise InputError(f"the method is a class: pass {found.__name__}(), with the brackets")
    if not callable(found):
        check_choice("method", method, METHODS)
        return METHODS[str(method)]
    return _Function(found) if inspect.isfunction(found) else found


def needs_continuing(method: Method) -> bool:
    """Whether it steps in while an answer is being written. Implicit does, to learn its budget."""
    return isinstance(method, Landing | Markers | MarkerGen | Implicit | Truncate)


def forks_of(method: Method) -> int:
    """The most rows that one of its texts has in a pass."""
    landing = method.landing if isinstance(method, MarkerGen) else method
    return landing.forks if isinstance(landing, Landing) else 1


def method_for(request: Request, method: Method) -> Method:
    """`method`, fitted to what the request asks for besides its words."""
    if not request.style and request.chars is None:
        return rewriter(method) if request.rewrite else method
    return regrader(method) if request.rewrite else Steered(method)


def rewriter(method: Method) -> Method:
    """Stage three, ending as `method` does."""
    match method:
        case MarkerGen() | Revise():
            return method.rewrite
        case Landing():
            return MarkerGen(landing=method).rewrite
        case Markers():
            return MarkerGen(markers=method).rewrite
    raise InputError("this method cannot rewrite a text: choose landing, markergen or revise")
