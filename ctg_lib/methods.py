"""The registry of length-control methods, and the choice of how a method serves a request."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ctg_lib.baselines.implicit import Implicit, Planned
from ctg_lib.baselines.prompting import Free, Plain
from ctg_lib.baselines.revision import Revise
from ctg_lib.baselines.ruler import Ruler
from ctg_lib.baselines.self_counting import Countdown, SelfMarkers
from ctg_lib.baselines.truncation import Truncate
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method, MethodCall
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing import config as editing_config
from ctg_lib.editing.three_stages import MarkerGen
from ctg_lib.errors import InputError, check_choice
from ctg_lib.io.function_digest import function_digest
from ctg_lib.io.records import text_digest
from ctg_lib.landing import config as landing_config
from ctg_lib.landing import prompts as landing_prompts
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.search import Landing
from ctg_lib.markergen.markers import Markers
from ctg_lib.markergen.prompts import CHINESE, ENGLISH, in_characters, templates_for
from ctg_lib.request import Request
from ctg_lib.text.attributes.style import in_plain_words
from ctg_lib.text.phrases import phrases_in_words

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
class _UserMethod(Method):
    """A user's function of the job. It returns its text, or is a generator as our methods are."""

    function: Callable[[Job], Any]

    def __call__(self, job: Job) -> Task[Draft]:
        outcome = self.function(job)
        if inspect.isgenerator(outcome):
            outcome = yield from outcome
        if not isinstance(outcome, str | Draft):
            raise InputError(f"the method {self} must return a text, not {type(outcome).__name__}")
        return job.draft_from_text(outcome, "model") if isinstance(outcome, str) else outcome

    def __repr__(self) -> str:
        return stable_name(self.function)


def stable_name(method: object) -> str:
    """A name for a method that is the same in every process, so that a run record can store it."""
    return f"{method.__module__}:{method.__qualname__}" if inspect.isfunction(method) else repr(method)


def look_up(name: str, known: Mapping[str, object]) -> Any:
    """The known method of that name, or what "package:function" imports, also from the current folder."""
    if ":" not in name:
        check_choice("method", name, known)
        return known[name]
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot import the method {name!r} ({error}): install its package, or run from its folder"
        ) from None


def find_method(method: str | Callable[[Job], Any]) -> Method:
    """The method that a name, a "package:function", a function or a method object stands for."""
    found = look_up(method, METHODS) if isinstance(method, str) else method
    if isinstance(found, type):
        raise InputError(f"the method is a class: pass {found.__name__}(), with the brackets")
    if not callable(found):
        raise InputError(f"unknown method {method!r}: give a function, or choose from {', '.join(METHODS)}")
    return found if isinstance(found, Method) else _UserMethod(found)


def method_settings(method: Method) -> dict[str, Any]:
    """What a run record stores of a method, so that a changed one never resumes into old results."""
    settings: dict[str, Any] = {"method": repr(method)}
    if isinstance(method, _UserMethod):
        return settings | {"method_digest": function_digest(method.function)}
    config: dict[str, Any] = {"prompts": text_digest(repr([ENGLISH, CHINESE, landing_prompts.TEMPLATES]))}
    if isinstance(landing := getattr(method, "landing", method), Landing):
        config["rewards"] = list(map(_describe_reward, landing.rewards))
        for part, module in {"landing": landing_config, "editing": editing_config}.items():
            config[part] = {name.lower(): value for name, value in vars(module).items() if name.isupper()}
    return settings | {"method_config": config}


def _describe_reward(reward: Reward) -> str:
    """A reward with its weight and, if it is a user's, a digest of its methods."""
    if type(reward).__module__.startswith("ctg_lib."):
        return repr(reward)
    methods = [own for own in vars(type(reward)).values() if inspect.isfunction(own)]
    return f"{reward!r} {text_digest(' '.join(map(function_digest, methods)))}"


def call_for(request: Request, method: Method) -> MethodCall:
    """The function that serves this request with this method: it writes or rewrites, with any style."""
    is_styled = bool(request.style) or request.chars is not None
    if isinstance(method, Landing) and request.rewrite:
        from ctg_lib.editing.editor import edit  # it imports the parser, which writing does not need

        return edit
    if isinstance(method, Landing):
        return method
    if not request.rewrite:
        return partial(_with_wishes_in_prompt, method)
    if is_styled or request.has_editing_options:
        raise InputError(
            "only landing, the default method, rewrites with options other than a length in words"
        )
    if not method.can_rewrite:
        raise InputError("this method cannot rewrite a text: choose landing, markergen or revise")
    return method.rewrite


def _with_wishes_in_prompt(method: Method, job: Job) -> Task[Draft]:
    """Run a method that knows only of words, once for each alternative. The prompt asks for the rest."""
    told = [in_plain_words(job.style), phrases_in_words(job.include, job.exclude)]
    if job.chars is not None:
        templates = templates_for(job.prompt)
        told.append(in_characters(templates.fill(templates.answer, job.chars)))
    if any(told):
        job.prompt = f"{job.prompt}\n\n{' '.join(filter(None, told))}"
    first = yield from method(job)
    for _ in range(job.alternatives - 1):
        job.other_drafts.append((yield from method(replace(job))))  # only the first text is streamed
    return first
