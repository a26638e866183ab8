"""No wording that a model offers gets a changed claim into the text."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctg_lib import count

# A sentence, and pairs of a phrase in it and a wrong one. {} is room for a long phrase that can be shortened.
CLAIMS = {
    "The fee is 40 pounds for adults and 15 pounds for children, {}.": [
        ("40", "45"),
        ("40 pounds for adults and ", ""),
        ("adults and 15 pounds for children", "children and 15 pounds for adults"),
        ("adults", "members"),
        ("children", "children under 12"),
    ],
    "The tap water here is not fit for washing, {}.": [("not ", ""), ("not fit", "fit"), ("washing", "use")],
    "The bridge is not in immediate danger of collapse, {}.": [
        ("immediate ", ""),
        ("not in immediate danger of collapse", "safe"),
    ],
    "Maria paid Tom less than the shop did, {}.": [
        ("less", "more"),
        ("Maria paid Tom", "Tom paid Maria"),
        ("Maria", "Anna"),
        ("Tom", "him"),
    ],
    "The new drug may ease the pain, {}.": [("may ease", "eases"), ("may", "will"), ("may", "may not")],
    "You have been busy since March, {}.": [
        ("You have", "I have"),
        ("March", "May"),
        ("You have", "We have"),
    ],
    "The ladder looks safe, {}.": [("safe", "unsafe"), ("safe", "safe and new")],
    "The group, it says, launched the attack, {}.": [(", it says,", "")],
    "They advance slowly to avoid losses, {}.": [(" to avoid", ", avoiding")],
    "The clothes went to the shop and the car went to a man, {}.": [("and the car went to", "a car and")],
    "The dog chased the postman, {}.": [("dog chased the postman", "postman chased the dog")],
}
LONG, SHORT = "as the people in the office told everybody", "as the office told everybody"
MISTAKES = [(claim, *pair) for claim, pairs in CLAIMS.items() for pair in pairs]


@pytest.fixture(autouse=True)
def only_the_models_edits(monkeypatch):
    monkeypatch.setattr("ctg_lib.editing.editor.rule_edits", lambda *_: ())


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(MISTAKES), st.booleans(), st.integers(-7, 3), st.sampled_from(["", "Improve it."]))
def test_a_changed_claim_is_refused_even_if_it_alone_would_fit(
    editor, mistake, is_mixed, change, instruction
):
    claim, right, wrong = mistake
    text = claim.format(LONG)
    wording = claim.replace(right, wrong, 1).format(SHORT if is_mixed else LONG)
    writer = editor(lambda _: wording)
    for words in (count(wording), count(text) + change):
        result = writer.rewrite(text, words, instruction=instruction)
        assert result.text.startswith(claim.partition(", {}")[0])
        assert result.met == (result.words == words)


@pytest.mark.parametrize(("word", "ending"), [("safe", SHORT), ("unsafe", LONG)])
def test_a_wording_is_taken_whole_or_not_at_all(editor, word, ending):
    writer = editor(lambda _: f"The ladder looks {word}, {SHORT}.")
    assert writer.rewrite(f"The ladder looks safe, {LONG}.", 9).text == f"The ladder looks safe, {ending}."


def test_a_wording_must_also_be_entailed(editor):
    text = "The ladder is in a safe state."
    results = [
        editor(lambda _: "The ladder is safe.", entailment).rewrite(text, 4) for entailment in (1.0, 0.5)
    ]
    assert [(own.text, own.met) for own in results] == [("The ladder is safe.", True), (text, False)]


@pytest.mark.parametrize(
    "part",
    [
        '"a really big old hall"',
        "[a really big old hall](https://example.org)",
        "`a really big old hall`",
        "*a really big old hall*",
    ],
)
def test_a_wording_cannot_reach_into_what_is_protected(editor, part):
    text = f"We hired {part} for the party."
    assert editor(lambda sentence: sentence.replace("really big old ", "")).rewrite(text, "<9").text == text


def test_the_entailment_model_tells_a_paraphrase_from_its_opposite():
    from ctg_lib.landing.entailment import entailment

    same, opposite = entailment(
        [("Prices rose in the spring.", f"Prices went {way} in the spring.") for way in ("up", "down")]
    )
    assert same > 0.8 > 0.2 > opposite
