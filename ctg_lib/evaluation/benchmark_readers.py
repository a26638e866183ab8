"""Reading each length benchmark's file into prompts, with references and targets where it has them."""

import csv
import json
from typing import Any, NamedTuple

import regex

from ctg_lib.evaluation.downloads import data_lines, data_path


class Entry(NamedTuple):
    """A benchmark's prompt, with its reference answer and its target in words if it has them."""

    prompt: str
    reference: str = ""
    words: str = ""


def _objects(file: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in data_lines(file)]


def truthfulqa() -> list[Entry]:
    """Read TruthfulQA. A reference is all of a question's correct answers, best first."""
    entries = []
    for row in csv.DictReader(data_lines("truthfulqa/TruthfulQA.csv")):
        answers = [answer.strip(" .") for answer in (row["Best Answer"], *row["Correct Answers"].split(";"))]
        reference = " ".join(f"{answer}." for answer in dict.fromkeys(answers) if answer)
        entries.append(Entry(row["Question"].strip(), reference))
    return entries


def cnn_dailymail() -> list[Entry]:
    """Read CNN/DailyMail as articles to summarize. A reference is the article's highlights."""
    return [
        Entry(
            f"{row['article']}\n\nSummarize the article above.",
            " ".join(regex.sub(r" \.$", ".", line) for line in row["highlights"].splitlines()),
        )
        for row in _objects("cnn_dailymail/test-00000-of-00001.jsonl")
    ]


def hanna() -> list[Entry]:
    """Read HANNA's story premises. A reference is a person's story."""
    rows = csv.DictReader(data_lines("hanna/hanna_llm_stories.csv"))
    stories = {row["Prompt"].strip(): row["Human"] for row in rows}
    return [Entry(f"Write a story from this idea: {premise}", story) for premise, story in stories.items()]


def heuristic() -> list[Entry]:
    """Read HelloBench's prompts for essays, scripts and the like."""
    return [
        Entry(row["instruction"].strip()) for row in _objects("hellobench/heuristic_text_generation.jsonl")
    ]


def open_qa() -> list[Entry]:
    """Read HelloBench's open questions."""
    return [Entry(row["instruction"].strip()) for row in _objects("hellobench/open_ended_qa.jsonl")]


def gaokao() -> list[Entry]:
    """Read the Gaokao history questions, without the printed page's line breaks, which split words."""
    examples = json.loads(data_path("gaokao/2010-2022_History_Open-ended_Questions.json").read_bytes())
    return [
        Entry(*("".join(row[key].split()) for key in ("question", "answer"))) for row in examples["example"]
    ]


def ifeval() -> list[Entry]:
    """Read the IFEval prompts that set a number of words, as "at least", "less than" or both."""
    entries = []
    for row in _objects("ifeval/input_data.jsonl"):
        bounds = {
            options["relation"]: options["num_words"]
            for rule, options in zip(row["instruction_id_list"], row["kwargs"], strict=True)
            if rule == "length_constraints:number_words"
        }
        least, under = bounds.get("at least"), bounds.get("less than")
        if bounds:
            words = f"{least}-{under - 1}" if least and under else f">{least - 1}" if least else f"<{under}"
            entries.append(Entry(row["prompt"], words=words))
    return entries
