"""LingGen on a prompt: its parts on tiny models, and a whole training on the babbler."""

import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from ctg_lib import InputError, LingGen, count, measure, train_linggen
from ctg_lib.cli import main
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import run
from ctg_lib.landing.candidate import Candidate
from ctg_lib.linggen.checkpoint import DESCRIPTION, load_checkpoint, load_head, read_curve
from ctg_lib.linggen.prompted import config
from ctg_lib.linggen.prompted.choices import LIKELIEST, STOP, Choices, Vocabulary
from ctg_lib.linggen.prompted.generator import PromptedGenerator
from ctg_lib.linggen.prompted.instruction import impute, with_instruction
from ctg_lib.linggen.prompted.ranking import best_index
from ctg_lib.linggen.prompted.sampling import guided_scores
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.sentences import is_complete
from ctg_study.style.topics.systems import without_training
from tests.models import Babbler, job_for, tiny_model

pytestmark = pytest.mark.filterwarnings("ignore:these never vary")


def test_a_free_attribute_is_imputed_from_those_that_it_goes_with():
    correlation = np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])
    assert impute(np.array([2, np.nan, np.nan]), correlation) == pytest.approx([2, 1.6, 0], abs=0.05)
    assert impute(np.full(3, np.nan), correlation).tolist() == [0, 0, 0]


def test_the_instruction_follows_the_prompt_and_names_only_what_stands_out():
    plain = measure("The boat left the harbour before the morning fog had lifted.").iloc[0].to_dict()
    plain["readability"] = 10
    assert with_instruction("Why?", plain) == "Why? Write one sentence of 11 words."
    priced = plain | {"sentences": 2.2, "money_entities": 1}
    assert with_instruction("Why?", priced) == "Why? Write 2 sentences, 11 words in all. Include a price."


def test_the_choices_hold_the_label_and_stand_for_all_the_tokens_of_prose():
    model, rng = tiny_model(), np.random.default_rng(0)
    vocabulary = Vocabulary(model)
    log_probs = model.predict([Context.start(model.encode("Go" * n)) for n in range(1, 5)])
    allowed = np.where(vocabulary.is_banned, np.nan, log_probs)
    labels = [*np.nanargmin(allowed[:2], axis=1), np.nanargmax(allowed[2]), vocabulary.stop_token]
    choices = vocabulary.for_training(log_probs, labels, rng)
    assert all(label in row for label, row in zip(labels, choices.tokens, strict=True))
    assert not vocabulary.is_banned[choices.tokens[:, STOP + 1 :]].any()
    mass = np.exp(choices.log_probs + choices.log_weights)[:, STOP + 1 :].sum(axis=1)
    assert mass == pytest.approx(np.nansum(np.exp(allowed), axis=1), rel=1e-3)


def test_no_bias_lifts_a_token_that_the_base_finds_implausible():
    log_probs = torch.tensor([[0.1, 0.6, 0.3, 1e-6]]).log()
    none, favouring = torch.zeros(1, 4), torch.tensor([[0, 0, 5.0, 50.0]])
    untouched = guided_scores(log_probs, none, none, 1.5, torch.ones(())).softmax(-1)
    assert untouched[0].tolist() == pytest.approx([0.1, 0.6, 0.3, 0], abs=1e-4)
    steered = guided_scores(log_probs, favouring, none, 1.5, torch.ones(()))
    assert (steered.argmax().item(), steered[0, 3].item()) == (2, -np.inf)


def test_a_full_stop_that_only_the_count_wanted_loses_to_a_real_ending():
    job = job_for("Describe a game.", 9)
    texts = ["A girl plays in the park with kites on.", "A girl plays with pink kites in the park."]
    achieved, opening = measure(texts), job.begin(job.prompt)
    scaler = Scaler.fit(measure([*texts, "Go.", "It rained all day, so we stayed in. Nobody minded it."]))
    forced, real = (
        Candidate(text, np.zeros(len(text)), 0.9, opening, opening.finish("model")) for text in texts
    )
    forced.log_probs[-1] = -6

    def best(*candidates, **targets):
        return best_index(job, candidates, targets, achieved, scaler)

    assert best(forced, real, total_words=9) == 1
    assert best(replace(real, stop_probability=0.001), real, total_words=9) == 1
    assert best(forced, replace(real, origin=opening.finish("limit")), total_words=9) == 0


@pytest.mark.parametrize(
    ("prompt", "winner"), [("Thank my neighbour.", 1), ("Give me an example of a sentence.", 0)]
)
def test_a_count_that_is_met_by_talk_about_the_task_loses_to_a_miss(prompt, winner):
    job = job_for(prompt, 9)
    texts = ["Here are two short sentences: Thank you. Be well.", "Thank you for watering the plants."]
    achieved, opening = measure(texts), job.begin(job.prompt)
    candidates = [Candidate(own, np.zeros(len(own)), 0.9, opening, opening.finish("model")) for own in texts]
    scaler = Scaler.fit(measure([*texts, "Go.", "It rained all day, so we stayed in. Nobody minded it."]))
    assert best_index(job, candidates, {"total_words": 9}, achieved, scaler) == winner


def babbled_texts():
    rng = random.Random(0)

    def sentence():
        words = (rng.choice("bdkt") + rng.choice("aeiou") for _ in range(rng.randint(2, 5)))
        return " ".join(words).capitalize() + "."

    return [" ".join(sentence() for _ in range(rng.randint(1, 3))) for _ in range(240)]


@pytest.fixture(scope="module")
def trained(tiny_folder, tmp_path_factory):
    """The folder of a head that was trained on the babbler, which ignores every instruction."""
    model, folder = Babbler(), tmp_path_factory.mktemp("head")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for module in ("training", "generator"):
            patch.setattr(f"ctg_lib.linggen.prompted.{module}.load_model", lambda *_: model)
        train_linggen(babbled_texts(), folder, prompts="Babble.", base=tiny_folder, epochs=10)
        yield folder


def test_a_trained_head_controls_a_base_that_ignores_its_instruction(trained):
    requests = [{"total_words": words} for words in (3, 12) for _ in range(16)]
    results = list(LingGen.from_pretrained(trained).generate_each(requests, prompts="Go.", candidates=1))
    short, long = np.reshape([count(result.text) for result in results], (2, -1)).mean(axis=1)
    assert short + 3 < long
    assert all(is_complete(result.text) for result in results if result.ending == "model")


@pytest.mark.parametrize("seed", range(4))
def test_a_sample_that_falls_short_goes_on_and_each_of_its_endings_is_a_candidate(trained, tmp_path, seed):
    generator = PromptedGenerator(without_training(trained, tmp_path), "cpu", "float32", None)
    task = generator.sample({"sentences": 3}, "Go.", Sampler(1), 1, seed)
    [(_, candidates, achieved)] = run(generator.model.predict, [task])
    longest = candidates[-1]
    assert all(longest.text.startswith(own.text) for own in candidates)
    assert set(achieved.sentences) == set(range(1, achieved.sentences.max() + 1))
    assert achieved.sentences.max() >= 3 or longest.origin.tokens >= config.LAST_RETRY


def test_a_text_does_not_depend_on_its_batch(trained):
    linggen, request = LingGen.from_pretrained(trained), {"sentences": 2}
    *_, last = linggen.generate_each([request] * 3, prompts=["A.", "B.", "C."], candidates=20)
    assert linggen.generate("C.", candidates=20, seed=last.seed, **request) == last


def test_the_head_reads_a_text_alike_at_once_and_token_by_token(trained):
    head, model = load_head(trained), Babbler()
    vocabulary, tokens = Vocabulary(model), model.encode("Ba ba ko.")
    contexts = Context.start(model.encode_chat(["Go."])).extend(tokens).lineage()[-len(tokens) - 1 :]
    choices = [
        torch.from_numpy(own)[None] for own in vocabulary.likeliest(model.predict(contexts), LIKELIEST)
    ]
    previous, distinct = torch.tensor([[vocabulary.stop_token, *tokens]]), torch.arange(258)
    components, progress = (
        head.project(model.runner.embed(distinct.numpy())),
        head.progress(previous[0].tolist(), {}),
    )
    values = torch.ones(1, len(head.scaler.names))

    def biases(positions, state):
        own = Choices(*(part[:, positions] for part in choices))
        is_used = torch.zeros_like(own.tokens, dtype=torch.bool)
        arguments = previous[:, positions], own, is_used, progress[None, positions], state
        steps, state = head.read(components, distinct, *arguments)
        return head(steps, values, values.bool()), state

    whole, state = biases(slice(None), None)[0], None
    for at in range(len(contexts)):
        one, state = biases(slice(at, at + 1), state)
        torch.testing.assert_close(one[:, 0], whole[:, at], atol=1e-3, rtol=1e-3)


def test_the_command_takes_a_prompt_or_says_which_it_picked(trained, capsys):
    for prompt in (["--prompt", "Describe a harbour."], []):
        main(["style", "--model", str(trained), "--set", "sentences=1", "--json", *prompt])
    given, picked = (json.loads(line)["prompt"] for line in capsys.readouterr().out.splitlines())
    assert given == "Describe a harbour."
    assert picked.startswith("Write about ")


def test_the_same_call_opens_the_training_and_another_is_refused(trained, tiny_folder):
    before, options = read_curve(trained), {"base": tiny_folder, "epochs": 10}
    train_linggen(babbled_texts(), trained, prompts="Babble.", **options)
    assert read_curve(trained).equals(before)
    with pytest.raises(InputError, match="other"):
        train_linggen(babbled_texts(), trained, prompts="Chatter.", **options)


@pytest.mark.slow
def test_a_head_takes_an_added_attribute(trained, tiny_folder, tmp_path):
    extra = {"letter_a": lambda doc: doc.text.count("a")}
    options = {"prompts": "Babble.", "base": tiny_folder, "epochs": 1, "extra": extra}
    styled = train_linggen(babbled_texts(), tmp_path, **options).generate("Go.", letter_a=2, candidates=2)
    assert styled.achieved == {"letter_a": styled.text.count("a")}


def test_a_head_is_format_2_and_no_lora_model(trained):
    assert json.loads((trained / DESCRIPTION).read_text())["version"] == 2
    with pytest.raises(InputError, match="takes a prompt"):
        load_checkpoint(trained)


@pytest.mark.parametrize(
    ("prompts", "cause"), [(["A."], "one for each of the 2"), ([1, 2], "strings"), ("A" * 2001, "2,000")]
)
def test_bad_prompts_are_refused_before_writing(trained, prompts, cause):
    with pytest.raises(InputError, match=cause):
        LingGen.from_pretrained(trained).generate_each([{"sentences": 1}] * 2, prompts=prompts)


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["A.", "B."], {"prompts": ["Why?"]}, "one for each of the 2"),
        (["A.", "B."], {"prompts": ["Why?", " "]}, "empty"),
        (["A.", "B."], {"prompts": "Why?", "preset": "published"}, "leave out preset"),
        (pd.DataFrame({"text": ["A."], "prompt": ["Why?"]}), {"prompts": "Why?"}, "drop the table's column"),
    ],
)
def test_bad_training_prompts_are_refused(tmp_path, texts, options, cause):
    with pytest.raises(InputError, match=cause):
        train_linggen(texts, tmp_path, **options)
