"""Writing at a server, against loopback mocks of the ways in which real ones behave."""

import json
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionTokenLogprob

from ctg_lib import InputError, Landing, Markers, Request, Writer
from ctg_lib.cli import main
from ctg_lib.decoding.remote import client
from ctg_lib.decoding.remote.client import key_variable
from ctg_lib.decoding.remote.pieces import align_pieces
from ctg_lib.io.records import read_record
from ctg_lib.runs import run_requests
from ctg_study.length.benchmarks.experiments import LengthBenchmark
from ctg_study.length.runner import Runner
from tests.endpoints import completion, error, mock_endpoint


def prefill(body):
    last = body["messages"][-1]
    return last["content"] if last["role"] == "assistant" else ""


def prompt(body):
    return body["messages"][0]["content"]


def trial_answer(body):
    """What a server that continues messages, and does not think, replies to a trial request."""
    return " five" if "walrus" in prefill(body) else "Paris." if "France" in prompt(body) else None


def continuing(replies, echo=False, opening=""):
    """A server that passes the trials, and continues each prefill as `replies` says."""

    def reply(body, _):
        return completion(opening + prefill(body) * echo + (trial_answer(body) or replies[prefill(body)]))

    return reply


def restarting(body, _):
    return completion("One two three." if "Rewrite it" in body["messages"][-1]["content"] else "One two.")


def write(url, method, words):
    return Writer(server=url, method=method, progress=False).write("Count.", words)


@pytest.mark.parametrize("echo", [False, True])
@pytest.mark.parametrize("opening", ["", "<think>\n\n</think>\n\n", "<|channel>thought\n<channel|>"])
def test_a_continuation_is_joined_once_whatever_the_server_echoes(echo, opening):
    replies = {
        "": "One two and so on",
        "One two [2 words]": " three",
        "One two [2 words] three [3 words]": "",
    }
    with mock_endpoint(continuing(replies, echo, opening)) as (url, seen):
        result = write(url, Markers(2), 3)
    assert (result.text, result.marked_text) == ("One two three", "One two [2 words] three [3 words]")
    flags = [(body["continue_final_message"], body["add_generation_prompt"]) for body in seen[2:4]]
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
    sent = {key for body in seen[1:] for key in body}
    assert sent == {"model", "messages", "temperature", "seed", "reasoning_effort"}


def test_such_a_server_can_rewrite_but_cannot_stand_in_for_a_method_in_a_study(tmp_path):
    with mock_endpoint(restarting) as (url, _):
        request = Request("We came in order to eat.", 4, rewrite=True)
        [item] = run_requests(Writer(server=url, progress=False), [request], tmp_path / "edit.jsonl")
        assert item["text"] == "We came to eat."
        assert read_record(tmp_path / "edit.jsonl").header["settings"]["method"].startswith("Landing")
        with (
            pytest.raises(InputError, match="plain and revise"),
            pytest.warns(UserWarning, match="new answer"),
        ):
            LengthBenchmark(Runner("mock", server=url), tmp_path).run({"landing": "landing"}, "short", 1)


def test_a_refusal_to_continue_is_explained_and_not_tried_for_each_text():
    def reply(body, key):
        return (400, {"error": {"message": "no prefill"}}) if prefill(body) else restarting(body, key)

    with mock_endpoint(reply) as (url, seen), pytest.warns(UserWarning, match="HTTP 400, no prefill"):
        assert write(url, "landing", 3).met
    assert ["reasoning_effort" in body for body in seen if prefill(body)] == [True, False]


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
    assert len(seen) == 1 + client.RETRIES


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.2)
    monkeypatch.setattr(client, "RETRIES", 0)
    released = threading.Event()
    with mock_endpoint(lambda *_: released.wait(30) and completion("Late.")) as (url, _):
        with pytest.raises(InputError, match="did not answer"):
            write(url, "plain", 1)
        released.set()


def test_texts_are_asked_for_side_by_side():
    all_three = threading.Barrier(3, timeout=30)

    def reply(body, _):
        return completion(trial_answer(body) or f"Number {all_three.wait()}.")

    with mock_endpoint(reply) as (url, _):
        results = Writer(server=url, method="plain", progress=False).write_many([("Count.", 2)] * 3)
    assert sorted(map(str, results)) == ["Number 0.", "Number 1.", "Number 2."]


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_the_key_is_sent_and_never_shown_or_stored(status, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CTG_SERVER_KEY", "sesame\n")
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
        ({"server": "http://me:sesame@127.0.0.1/v1"}, "CTG_SERVER_KEY"),
        ({"server": "http://127.0.0.1/v1?key=sesame"}, "CTG_SERVER_KEY"),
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
        (completion("One two and", "abort"), "broke off"),
        ((200, {"error": "no"}), "OpenAI's form"),
        ((200, "<html>"), "OpenAI's form"),
    ],
)
def test_a_reply_that_is_no_answer_stops_the_run_with_its_cause(reply, cause):
    with mock_endpoint(lambda *_: reply) as (url, seen), pytest.raises(InputError, match=cause):
        write(url, "landing", 60)
    assert len(seen) == 1


@pytest.mark.parametrize("message", ["Unsupported value: 'temperature'", "Bad request"])
def test_a_server_that_takes_no_temperature_is_asked_without_one(message):
    def reply(body, key):
        return error(400, message) if "temperature" in body else restarting(body, key)

    with mock_endpoint(reply) as (url, seen), pytest.warns(match="no temperature"):
        assert write(url, "revise", 3).text == "One two three."
    assert ["temperature" in body for body in seen[-3:]] == [True, False, False]
    assert "seed" in seen[-1]
    assert ("reasoning_effort" in seen[-1]) == ("temperature" in message)


def test_part_of_a_character_is_not_taken_for_the_end():
    top_logprobs = [{"token": "", "bytes": [], "logprob": -0.5}, {"token": "<|im_end|>", "logprob": -9}]
    [piece] = align_pieces(
        "天", [ChatCompletionTokenLogprob(token="天", logprob=-1, top_logprobs=top_logprobs)], False
    )
    assert piece.log_probs == {"天": -1, None: -9}


@pytest.mark.parametrize(
    "url",
    [
        "https://api.openai.com",
        "https://api.openai.com/v1",
        "https://API.OpenAI.com:443/v1/",
        "https://eu.api.openai.com/v1",
    ],
)
def test_openais_key_is_chosen_for_its_own_https_address(url):
    assert key_variable(url, "server") == key_variable(url, "judge") == "OPENAI_API_KEY"


@pytest.mark.parametrize(
    "url",
    [
        "http://api.openai.com/v1",
        "https://api.openai.com:8443/v1",
        "https://api.openai.com.example.org/v1",
        "https://myapi.openai.com/v1",
        "https://api.openai.com@example.org/v1",
        "https://example.org/https://api.openai.com/v1",
        "http://localhost:8080/v1",
    ],
)
def test_any_other_address_has_a_key_for_each_role(url):
    assert (key_variable(url, "server"), key_variable(url, "judge")) == ("CTG_SERVER_KEY", "CTG_JUDGE_KEY")


@pytest.mark.parametrize("own_key", ["", "mine"])
def test_no_other_credential_reaches_a_server(own_key, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: Bearer private")
    monkeypatch.setenv("CTG_JUDGE_KEY", "private")
    monkeypatch.setenv("CTG_SERVER_KEY", own_key)
    headers, failures = [], [error(429, "busy")] * (client.RETRIES + 2)  # so that the backoff is seen too
    with mock_endpoint(lambda *_: failures.pop() if failures else completion("Yes."), headers=headers) as (
        url,
        _,
    ):
        assert write(url, "plain", 1).text == "Yes."
    assert "private" not in json.dumps(headers)
    assert {sent["authorization"] for sent in headers} == {f"Bearer {own_key or 'none'}"}


@pytest.mark.filterwarnings("ignore:this server cannot continue")
@pytest.mark.parametrize("can_continue", [False, True])
@pytest.mark.parametrize("method", ["landing", "markers", "revise"])
@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        (completion(None), "no content"),
        (completion(None, refusal="Not this one."), "refused: Not this one"),
        (completion("One two and", "content_filter"), "content filter"),
        (error(400, "Flagged.", code="content_filter"), "content filter.*Flagged"),
        (completion(None, reasoning="Hm."), "thinking off"),
        (completion("<think>Hm, and", "length"), "thinking off"),
    ],
)
def test_a_refusal_gives_an_empty_text_and_its_reason_and_the_batch_goes_on(
    refusal, reason, method, can_continue
):
    def reply(body, _):
        if can_continue and trial_answer(body):
            return completion(trial_answer(body))
        return refusal if "Hard" in prompt(body) else completion("" if prefill(body) else "Yes.")

    with mock_endpoint(reply) as (url, _), pytest.warns(match=f"no text for 'Hard.': .*{reason}"):
        writer = Writer(server=url, method=method, progress=False, batch_size=1)
        results = writer.write_many([("Hard.", "<5"), ("Easy.", 1)])
    assert [(result.text, result.met) for result in results] == [("", False), ("Yes.", True)]
    assert results[0].ending == "refused"


def test_a_resumed_run_asks_again_for_a_refused_text_alone(tmp_path):
    def run(refuses):
        def reply(body, _):
            return (
                completion(None, refusal="No.") if refuses and "Hard" in prompt(body) else completion("Yes.")
            )

        with mock_endpoint(reply) as (url, seen):
            writer, requests = (
                Writer(server=url, method="plain", progress=False),
                [Request("Hard.", 1), Request("Easy.", 1)],
            )
            texts = [item["text"] for item in run_requests(writer, requests, tmp_path / "run.jsonl")]
        return texts, any("Easy" in prompt(body) for body in seen)

    with pytest.warns(match="refused: No"):
        assert run(refuses=True) == (["", "Yes."], True)
    assert run(refuses=False) == (["Yes.", "Yes."], False)


def test_no_content_after_a_prefill_is_the_end_and_no_refusal():
    def reply(body, _):
        return completion(trial_answer(body) or (None if prefill(body) else "One two."))

    with mock_endpoint(reply) as (url, _):
        assert write(url, Markers(2), 2).marked_text == "One two. [2 words]"


@pytest.mark.parametrize("can_continue", [False, True])
@pytest.mark.parametrize(
    "thoughts",
    ["<think>\n{}\n</think>\n\n", "{}\n</think>\n\n", "[THINK]{}[/THINK]", "<|channel>thought\n{}<channel|>"],
)
def test_only_the_answer_of_a_model_that_always_thinks_is_counted(thoughts, can_continue):
    def reply(body, _):
        if can_continue and prefill(body):
            return completion(trial_answer(body) or "")
        words = (thoughts.format("Let me see. " * 100) + "Cats purr.").split(" ")
        limit = body.get("max_tokens", len(words))
        return completion(" ".join(words[:limit]), "length" if limit < len(words) else "stop")

    with mock_endpoint(reply) as (url, _):
        result = write(url, "plain", 2)
    assert (result.text, result.met) == ("Cats purr.", True)


def test_a_model_that_thinks_only_on_some_prompts_is_given_room_to_finish():
    def reply(body, _):
        if trial_answer(body):
            return completion(trial_answer(body))
        if "max_tokens" in body:
            return completion(None, "length", reasoning_content="Hm")
        return completion("Cats purr.", reasoning_content="Hm, cats.")

    with mock_endpoint(reply) as (url, _):
        assert write(url, "plain", 2).text == "Cats purr."


@pytest.mark.parametrize(
    "text", ["Thoughts end at </think> and no later.", "It writes <think> and then\n</think>"]
)
def test_an_answer_about_think_tags_is_kept(text):
    with mock_endpoint(continuing({"": text})) as (url, _):
        assert write(url, "plain", 5).text == text


def test_a_server_that_thinks_unless_reasoning_effort_is_none_can_continue():
    def reply(body, key):
        if body.get("reasoning_effort") != "none":
            return completion("", "length", reasoning="Hm")
        return continuing({"": "One two.", "One two. [2 words]": ""})(body, key)

    with mock_endpoint(reply) as (url, _):
        assert write(url, Markers(2), 2).marked_text == "One two. [2 words]"


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_rejected_reasoning_effort_is_dropped_once_and_silently():
    def reply(body, key):
        if "reasoning_effort" in body:
            return error(400, "Input should be 'low', 'medium' or 'high'")
        return continuing({"": "One two.", "One two. [2 words]": ""})(body, key)

    with mock_endpoint(reply) as (url, seen):
        assert write(url, Markers(2), 2).marked_text == "One two. [2 words]"
    assert sum("reasoning_effort" in body for body in seen) == 1


@pytest.mark.parametrize(
    "name", ["<turn|>", "<|turn>", "<|eot_id|>", "<end_of_turn>", "[|endofturn|]", "</s>"]
)
def test_a_named_stop_token_is_the_end_and_never_text(name):
    token = ChatCompletionTokenLogprob(token="<b>", logprob=-1, top_logprobs=[{"token": name, "logprob": -2}])
    stop = ChatCompletionTokenLogprob(token=name, logprob=-3, top_logprobs=[])
    assert align_pieces("<b>", [token, stop], True) == [("<b>", {"<b>": -1, None: -2}), (None, {None: -3})]


@pytest.mark.parametrize(
    ("failure", "least", "most"),
    [
        (error(429, "Slow down."), 45, 70),
        (error(429, "No credit.", code="insufficient_quota"), 1, 2),
        (error(500, "Broken."), 1, 2),
    ],
)
def test_only_a_rate_limit_is_waited_out_for_about_a_minute(failure, least, most, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    with (
        mock_endpoint(lambda *_: failure, retry_after=False) as (url, _),
        pytest.raises(InputError, match="HTTP"),
    ):
        write(url, "plain", 1)
    assert least < sum(waits) < most


@pytest.mark.parametrize("method", ["plain", "revise", "truncate", Landing(forks=1, rounds=1)])
def test_a_bracket_of_words_is_kept_when_no_markers_are_in_use(method):
    text = "Write an essay (500 words) on cats."

    def reply(body, _):
        return completion(trial_answer(body) or text.removeprefix(prefill(body)))

    with mock_endpoint(reply) as (url, _):
        result = write(url, method, 7)
    assert (result.text, result.met) == (text, True)
