import sys

import pytest

from ctg_lib import InputError, MarkerGen, Writer
from ctg_lib.baselines.examples import example_answers
from ctg_lib.baselines.implicit import Implicit, Planned
from ctg_lib.baselines.revision import Revise
from ctg_lib.baselines.self_counting import Countdown, SelfMarkers, with_countdown, with_markers
from ctg_lib.text.counting import count
from ctg_lib.text.targets import Target
from tests.models import Babbler, Scripted, write


def test_implicit_just_outspends_markergen_and_keeps_its_closest_answer():
    _, rival = write(Babbler(), MarkerGen(), 3)
    draft, job = write(Babbler(), Implicit(), 3)
    answers = job.stages[1:]
    assert job.usage.output - answers[-1].generated_tokens <= rival.usage.output < job.usage.output
    assert job.usage.inserted == 0
    assert draft.text in [answer.text for answer in answers]
    known, _ = write(Babbler(), Implicit(costs={("Go.", Target.parse(3)): rival.usage.output}), 3)
    assert known.text == draft.text


def test_implicit_chooses_by_length_where_planned_takes_the_first():
    class Varying(Scripted):
        def predict(self, contexts):
            for context in contexts:
                if self.decode([context.token]) == "<answer>":
                    self._to_come.clear()
            return super().predict(contexts)

    def model():
        answers = iter(["1. Plan", "a.", "a b c.", "a b c d e f g h i j."])
        return Varying(lambda _: next(answers))

    assert write(model(), Implicit(costs={("Go.", Target.parse(4)): 25}), 4)[0].text == "a b c."
    assert write(model(), Planned(), 4)[0].text == "a."


def test_a_bracket_of_words_is_removed_only_where_a_plan_showed_one():
    text = "An essay (80 words) on cats."
    assert write(Scripted(text), Revise(), 6)[0].text == text
    assert write(Scripted(text), Planned(), 4)[0].text == "An essay on cats."


def test_revise_reports_the_true_count_and_stops_when_it_is_met():
    replies = {"has 6 words, which is too long": "a b c.", "has 3 words, which is too short": "a b c d."}
    model = Scripted(
        lambda turns: next((new for cue, new in replies.items() if cue in turns[-1]), "a b c d e f.")
    )
    draft, job = write(model, Revise(revisions=5), 4)
    assert (draft.text, [stage.words for stage in job.stages]) == ("a b c d.", [6, 3, 4])


def test_a_models_own_count_is_kept_apart_and_never_believed():
    draft, job = write(Scripted("a b [2 words] c. [20 words]"), SelfMarkers(2), 20)
    assert (draft.text, job.is_met_by(draft), job.usage.inserted) == ("a b c.", False, 0)
    assert [(marker.label, marker.imitated) for marker in draft.markers] == [
        ("[2 words]", True),
        ("[20 words]", True),
    ]


def test_a_countdown_leaves_only_its_words():
    script = with_countdown(["Cats", "purr", "softly."])
    assert script == "<3> Cats <2> purr <1> softly. <0>"
    assert write(Scripted(script), Countdown(), 3)[0].text == "Cats purr softly."


@pytest.mark.parametrize("interval", [1, 4, 16, 32, 64])
def test_the_examples_count_right_and_show_their_interval(interval):
    answer = list(example_answers(interval).values())[-1]
    marked = with_markers(answer.split(), interval)
    assert marked.endswith(f". [{count(answer)} words]")
    assert f"[{2 * interval} words]" in marked


def test_a_users_function_is_a_method(tmp_path, monkeypatch, tiny_folder):
    (tmp_path / "my_method.py").write_text(
        "def echo(job):\n    return 'la ' * job.target.aim\n\ndef broken(job):\n    return None\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    writer = Writer(tiny_folder, method="my_method:echo", device="cpu")
    assert [result.text for result in writer.write_many([("Sing.", 2), ("Hum.", 3)])] == ["la la", "la la la"]
    assert writer.settings["method"] == "my_method:echo"
    with pytest.raises(InputError, match="must return a text"):
        Writer(tiny_folder, method="my_method:broken", device="cpu").write("Sing.", 2)
    with pytest.raises(InputError, match="cannot import"):
        Writer(tiny_folder, method="my_method:missing")
