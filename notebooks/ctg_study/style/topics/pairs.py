"""Pairs of a prompt and a text, made in hindsight: a text's measured attributes become its targets.

Some are the chat model's own answers under varied instructions. The others are passages of the public
corpus, each with a prompt that names its topic. They cover styles that the model seldom writes.
"""

import random
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import wordfreq
from spacy.tokens import Doc, Span

from ctg_lib import defaults
from ctg_lib.decoding.local_model import load_model
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import steps
from ctg_lib.io.inputs import read_table
from ctg_lib.io.records import Item
from ctg_lib.linggen.corpus import LONGEST, passages, split_texts, stable_random, with_attributes
from ctg_lib.linggen.prompted.instruction import with_instruction
from ctg_lib.linggen.sampling import TextSampler
from ctg_lib.text.attributes.resources import parser
from ctg_study.shared.recorded import RECORDED
from ctg_study.shared.records import fill_record, read_items
from ctg_study.style.corpora import public_corpus

PROMPTS = Path(__file__).with_name("prompts.txt").read_text("utf-8").splitlines()  # model-written
ANSWERS = RECORDED / "topics" / "answers.jsonl"
_PASSAGES = 4760, 180  # for training, and for each other split
_TEMPLATES = ("Write about {}.", "Tell me about {}.", "Say something about {}.")
_SAMPLER = Sampler(temperature=0.9, min_p=0.02)
_ANSWER_TOKENS, _BATCH_SIZE, _LONGEST_TOPIC = 85, 32, 5


def random_style(rng: random.Random) -> dict[str, float]:
    """Values to ask for, spread widely over lengths and reading grades."""
    words = rng.triangular(5, LONGEST, 12)
    sentences = min(max(round(words / rng.uniform(5, 25)), 1), 5)
    return {
        "total_words": words,
        "sentences": sentences,
        "words_per_sentence": words / sentences,
        "readability": rng.triangular(0, 18, 3),
        "numerals": 2 * (rng.random() < 0.15),
        "proper_nouns": 6 * (rng.random() < 0.15),
        "money_entities": rng.random() < 0.04,
    }


def record_answers(path: Path, each: int, command: str = "", model: str = defaults.MODEL) -> list[Item]:
    """Have the model answer every prompt `each` times, in random styles, and record the answers."""

    def answer(keys: list[Item]) -> Iterator[Item]:
        backend = load_model(model)
        sampler = TextSampler(backend, _ANSWER_TOKENS, stop_character="\n")
        rngs = (random.Random(f"{key['prompt']}/{key['draw']}") for key in keys)
        tasks = (
            sampler.sample(
                backend.few_shot_context([], with_instruction(key["prompt"], random_style(rng))),
                _SAMPLER,
                rng,
            )
            for key, rng in zip(keys, rngs, strict=True)
        )
        for sample in chain.from_iterable(steps(backend.predict, tasks, _BATCH_SIZE)):
            yield {"text": next(passages(sample.text), "")}

    keys = [{"prompt": prompt, "draw": draw} for draw in range(each) for prompt in PROMPTS]
    return fill_record(path, {"model": model}, command, zip(keys, keys, strict=True), answer)


def recorded_pairs(answers: Path) -> pd.DataFrame:
    """The answers in a record. A tenth of the prompts are for test, and a twentieth for validation."""
    prompts = {item["text"]: item["prompt"] for item in read_items(answers) if item["text"]}
    corpus = split_texts(("answers", prompt, text) for text, prompt in prompts.items())
    corpus["prompt"] = corpus.text.map(prompts)
    held_out = dict.fromkeys(PROMPTS[::10], "test") | dict.fromkeys(PROMPTS[5::20], "validation")
    return corpus.assign(split=[held_out.get(prompt, "train") for prompt in corpus.prompt])


def topic_of(doc: Doc) -> str:
    """The noun phrase that best names a passage's topic: one with a rare head that comes early."""

    def commonness(chunk: Span) -> float:
        return wordfreq.zipf_frequency(chunk.root.text, "en") + chunk.start / 10

    chunks = [
        chunk
        for chunk in doc.noun_chunks
        if chunk.root.pos_ in ("NOUN", "PROPN")
        and len(chunk) <= _LONGEST_TOPIC
        and all(token.is_alpha and token.pos_ != "PRON" for token in chunk)
    ]
    if not chunks:
        return ""
    first, *_ = chunk = min(chunks, key=commonness)
    return chunk.text if first.pos_ == "PROPN" else first.lower_ + chunk.text[len(first) :]


def passage_pairs(training: int, held_out: int) -> pd.DataFrame:
    """Passages of the public corpus with prompts: `training` of them, and `held_out` for each other split."""

    def with_prompts(passages: pd.DataFrame) -> Iterator[Item]:
        docs = parser().pipe(passages.text, disable=["ner", "lemmatizer"], batch_size=64)
        for row, topic in zip(passages.to_dict("records"), map(topic_of, docs), strict=True):
            if topic:
                yield row | {
                    "prompt": _TEMPLATES[int(stable_random(row["id"]) * len(_TEMPLATES))].format(topic)
                }

    corpus = public_corpus().query("source != 'disfl_qa'")  # a question is no answer to a prompt
    sizes = {"train": training, "validation": held_out, "test": held_out}
    splits = (islice(with_prompts(corpus[corpus.split == name]), size) for name, size in sizes.items())
    return pd.DataFrame(chain.from_iterable(splits))


def load_pairs(data: str, answers: Path = ANSWERS) -> pd.DataFrame:
    """Load, split and measure pairs. `data` is "sample", "public", or a table of `prompt` and `text`.

    "sample" is the recorded `answers` alone, and "public" adds the passages, as the shipped model had them.
    """
    if data not in ("sample", "public"):
        rows = read_table(data, ("prompt", "text"), lambda cells: (str(cells["text"]), str(cells["prompt"])))
        prompts = dict(rows)
        corpus = split_texts(("own", text, text) for text in prompts)
        return with_attributes(corpus.assign(prompt=corpus.text.map(prompts)))
    parts = [recorded_pairs(answers), *([passage_pairs(*_PASSAGES)] if data == "public" else [])]
    return pd.concat(map(with_attributes, parts), ignore_index=True)


def in_turns(corpus: pd.DataFrame) -> pd.DataFrame:
    """Reorder a corpus so that the model's answers and the other texts take turns within each split."""
    places = corpus.groupby([corpus.split, corpus.source == "answers"]).cumcount()
    return corpus.loc[places.sort_values(kind="stable").index]
