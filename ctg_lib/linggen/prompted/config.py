"""The settings of decoding and ranking. They were set on validation requests. A run record stores them."""

# Decoding
CHOICES = 64  # of the base model's likeliest tokens
MIN_P = 0.003  # no bias can lift a token that is less likely than this share of the likeliest
GUIDANCE = 1.5  # multiplies the difference that the targets make to the head's biases
CORPUS_SHARE = 0.5  # of the head's other biases, which make a text resemble the training texts

# Ranking, in the nats of landing's rewards
ERROR_WEIGHT = 60.0  # for the mean squared error
MISS_WEIGHT = 30.0  # for the share of the targets that are not met
LENGTH_PENALTY = 60.0  # for any miss of `total_words`, which a user checks first
