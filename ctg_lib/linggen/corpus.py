"""Short, complete texts in seeded train, validation and test splits, with their attributes."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd
import regex

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.cache import cache_folder
from ctg_lib.text.attributes.extractor import Attribute, extractor_versions, measure
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete, split_sentences

SHORTEST, LONGEST = 4, 70  # words; 70 is nearly always within the paper's 100 tokens
HELD_OUT = 0.05  # of the documents, for validation and again for test
LABELS = ["id", "source", "split"]  # a corpus's columns that are neither its text nor an attribute

_NOT_PROSE = regex.compile(
    r"""https?:|www\.|\.(?:com|org|net)\b|@|[|{}<>\[\]\\_\ufffd]
    | \d{3}\)?[ .-]?\d{3}[ .-]?\d{4} | \b0\d{2,4}[ -]?\d{3,4}[ -]?\d{3,4}           # telephone numbers
    | \b\d+\ (?:\p{Lu}[\w.]*\ )+(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Drive|Lane)\b    # street addresses
    | \ [,.?] | (?:\b\p{Lu}{2,}\W+){4}                                                # stray spaces, shouting
    """,
    regex.VERBOSE,
)


def stable_random(*keys: object) -> float:
    """A number in [0, 1) fixed by the keys, so that adding a source moves no other text."""
    return int.from_bytes(hashlib.sha256(repr(keys).encode()).digest()[:6]) / 2**48


def passages(paragraph: str) -> Iterator[str]:
    """Cut a paragraph into runs of whole sentences of prose, each of up to `LONGEST` words.

    The paper cuts at 100 tokens instead.
    """
    run: list[str] = []
    for sentence in [*split_sentences(" ".join(paragraph.split())), ""]:
        usable = is_complete(sentence) and count(sentence) <= LONGEST and not _NOT_PROSE.search(sentence)
        if run and not (usable and count(" ".join([*run, sentence])) <= LONGEST):
            text, run = " ".join(run), []
            if count(text) >= SHORTEST and regex.match(r"""["“‘']?[\p{Lu}\d]""", text):
                yield text
        if usable:
            run.append(sentence)


def split_texts(texts: Iterable[tuple[str, str, str]], seed: int = 0) -> pd.DataFrame:
    """Shuffle (source, document, text) triples, drop repeated texts, and put each document in one split."""
    rows: dict[str, dict[str, str]] = {}
    for source, document, text in texts:
        draw = stable_random(seed, source, document)
        split = "test" if draw < HELD_OUT else "validation" if draw < 2 * HELD_OUT else "train"
        key = hashlib.sha256(regex.sub(r"\W+", "", text.casefold()).encode()).hexdigest()[:16]
        rows.setdefault(key, {"id": key, "source": source, "split": split, "text": text})
    shuffled = sorted(rows.values(), key=lambda row: stable_random(seed, row["id"]))
    return pd.DataFrame(shuffled, columns=[*LABELS, "text"])


def split_of(corpus: pd.DataFrame, split: str) -> pd.DataFrame:
    """The texts and attributes of one split, as `train` takes them."""
    return corpus[corpus.split == split].drop(columns=LABELS)


def measure_cached(texts: Sequence[str]) -> pd.DataFrame:
    """Measure the texts, and cache the table on disk for as long as the extractor stays the same."""
    key = hashlib.sha256(json.dumps([extractor_versions(), list(texts)]).encode()).hexdigest()[:24]
    path = cache_folder() / "attributes" / f"{key}.csv"
    if not path.exists():
        write_atomically(path, measure(list(texts)).to_csv(index=False).encode())
    return pd.read_csv(path, float_precision="round_trip")


def cut_documents(documents: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Yield (source, document, text) triples. A short document is one text, and a long one its passages."""
    for document in documents:
        if count(document) > LONGEST:
            yield from (("own", document, text) for line in document.splitlines() for text in passages(line))
        elif document.strip():
            yield "own", document, " ".join(document.split())


def with_attributes(corpus: pd.DataFrame, extra: Mapping[str, Attribute] | None = None) -> pd.DataFrame:
    """Add a column for each attribute to a corpus that has been split."""
    if not {"train", "validation"} <= set(corpus.split):
        raise InputError(f"{len(corpus)} distinct texts are too few to hold some out: bring 100 or more")
    return corpus.join(measure(corpus.text, extra) if extra else measure_cached(list(corpus.text)))
