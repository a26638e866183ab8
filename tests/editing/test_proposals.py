"""What each kind of rule offers for a sentence, and what it must not."""

import pytest

from ctg_lib.editing.edits import edited
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.lexicon import NEGATIONS
from ctg_lib.editing.manuscript import Manuscript
from ctg_lib.editing.proposals.afterthoughts import afterthoughts
from ctg_lib.editing.proposals.asides import asides
from ctg_lib.editing.proposals.conditions import CONDITIONS
from ctg_lib.editing.proposals.coordination import fuller_coordinations
from ctg_lib.editing.proposals.fuller_wordings import fuller_wordings
from ctg_lib.editing.proposals.joins import joins
from ctg_lib.editing.proposals.modifiers import modifiers
from ctg_lib.editing.proposals.optional_words import optional_words
from ctg_lib.editing.proposals.phrases import contractions, phrase_edits, read_rules
from ctg_lib.editing.proposals.splits import splits
from ctg_lib.editing.proposals.tighter_wordings import tighter_wordings
from ctg_lib.text.counting import count

TABLES = ("shorter", "fuller", "plainer", "contractions")


def wordings(text):
    manuscript = Manuscript.parse(text)
    edits = list(joins(manuscript))
    for sentence in manuscript.sentences:
        edits += [own for table in TABLES[:3] for own in phrase_edits(manuscript, sentence, table)]
        edits += [*contractions(manuscript, sentence), *tighter_wordings(manuscript, sentence)]
        edits += [
            own
            for rule in (optional_words, fuller_wordings, fuller_coordinations, splits, afterthoughts)
            for own in rule(sentence)
        ]
        edits += modifiers(sentence, Importance(manuscript))
        edits += asides(sentence, Importance(manuscript))
    return {edited(text, [edit]) for edit in edits}


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("We left early in order to catch the train.", "We left early to catch the train."),
        ("It is important to note that the pool is shut.", "The pool is shut."),
        ("Please note that iPhones are welcome.", "iPhones are welcome."),
        ("She bought a very old piano.", "She bought an old piano."),
        ("He said that he was tired.", "He said he was tired."),
        ("He said he was tired.", "He said that he was tired."),
        ("I don’t mind, and I am ready.", "I don’t mind, and I’m ready."),
        ("We won't stay long.", "We will not stay long."),
        ("We met the people who live near the river.", "We met the people living near the river."),
        ("They read the report of the committee.", "They read the committee's report."),
        (
            "The old mill, which stands by the river, is open to visitors.",
            "The old mill is open to visitors.",
        ),
        ("The hall was full of people (mostly students) by noon.", "The hall was full of people by noon."),
        (
            "The rain fell all night, but the river stayed low.",
            "The rain fell all night. But the river stayed low.",
        ),
        ("Although the road was long, we enjoyed the walk.", "The road was long. But we enjoyed the walk."),
        (
            "We built a small wooden box that holds all of the garden tools.",
            "We built a small wooden box. It holds all of the garden tools.",
        ),
        ("The rain fell hard. But the river stayed low.", "The rain fell hard, but the river stayed low."),
        ("She bought a lovely bicycle.", "She bought a bicycle."),
        ("We bought bread, milk and eggs.", "We bought bread and milk, as well as eggs."),
        ("We need an additional room.", "We need an extra room."),
        ("It was an enormous task.", "It was a huge task."),
    ],
)
def test_a_wording_is_offered(text, wording):
    assert wording in wordings(text)


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("I am ready, and I do not mind.", "I'm ready, and I do not mind."),  # not in this author's register
        ("I don't know where it is.", "I don't know where it's."),
        ("I don't cook, but I have a stove.", "I don't cook, but I've a stove."),
        ("Isn't the shop open?", "Is not the shop open?"),
        ("The plan is not very good.", "The plan is not good."),
        ("It was slow work.", "It was work."),
        ("She did not buy a lovely bicycle.", "She did not buy a bicycle."),
        ("We took the red pill and left the blue pill.", "We took the pill and left the blue pill."),
        ("She knowingly gave them money.", "She gave them money."),
        (
            "I took a course, met two nurses, and joined a club.",
            "I took a course, met two nurses, and I joined a club.",
        ),
        (
            "Reports are very welcome, but please don't attach real files.",
            "Reports are very welcome. But reports please don't attach real files.",
        ),
        ("They wrongly accused him.", "They accused him."),
        (
            "We offered either a loan, a guarantee, or both.",
            "We offered either a loan, which was a guarantee, or both.",
        ),
        (
            "We moved the bell to 8:35 a.m., but they kept the old time.",
            "We moved the bell to 8:35 a.m.. But they kept the old time.",
        ),
        (
            "The marina was built, so earlier and later figures are not comparable.",
            "The marina was built, so earlier. Later figures are not comparable.",
        ),
        ("Very few people came.", "Few people came."),
        ("We left just before noon.", "We left before noon."),
        ("People who smoke are at risk of the disease.", "People are at risk of the disease."),
        ("The drug works well in adults, which we could not confirm.", "The drug works well in adults."),
        ("We asked the Roads Agency (RA) for its figures.", "We asked the Roads Agency for its figures."),
        ("Press the red button and the door will open.", "Press the red button. The door will open."),
        (
            "If it rains, the match is off and we stay at home.",
            "If it rains, the match is off. We stay at home.",
        ),
        (
            "She said that the well was dry and the crops had failed.",
            "She said that the well was dry. The crops had failed.",
        ),
        (
            "I stayed because I was ill, and because the bus had gone.",
            "I stayed because I was ill. Because the bus had gone.",
        ),
        ("We met at the Additional Needs Centre.", "We met at the Extra Needs Centre."),
    ],
)
def test_a_wrong_wording_is_not(text, wording):
    assert wording not in wordings(text)


@pytest.mark.parametrize("table", TABLES)
def test_every_line_of_a_table_keeps_its_negation_and_goes_the_tables_way(table):
    def negations(phrase):
        marks = ("n't", "un", "impossible", "insufficient")
        words = [
            word for word in phrase.split() if word not in ("under", "until", "unfortunately,", "unlike")
        ]
        return sum(
            word in NEGATIONS or word.endswith(marks[0]) or word.startswith(marks[1:]) for word in words
        )

    # These idioms hold a negation that denies nothing, or a word with a negative prefix that stands for one.
    idioms = ("whether", "hesitate", "without", "absence", "no longer", "not very many", "dangerous")
    for old, new, conditions in read_rules(table):
        assert negations(old) == negations(new) or any(idiom in old for idiom in idioms), old
        assert {own.partition(":")[0] for own in conditions} <= {*CONDITIONS, "formal", "informal"}, old
        if table in ("shorter", "fuller"):
            assert (count(new) - count(old)) * (1 if table == "fuller" else -1) > 0, old
