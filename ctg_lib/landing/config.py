"""Landing's weights and thresholds. They were set on validation prompts, and a run record stores them all.

Scores and penalties are in nats, and lengths in words, unless a name says otherwise.
"""

# The weight of each reward
LENGTH_WEIGHT = 0.25  # for each word off: about what a splice loses to make it up
ENDING_WEIGHT = 3.0
FLUENCY_WEIGHT = 0.15
COHESION_WEIGHT = 0.5
REPETITION_WEIGHT = 1.0
COVERAGE_WEIGHT = 3.0
FORM_WEIGHT = 12.0
ECHO_WEIGHT = 15.0
PHRASES_WEIGHT = 15.0
SOURCE_WEIGHT = 4.0
COPYING_WEIGHT = 1.6
STYLE_WEIGHT = 5.0
NOVELTY_WEIGHT = 0.5

# Inside the rewards
WANTED_STOP_PROBABILITY = 0.3
LEAST_STOP_PROBABILITY = 1e-4
LONGEST_TITLE = 5  # a last line that is no longer needs no full stop
TRAILING_OFF_PENALTY = 10.0
SURPRISING_LOG_PROB = -3.5
SURPRISE_PENALTY = 3.0
REPEATED_NGRAM = 4
REPEATED_NGRAM_PENALTY = 0.7
NEARBY_WORDS = 12
STALE_SHARE = 0.6  # a sentence with more of its long words used before says nothing new
STALE_SENTENCE_PENALTY = 8.0
REPEATED_WORD_BIAS = -1.5
REPEATED_NGRAM_BIAS = -3.0
ECHOED_NGRAM = 5
PHRASE_BIAS = 2.0
SHORTEST_MATERIAL = 80  # a prompt this long, and longer than its answer, is mostly pasted material
MATERIAL_RATIO = 1.2
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
EVIDENCE_SENTENCES = 3
SUPPORTED_PROBABILITY = 0.5
INVENTION_PENALTY = 4.0
REQUEST_CHARACTERS = 140  # from each end of a prompt, in which the model looks for what is asked
NEW_WORD_SHARE = 0.3  # of the penalty for a word from another of the material's sentences
RESTATING_SHARE = 0.6  # a sentence with fewer of its words in the material says something of its own
ANCHOR_WORDS = 2  # shared with a sentence of the material, before we take it to be the one restated
COPY_BIAS = 3.0
STRAY_WORD_BIAS = -3.0
SHARED_NGRAM = 3
ALLOWED_OVERLAP = 0.4  # of an alternative's n-grams with those of an earlier one
LETTER_PENALTY_BY_GOAL = 0.3
LETTER_PENALTY_BY_SURPLUS = 0.02
MAX_LETTER_PENALTY = 0.5
FULL_STOP_BIAS_BY_WORD = 1.2
MAX_FULL_STOP_BIAS = 3.0

# Sampling a sentence
MIN_P = 0.05
MARGINS = (4.0, 12.0)  # a token is drawn from this close to the likeliest, or from further if all are banned
MOST_TOKEN_CHOICES = 24
IMPOSSIBLE_LOG_PROB = -15.0
MAX_SENTENCE_TOKENS = 160
FULL_STOP_PROBABILITY = 0.15  # a full stop this likely at a fork's goal is taken without sampling

# Drafts
DRAFT_COOLING = 0.7  # multiplies the temperature: a draft needs fluency, where a splice needs variety
DRAFT_WORDS = 240  # in all the drafts of a round, so that a short text gets more of them
FEWEST_DRAFTS = 4
REDRAWS = 1  # of a sentence that loses too much
TOLERATED_LOSS = 2.5
EARLY_STOP_PROBABILITY = 0.9  # a draft that is still short goes on unless the model is this sure
OVERSHOOT = (1.3, 10)  # a draft is abandoned at this many times the target, plus so many words
FAR_OFF = (0.3, 6)  # a miss of this share of the target, and of so many words, calls for new drafts
REDRAFTS = 2

# Splices
SPLICE_LOSS = 0.6  # for any splice, so that the fewest are used
DELETION_LOSS = 3.0
MAX_SPLICE_PRICE = 10.0  # a dearer one would be filler, and missing the length is better
SEAM_TOKENS = 5
REWIND = (0, 7)  # how many words before its goal a fork leaves the sentence
SHORTEST_SENTENCE = 5
MOST_ADDED_WORDS = 8  # to a sentence, by a new ending
LONGEST_SPLICE = 40
PLANS = 6

# The search
UNMET_PENALTY = 2.0  # grows by this much in each round
RETRY_PENALTY = 1.5  # on a candidate for each round of splices that it has had, so that others get a turn
PATIENCE = 2  # rounds without a gain, after which a goal that is not required is given up

# Long texts
LONGEST_ANSWER = 450  # a longer text is written in sections
SECTION_WORDS = 170
SECTION_DRAFTS = 3
OUTLINE_POINT_WORDS = 20
