# %% [markdown]
# # Landing
#
# A text of exactly N words should end because it is over, and not because it was cut. Landing samples many
# endings of a sentence and keeps one that stops on the target. With a model small enough to solve, you can
# work out how many it takes, and then do better than sampling at all.
#
# *About two hours. Read the chapter on exact landing first.*

# %%
import math
import random
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

# %% tags=["data"]
from tools.course import recorded

data = recorded.sentences()

# %% [markdown]
# `data` holds sentences that granite-4.0-350m wrote. From them we make a model that sees only the last word:
# `model[word]` maps each word that may follow to its probability. `"."` both starts and ends a sentence, and
# is not counted as a word.

# %%
following = defaultdict(Counter)
for sentence in data.sentence:
    for word, after in pairwise([".", *sentence.split(), "."]):
        following[word][after] += 1
model = {word: {after: n / own.total() for after, n in own.items()} for word, own in following.items()}

# %% [markdown]
# ## 1. The chance of landing
#
# Return a list whose item $k$, for $k = 0 \dots n$, maps **every** word of the model to the probability that
# exactly $k$ more words follow it, and then the first full stop. Build each item from the one before.


# %%
def landing_chances(model, n):
    # BEGIN SOLUTION
    chances = [{word: row.get(".", 0.0) for word, row in model.items()}]
    for _ in range(n):
        later = chances[-1] | {".": 0.0}
        chances.append(
            {word: sum(p * later[after] for after, p in row.items()) for word, row in model.items()}
        )
    return chances
    # END SOLUTION


# %% tags=["public"]
tiny = {".": {"go": 1.0}, "go": {"go": 0.25, ".": 0.75}}
assert np.allclose([chance["."] for chance in landing_chances(tiny, 2)], [0, 0.75, 0.1875])


# %% tags=["marking"]
def random_model(rng):
    rows = {word: {after: rng.random() for after in "abc."} for word in "abc"} | {".": {"a": 1, "b": 3}}
    return {word: {after: p / sum(row.values()) for after, p in row.items()} for word, row in rows.items()}


def cases_landing_chances(rng):
    return [(random_model(rng), n) for n in (0, 3, rng.randint(4, 8))]


def wrong_landing_chances(model, n):
    chances = [{word: row.get(".", 0.0) for word, row in model.items()}]
    for _ in range(n):
        chances.append(
            {w: sum(p * chances[-1][after] for after, p in row.items()) for w, row in model.items()}
        )
    return chances


# %% [markdown]
# ## 2. How many forks?
#
# Each fork lands with probability `p`, where $0 < p \le 1$. Return the fewest independent forks of which at
# least one lands with probability `confidence` or more.


# %%
def forks_needed(p, confidence):
    # BEGIN SOLUTION
    return 1 if p == 1 else max(math.ceil(math.log1p(-confidence) / math.log1p(-p)), 1)
    # END SOLUTION


# %% tags=["public"]
assert forks_needed(0.05, 0.95) == 59


# %% tags=["marking"]
def cases_forks_needed(rng):
    return [(1, 0.9), *((10 ** rng.uniform(-3, -0.1), rng.uniform(0.5, 0.99)) for _ in range(12))]


def wrong_forks_needed(p, confidence):
    return math.ceil(confidence / p)


# %% [markdown]
# ## 3. Fork, and choose
#
# `sample()` gives a sentence as a list of words, with its log-probability. In each of at most `rounds`
# rounds, draw `forks` sentences. Stop after the first round in which one has exactly `n` words.
#
# Of **all** that you drew, return the words of the one that misses `n` least. Between equal misses, prefer
# the one that is too short, since a limit is safer unmet than broken. Between equal lengths, prefer the
# likelier.


# %%
def land(sample, n, forks, rounds):
    # BEGIN SOLUTION
    drawn = []
    for _ in range(rounds):
        drawn += [sample() for _ in range(forks)]
        if any(len(words) == n for words, _ in drawn):
            break
    return min(drawn, key=lambda fork: (abs(len(fork[0]) - n), len(fork[0]), -fork[1]))[0]
    # END SOLUTION


# %% tags=["public"]
endings = iter([(["a"], -1.0), (["b", "b"], -5.0), (["c", "c"], -4.0), (["d", "d"], -2.0)])
assert land(lambda: next(endings), 2, forks=3, rounds=5) == ["c", "c"]


# %% tags=["marking"]
def cases_land(rng):
    def endings():
        return [([f"w{place}"] * rng.randint(1, 9), -9 * rng.random()) for place in range(6)]

    return [(endings(), rng.randint(2, 8), 2, 3) for _ in range(25)]


def observe_land(land, endings, n, forks, rounds):
    left = iter(endings)
    return land(lambda: next(left), n, forks, rounds), len(list(left))


def wrong_land(sample, n, forks, rounds):
    for _ in range(rounds):
        best = min((sample() for _ in range(forks)), key=lambda fork: (abs(len(fork[0]) - n), -fork[1]))[0]
        if len(best) == n:
            break
    return best


def library_land(sample, n, forks, rounds):
    from ctg_lib.landing.knapsack import Item, cheapest

    # The forks all claim one span, so the knapsack takes just one: the closest, and of those the likeliest.
    drawn = [sample() for _ in range(forks * rounds)]
    [best] = cheapest([Item(0, 1, 100 + len(words), -worth) for words, worth in drawn], 100 + n, 100 + n)
    return drawn[best][0]


# %% [markdown]
# ## 4. Never miss
#
# With the chances known, no fork need be wasted. By Bayes' rule, return the distribution of the word after
# `word`, **given** that exactly `k` more words follow it. Leave out words of probability zero. For `k = 0`
# that leaves only the full stop. You may assume that the landing is possible.


# %%
def conditioned(model, chances, word, k):
    # BEGIN SOLUTION
    if k == 0:
        return {".": 1.0}
    weights = {after: p * chances[k - 1][after] for after, p in model[word].items() if after != "."}
    return {after: weight / chances[k][word] for after, weight in weights.items() if weight}
    # END SOLUTION


# %% tags=["public"]
tiny = {".": {"go": 1.0}, "go": {"go": 0.25, ".": 0.75}}
known = [{".": 0, "go": 0.75}, {".": 0.75, "go": 0.1875}]
assert conditioned(tiny, known, "go", 1) == {"go": 1.0}


# %% tags=["marking"]
def cases_conditioned(rng):
    models = [random_model(rng) for _ in range(4)]
    return [(own, landing_chances(own, 4), rng.choice("abc"), k) for k, own in enumerate(models)]


def wrong_conditioned(model, chances, word, k):
    allowed = {after: p for after, p in model[word].items() if (after == ".") == (k == 0)}
    return {after: p / sum(allowed.values()) for after, p in allowed.items()}


# %% [markdown]
# ## Experiment
#
# For sentences of 5, 15, 30 and 60 words, print the chance of landing and the forks needed for 95%. Check
# the figure for 15 words: run `land` 200 times with that many forks and one round. Then write a sentence of
# each length with `conditioned`, and read them.

# %%
# BEGIN SOLUTION
rng, chances = random.Random(0), landing_chances(model, 60)


def sentence_from(distribution):
    words, log_prob = ["."], 0.0
    while len(words) == 1 or words[-1] != ".":
        row = distribution(words[-1], len(words) - 1)
        words += rng.choices(list(row), list(row.values()))
        log_prob += math.log(row[words[-1]])
    return words[1:-1], log_prob


for n in (5, 15, 30, 60):
    words, _ = sentence_from(lambda word, done, n=n: conditioned(model, chances, word, n - done))
    print(f"{n}: chance {chances[n]['.']:.4f}, {forks_needed(chances[n]['.'], 0.95)} forks.", *words)
forks = forks_needed(chances[15]["."], 0.95)
landed = [len(land(lambda: sentence_from(lambda word, _: model[word]), 15, forks, 1)) for _ in range(200)]
print(f"{landed.count(15)} of 200 landed")
# END SOLUTION

# %% [markdown] tags=["question"]
# Why does the book's method grow the body freely, and fork only the last sentence? Why does it not use
# `conditioned`, which never misses? Is a sentence that lands a good sentence?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. The chance of landing falls about geometrically with the distance, so the forks grow in number as well as
#    in length. A short last stretch keeps both small.
# 2. The 200 trials agree with 95%, within their error of about three points.
# 3. The table has a row for each state. A transformer's state is its whole context, so the table cannot be
#    filled, and the chances would have to be learnt or sampled.
# 4. No. Both methods keep the model's own faults, and the long sentences here ramble. A full stop is also
#    not a conclusion.
