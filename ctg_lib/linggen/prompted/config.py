"""The settings of decoding and ranking. They were set on validation requests. A run record stores them."""

# Decoding
CHOICES = 64  # of the base model's likeliest tokens
MIN_P = 0.003  # no bias can lift a token that is less likely than this share of the likeliest
# Guidance multiplies the difference that the targets make to the head's biases. The samples take these
# values in turn, since an easy request reads better with little of it, and a hard one needs more.
GUIDANCE = (1.5, 3.0)
LAST_RETRY = 45  # tokens, up to which a text that falls short of a target has to add a sentence
CORPUS_SHARE = 0.5  # of the head's other biases, which make a text resemble the training texts

# Ranking, in the nats of landing's rewards
ERROR_WEIGHT = 30.0  # for the mean squared error
MISS_PENALTY = 50.0  # unless every target is met
FLUENCY_WEIGHT = 0.3  # twice landing's, since guidance favours unlikely tokens
ECHO_WEIGHT = 200.0  # for talk about the task, which no met target makes up for
LENGTH_PENALTY = 60.0  # for any miss of `total_words`, which a user checks first
