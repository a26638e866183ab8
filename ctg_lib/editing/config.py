"""The weights and thresholds of editing. A run record stores them all."""

# Paraphrasing a passage
PASSAGE_WORDS = 12  # at least, once it is rewritten
PASSAGES_AT_ONCE = 4
FORKS = 6
TEMPERATURE = 0.7
MIN_P = 0.05
LONGEST_FORK_WORDS = 80
LANDING_ATTEMPTS = 3

# Scoring a paraphrase
LEAD_WEIGHT = 2.0  # the first passage says what the rest is about, so it weighs more
UNEVEN_LENGTH_PENALTY = 0.15  # for missing a passage's share of the words
DISFLUENCY_PENALTY = 0.5  # for each nat
INVENTION_PENALTY = 0.15
FILLER_WEIGHT = 4.0
RARE_WORD_WEIGHT = 1.3  # a word over this weight that only the examples had is an invented fact
SUMMARY_RATIO = 0.5  # a heading or table stays, unless the text shrinks to this share of its words

# Resizing
RESIZING_ROUNDS = 3
NEAR_MISS_WORDS = 3
TOLERATED_LOSS = 5.0  # against a near miss: about the score of two rare words

# Restyling
RESTYLING_ROUNDS = 4
BEAM_WIDTH = 2000
FINAL_CANDIDATES = 16
WORDS_FOR_A_NAT = 6  # a longer text has more content to lose, so its style must weigh more
PASSAGE_DRIFT_WEIGHT = 0.6  # a passage pays for its own drift too, or a hard one hides behind a childish one
TOLERATED_DRIFT = 1.25  # in tolerances
