"""Running the diagnosis. A folder for each model and source holds what it counted, and what it wrote.

The counting record has numbers only, since a reply repeats a text that may not be ours to share.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ctg_lib.baselines.self_counting import SelfMarkers
from ctg_lib.decoding.method import Method
from ctg_lib.errors import InputError, check_whole
from ctg_lib.evaluation.benchmarks import Example, load_examples, spread_target
from ctg_lib.io.records import Item, text_digest
from ctg_lib.methods import METHODS
from ctg_lib.request import Request
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import split_sentences
from ctg_study.length.comparison import load_comparison
from ctg_study.length.diagnosis.recounting import Probe, probes, recount_each
from ctg_study.length.judging.judges import Answer, NamedJudge, rate_all
from ctg_study.length.runner import Runner
from ctg_study.shared.records import fill_record

COUNTING, RATINGS, WRITING = "counting.jsonl", "ratings.jsonl", "writing"
_LENGTHS = (28, 54)  # varied, or a model that always said 40 would seem to count
_SLACK = 5
_LONGEST_PROMPT = 150  # words


def _opening(text: str, words: int) -> str:
    """The first sentences, as near to that many words as they come."""
    openings = accumulate(split_sentences(" ".join(text.split())), "{} {}".format)
    return min(openings, key=lambda opening: abs(count(opening) - words), default="")


def _shortened(prompt: str) -> str:
    """Cut a prompt's long article to its lead, which is plenty for a summary of 40 words."""
    article, gap, instruction = prompt.rpartition("\n\n")
    return (
        _opening(article, _LONGEST_PROMPT) + gap + instruction if count(article) > _LONGEST_PROMPT else prompt
    )


def short_examples(source: str, items: int, split: str = "test") -> list[Example]:
    """About 40 words of each reference, to be counted, and its prompt with that number as the target."""
    check_whole("items", items)
    examples: list[Example] = []
    for number, (request, reference) in enumerate(load_examples(source, split), start=1):
        passage = _opening(reference, spread_target(len(examples), *_LENGTHS))
        if _LENGTHS[0] - _SLACK <= count(passage) <= _LENGTHS[1] + _SLACK:
            short = Request(_shortened(request.prompt), count(passage), request.id or str(number))
            examples.append(Example(short, passage))
        if len(examples) == items:
            break
    if not examples:
        raise InputError(f"{source} has no texts to count: add a column reference, of 30 words or more")
    return examples


def _methods(intervals: Sequence[int]) -> dict[str, Method]:
    counted = {f"self-markers-{interval}": SelfMarkers(interval) for interval in sorted({1, *intervals})}
    return {name: METHODS[name] for name in ("plain", "planned", "markergen")} | counted


def diagnose(runner: Runner, examples: Sequence[Example], intervals: Sequence[int], folder: Path) -> None:
    """Run the writing and counting experiments that the folder lacks.

    A server hides its tokens, so it is not asked to count them.
    """
    source = runner.source()
    writers = {
        name: runner.writer(method)
        for name, method in _methods(intervals).items()
        if not (method.needs_continuation and source.continuation_error)
    }
    runner.write([(writers, [example.request for example in examples], folder / WRITING)])

    def counts(missing: list[tuple[Probe, str, str]]) -> Iterator[Item]:
        for result in recount_each(source, missing, runner.seed, runner.batch_size):
            yield {"true": result.true, "said": result.said, "ran_on": result.ran_on}

    tasks = [
        (vars(probe) | {"id": str(request.id), "digest": text_digest(text)}, (probe, str(request.id), text))
        for probe in probes(intervals)
        for request, text in examples
        if not (runner.server and probe.unit == "token")
    ]
    fill_record(folder / COUNTING, source.settings | {"seed": runner.seed}, runner.command, tasks, counts)


def rate_planning(judge: NamedJudge, examples: Sequence[Example], folder: Path, command: str = "") -> None:
    """After `diagnose`, rate the plans, and the answers written with them and without."""
    prompts = {example.request.id: example.request.prompt for example in examples}
    rows = load_comparison(folder / WRITING)
    answers = []
    for row in rows[rows.method.isin(["plain", "planned"]) & rows.id.isin(prompts)].to_dict("records"):
        id, prompt = row["id"], prompts[row["id"]]
        answers.append(Answer(prompt, row["text"], id))
        if row["method"] == "planned":
            answers.append(
                Answer(f"{prompt}\n\nGive only the outline of an answer.", plan_of(row["stages"]), id)
            )
    rate_all(judge, answers, folder / RATINGS, command)


def plan_of(stages: Sequence[Mapping[str, Any]]) -> str:
    """The plan that a planned answer began with."""
    return stages[0]["text"] if stages else ""
