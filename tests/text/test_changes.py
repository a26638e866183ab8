from hypothesis import given
from hypothesis import strategies as st

from ctg_lib.text.changes import added_sentences, apply_changes, compose, diff, dropped_sentences

TEXTS = st.lists(st.sampled_from(["a", "bee", " ", "\n", ".", "雨", "it's"]), max_size=12).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_changes_lead_from_one_text_to_the_next_and_compose(first, second, third):
    there, onwards = diff(first, second), diff(second, third)
    assert apply_changes(first, there) == second
    assert apply_changes(first, compose(first, there, onwards)) == third


def test_only_a_sentence_that_is_wholly_gone_or_wholly_new_is_named():
    source = "Cats nap a lot. Dogs bark! Birds sing."
    changes = diff(source, "Cats nap. Birds sing. Do fish swim?")
    assert (dropped_sentences(source, changes), added_sentences(source, changes)) == (
        ["Dogs bark!"],
        ["Do fish swim?"],
    )
