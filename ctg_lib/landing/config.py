"""Landing's weights and thresholds. They were set on validation prompts, and a run record stores them all.

Scores and penalties are in nats, and lengths in words, unless a name says otherwise.
"""

# Sampling a sentence
MIN_P = 0.05
BODY_COOLING = 0.7  # multiplies the temperature: the body needs fluency, where the ending needs variety
MAX_SENTENCE_TOKENS = 160
MAX_REDRAWS = 8  # of a sentence's first token
FULL_STOP_PROBABILITY = 0.15  # a full stop this likely at the target is taken without sampling
UNSCORED_LOG_PROB = -2.0  # assumed for a token that a server cannot score

# Growing the body
BODY_FORKS = (4, 8, 12)  # for one sentence, in turn, until one is good
GOOD_SENTENCE_SCORE = -3.1
ENDING_ROOM = (15, 33)  # the fewest and most words that the body leaves for the ending
LONGEST_ANSWER = 350  # a longer text is written in sections
SECTION_WORDS = 200
OUTLINE_POINT_WORDS = 25

# Searching for an ending
WANTED_STOP_PROBABILITY = 0.5
TOLERATED_PENALTY = 1.5
SHORTEST_SENTENCE = 7
OVERSHOOT = 8  # a fork may run this far past the target, since a near miss can be repaired
REWIND = (3, 12)  # how much of a near miss is sampled again
REPAIRED_ENDINGS = 3  # the best near misses, from which repairs start
REPAIR_MISS_PENALTY = 0.15  # for each word that a near miss is off
ROUNDS_FOR_A_BODY = 4  # after so many, the body's last sentence is sampled again
STOPS_TO_WIND_UP = 3  # with fewer endings that it wants to stop after, the model is asked to conclude
CUES_TRIED = 2
CUE_LOG_PROB_FLOOR = -16.0  # a cue less likely than this belongs to another language or genre
SHORTEST_BODY_TO_CONCLUDE = 25
LONGEST_TITLE = 5

# The content reward
BODY_FLUENCY_WEIGHT = 1.3
ENDING_FLUENCY_WEIGHT = 2.5
REPETITION_PENALTY = 5
STALE_WORDS_PENALTY = 2
OFF_TASK_PENALTY = 3  # each for chatter, an unwanted list and a change of language
INCOMPLETE_BODY_PENALTY = 2
INCOMPLETE_ENDING_PENALTY = 4
CUE_PENALTY = 0.5  # an ending that needs no cue is better

# The style reward
STYLE_BODY_FORKS = (8, 16)
DRIFT_WEIGHT = 1.5
ENDING_DRIFT_FACTOR = 2.0  # nothing can make up for drift at the end
SHORTEST_STYLED_ENDING = 5
PLAUSIBLE_MARGIN = 4.0  # only tokens this close to the likeliest are biased
LETTER_PENALTY_BY_GOAL = 0.3
LETTER_PENALTY_BY_SURPLUS = 0.02
MAX_LETTER_PENALTY = 0.5
FULL_STOP_BIAS_BY_WORD = 1.2
MAX_FULL_STOP_BIAS = 3.0
