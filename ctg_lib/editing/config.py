"""The prices and thresholds of editing. A run record stores them all.

A price is in units of lost meaning, where 1 is about as much as an emphatic word such as "very".
"""

# Edits that lose nothing
PHRASE = 0.3  # from one of the tables
CONTRACTION = 0.25
IMPLIED_WORD = 0.35  # such as "that" in "she said that it was"
REPEATED_WORD = 0.6  # such as the second "to" in "to read and to write"
RESTRUCTURING = 0.9  # such as "the town's budget" to "the budget of the town"
SPLIT = 0.6
AFTERTHOUGHT = 1.8  # a split whose second sentence begins "This was"
LONG_SENTENCE = 20  # words; such a sentence may be split just to save its "and"
JOIN = 0.8

# Deletions
SAVED_AND = 1.4  # a split that is made only to shorten
EMPHASIS = 0.9
CONNECTIVE = 0.9
MODIFIER = 1.2  # any other adverb, an adjective, or a phrase of time or place
MODIFIER_WORD = 0.8  # and for each of its words, times their importance
CLAUSE_WORD = 0.9  # for each word of an aside or a clause, times its importance
SENTENCE_WORD = 1.5  # for each word of a sentence, likewise
SENTENCE = 4.0  # and for the sentence itself, since even a short one makes a point
DETOUR = 20.0  # for an edit that moves the length the wrong way, to make the others add up
FIRST_MENTION = 8.0  # for deleting the first mention of what is later called "the" thing
SUMMARY_RATIO = 0.5  # under this share of its length, a text is being summarised

# Factors of importance
STEEPNESS = 1.5  # their product is raised to this power, so that two minor points go before one major one
LEAD = 3.0
OPENS_PARAGRAPH = 1.7
INSIDE_PARAGRAPH = 1.2  # the next sentence may build on it in ways that no word shows
ENDS_TEXT = 2.2
CLAIM = 1.8
CAVEAT = 1.5
INSTRUCTION = 2.0
FIGURE = 1.4  # again for statistics or sums of money, and again in brackets
LIST_ITEM = 2.5
ELABORATION = 0.7
COURTESY = 0.4

# The model's rewordings
REWORDING = 1.5
CHANGED_WORD = 1.5  # for each content word that goes or comes
INSTRUCTED = 10.0  # taken off a rewording that follows the user's instruction
TEMPERATURE = 0.3
SENTENCES_AT_ONCE = 4
LONGEST_SENTENCE = 80  # words; a longer one is not reworded
EXPLANATION = -4.0  # a gain, for a sentence that explains a hard term
EXPLANATIONS = 3  # in one text, at most
EXPLAINED_UP_TO = 8  # the highest grade whose readers get them
ENTAILMENT = 0.97  # the least probability

# Fluency, in nats
TOLERATED_SURPRISE = 2.0
SURPRISE = 0.25  # the price of each further nat
DEPENDENCE = 1.0  # the same, in the sentence after one that is dropped
MOST_SURPRISE = 9.0  # an edit inside a sentence is refused beyond this

# Style, in the attributes' tolerances
NEAR_ENOUGH = 0.5
STYLE_PASSES = 2  # the halves of a split sentence can be split again
STYLE_ROUNDS = 16
STYLE_WORD = 0.3  # the price of one tolerance beyond near enough, for each word of the text
EVENNESS = 0.5  # how much a sentence's own grade counts, beside the whole text's
