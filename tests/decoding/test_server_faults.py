import json
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionTokenLogprob

from ctg_lib import InputError, Markers, Writer
from ctg_lib.cli import main
from ctg_lib.decoding.remote import endpoint
from ctg_lib.decoding.remote.pieces import align_pieces
from ctg_lib.io.records import read_record
from ctg_study.length.benchmarks.experiments import LengthBenchmark
from ctg_study.length.runner import Runner
from tests.endpoints import completion, mock_endpoint


def prefill(body):
    last = body["messages"][-1]
    return last["content"] if last["role"] == "assistant" else ""


def continuing(replies, echo=False):
    """Goes on from a message by the table, and passes the trial."""

    def reply(body, _):
        rest = " five" if "walrus" in prefill(body) else replies[prefill(body)]
        return completion(prefill(body) * echo + rest)

    return reply


def restarting(body, _):
    return completion("One two three." if "Rewrite it" in body["messages"][-1]["content"] else "One two.")


def write(url, method, words):
    return Writer(server=url, method=method, progress=False).write("Count.", words)


@pytest.mark.parametrize("echo", [False, True])
def test_a_continuation_is_joined_once_with_or_without_an_echo(echo):
    replies = {
        "": "One two and so on",
        "One two [2 words]": " three",
        "One two [2 words] three [3 words]": "",
    }
    with mock_endpoint(continuing(replies, echo)) as (url, seen):
        result = write(url, Markers(2), 3)
    assert (result.text, result.marked_text) == ("One two three", "One two [2 words] three [3 words]")
    flags = [(body["continue_final_message"], body["add_generation_prompt"]) for body in seen[1:3]]
    assert flags == [(False, True), (True, False)]


@pytest.mark.parametrize("rest", ["\n\nThree.", " Three.", "Three."])
def test_a_paragraph_break_where_a_reply_was_cut_survives_once(rest):
    def reply(body, key):
        return (
            continuing({"One two.": rest})(body, key)
            if prefill(body)
            else completion("One two.\n\n", "length")
        )

    with mock_endpoint(reply) as (url, _):
        assert write(url, "plain", 3).text == "One two.\n\nThree."


def test_a_paragraph_break_after_a_marker_survives_once():
    replies = {"": "One two.\n\nMore", "One two. [2 words]": "\n\nThree."}
    with mock_endpoint(continuing(replies)) as (url, _):
        assert write(url, Markers(2), 4).text == "One two.\n\nThree."


def test_a_server_that_starts_again_gets_count_then_revise_and_the_user_is_told(tmp_path, capsys):
    record = tmp_path / "out.jsonl"
    with mock_endpoint(restarting) as (url, seen):
        assert main(["write", "Count.", "--words", "3", "--server", url, "--output", str(record)]) == 0
    run = read_record(record)
    assert "count-then-revise" in capsys.readouterr().err
    assert (run.items[0]["text"], run.header["settings"]["method"][:6]) == ("One two three.", "Revise")
    assert {key for body in seen[1:] for key in body} == {"model", "messages", "temperature", "seed"}


def test_such_a_server_can_rewrite_but_cannot_stand_in_for_a_method_in_a_study(tmp_path):
    with mock_endpoint(restarting) as (url, _), pytest.warns(UserWarning, match="starts a new answer"):
        assert Writer(server=url, progress=False).rewrite("A b c d e.", 3).text == "One two three."
        with pytest.raises(InputError, match="plain and revise"):
            LengthBenchmark(Runner("mock", server=url), tmp_path).run({"landing": "landing"}, "short", 1)


def test_a_refusal_to_continue_is_explained_and_not_retried():
    def reply(body, key):
        return (400, {"error": {"message": "no prefill"}}) if prefill(body) else restarting(body, key)

    with mock_endpoint(reply) as (url, seen), pytest.warns(UserWarning, match="HTTP 400, no prefill"):
        assert write(url, "landing", 3).met
    assert sum(map(bool, map(prefill, seen))) == 1


def test_an_answer_that_such_a_server_cut_short_is_not_called_finished():
    with mock_endpoint(lambda *_: completion("One two", "length")) as (url, seen):
        result = write(url, "plain", 2)
    assert (result.text, result.ending, result.met, len(seen)) == ("One two", "limit", False, 2)


def test_a_busy_server_is_tried_again_and_a_broken_one_not_for_ever():
    statuses = [429, 503]
    with mock_endpoint(lambda *_: (statuses.pop(), {}) if statuses else completion("Yes.")) as (url, _):
        assert write(url, "plain", 1).text == "Yes."
    with mock_endpoint(lambda *_: (500, {})) as (url, seen), pytest.raises(InputError, match="HTTP 500"):
        write(url, "plain", 1)
    assert len(seen) == 1 + endpoint.RETRIES


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT", 0.2)
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    released = threading.Event()
    with mock_endpoint(lambda *_: released.wait(30) and completion("Late.")) as (url, _):
        with pytest.raises(InputError, match="did not answer"):
            write(url, "plain", 1)
        released.set()


def test_texts_are_asked_for_side_by_side():
    all_three = threading.Barrier(3, timeout=30)

    def reply(body, _):
        return completion(" five" if prefill(body) else f"Number {all_three.wait()}.")

    with mock_endpoint(reply) as (url, _):
        results = Writer(server=url, method="plain", progress=False).write_many([("Count.", 2)] * 3)
    assert sorted(map(str, results)) == ["Number 0.", "Number 1.", "Number 2."]


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_the_key_is_sent_and_never_shown_or_stored(status, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "sesame\n")
    keys, record = set(), tmp_path / "out.jsonl"

    def reply(_, key):
        keys.add(key)
        return completion("Yes.") if status == 200 else (status, {"error": {"message": f"bad {key}"}})

    with mock_endpoint(reply) as (url, _):
        code = main(["write", "Go.", "--words", "1", "--server", url, "--output", str(record)])
    assert (keys, code) == ({"sesame"}, 0 if status == 200 else 2)
    assert "sesame" not in json.dumps([*capsys.readouterr(), record.exists() and record.read_text()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"server": "localhost:8080"}, "whole address"),
        ({"server": "http://127.0.0.1:8o80/v1"}, "whole address"),
        ({"server": "http://me:sesame@127.0.0.1/v1"}, "OPENAI_API_KEY"),
        ({"server": "http://127.0.0.1/v1?key=sesame"}, "OPENAI_API_KEY"),
        ({"server": "http://127.0.0.1/v1", "dtype": "int8"}, "its own device"),
    ],
)
def test_bad_settings_are_refused_before_any_request(options, message):
    with pytest.raises(InputError, match=message):
        Writer(**options)


def test_a_server_with_several_models_needs_a_name():
    with mock_endpoint(restarting, models=["a", "b"]) as (url, seen):
        with pytest.raises(InputError, match="it lists a, b"):
            write(url, "plain", 2)
        Writer("b", server=url, method="plain", progress=False).write("Count.", 2)
    assert {body["model"] for body in seen} == {"b"}


@given(st.lists(st.tuples(st.text("ab 天\n.", max_size=4), st.sampled_from([None, "", "\ufffd", "<|end|>"]))))
def test_pieces_spell_the_reply_however_its_tokens_are_garbled(tokens):
    text = "".join(true for true, _ in tokens)
    reported = [
        ChatCompletionTokenLogprob(token=true if shown is None else shown, logprob=-1, top_logprobs=[])
        for true, shown in tokens
    ]
    *pieces, end = align_pieces(text, reported, is_finished=True)
    assert ("".join(piece.text for piece in pieces), end.text) == (text, None)
    assert all(piece.text in piece.log_probs for piece in [*pieces, end])


def test_a_slow_reader_of_a_stream_misses_nothing():
    text = " ".join(f"w{n}" for n in range(40))

    def reply(body, _):
        if "walrus" in prefill(body):
            return completion(" five")
        rest = text[len(prefill(body)) :]
        return completion(rest[:12], "length" if len(rest) > 12 else "stop")

    with mock_endpoint(reply) as (url, _):
        pieces = Writer(server=url, method="plain").stream("Count.", 40)
        assert "".join(time.sleep(0.05) or piece for piece in pieces) == text


def test_a_fresh_answer_that_opens_with_a_space_is_not_taken_for_a_continuation():
    with mock_endpoint(lambda *_: completion(" One, two.")) as (url, _), pytest.warns(match="new answer"):
        assert write(url, "markers", 2).text == "One, two."


@pytest.mark.parametrize("text", ["One.\n\nTwo.", "One.\n    two"])
def test_space_that_a_reply_ended_within_is_kept_whole(text):
    def reply(body, key):
        return continuing({"One.": text[4:]})(body, key) if prefill(body) else completion("One.\n", "length")

    with mock_endpoint(reply) as (url, _):
        assert write(url, "plain", 2).text == text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, {"choices": [{"message": {"content": None, "reasoning": "Hm"}}]}), "thinking off"),
        (completion("One two and", "content_filter"), "broke off"),
        ((200, {"error": "no"}), "OpenAI's form"),
        ((200, "<html>"), "OpenAI's form"),
    ],
)
def test_a_reply_that_is_no_answer_stops_the_run_with_its_cause(reply, cause):
    with mock_endpoint(lambda *_: reply) as (url, seen), pytest.raises(InputError, match=cause):
        write(url, "landing", 60)
    assert len(seen) == 1


def test_a_server_that_takes_no_temperature_is_asked_without_one():
    def reply(body, key):
        return (400, {}) if "temperature" in body else restarting(body, key)

    with mock_endpoint(reply) as (url, seen), pytest.warns(match="no temperature"):
        assert write(url, "revise", 3).text == "One two three."
    assert ["temperature" in body for body in seen] == [True, True, False, False]


def test_part_of_a_character_is_not_taken_for_the_end():
    top_logprobs = [{"token": "", "bytes": [], "logprob": -0.5}, {"token": "<|im_end|>", "logprob": -9}]
    [piece] = align_pieces(
        "天", [ChatCompletionTokenLogprob(token="天", logprob=-1, top_logprobs=top_logprobs)], False
    )
    assert piece.log_probs == {"天": -1, None: -9}
