# %% [markdown] chapters=["04_exact_landing"]
# # Landing
#
# A text of exactly $n$ words should end because it is finished, and not because it was cut off. One way to
# get such a text is to sample many endings, which we call forks, and to keep one that stops on the target. We
# say that this fork lands. With a model that is small enough to solve exactly, you can work out how many
# forks you need, and then find a way to waste none.
#
# **Before you start.** Read the chapter "Exact landing". The work should take about two hours.
#
# **Background.** You need dynamic programming, which means filling a table in which each row is computed from
# the row before. You also need conditional probability and Bayes' rule.

# %%
import math
import random
from collections import Counter, defaultdict
from itertools import pairwise

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.sentences()

# %% tags=["rules"]
BATCH = one_of(2, 3, 4, 5)
EXTRA_COST = one_of(3, 5, 7, 9)

# %% [markdown]
# The table `data` holds sentences that a small language model wrote. From them we make a bigram model, which
# sees only the last word. The dictionary `model[word]` maps each word that may follow `word` to its
# probability. The full stop `"."` both starts and ends a sentence, and it is not counted as a word.

# %%
following = defaultdict(Counter)
for sentence in data.sentence:
    for word, after in pairwise([".", *sentence.split(), "."]):
        following[word][after] += 1
model = {word: {after: n / own.total() for after, n in own.items()} for word, own in following.items()}

# %% [markdown]
# ## 1. The chance of landing
#
# Write `landing_chances`, which returns a list of $n + 1$ dictionaries. Item $k$ maps **every** key of the
# model, including `"."`, to the probability that exactly $k$ more words follow it before the next full stop.
# Compute item 0 directly, and build each later item from the one before it.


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
expect(landing_chances(tiny, 1), [{".": 0.0, "go": 0.75}, {".": 0.75, "go": 0.1875}])
expect(landing_chances(tiny, 2)[2]["."], 0.1875)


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
# Each fork lands with probability `p`, where $0 < p \le 1$, independently of the others. Forks are sampled in
# batches of {{BATCH}}, so their number must be a positive multiple of {{BATCH}}.
#
# Write `forks_needed`, which returns the smallest such number for which the probability that at least one
# fork lands is `confidence` or more. You may assume that `confidence` is strictly between 0 and 1.


# %%
def forks_needed(p, confidence):
    # BEGIN SOLUTION
    fewest = 1 if p == 1 else math.log1p(-confidence) / math.log1p(-p)
    return BATCH * math.ceil(fewest / BATCH)
    # END SOLUTION


# %% tags=["public"]
expect(forks_needed(0.05, 0.95), 60)
expect(forks_needed(0.9, 0.5), 2)


# %% tags=["marking"]
def cases_forks_needed(rng):
    return [
        (1, 0.9),
        (0.05, 0.95),
        *((10 ** rng.uniform(-3, -0.1), rng.uniform(0.5, 0.99)) for _ in range(12)),
    ]


def wrong_forks_needed(p, confidence):
    return math.ceil(confidence / p)


# %% [markdown]
# ## 3. Fork, and choose
#
# The call `sample()` returns a pair: a sentence as a list of words, and its log-probability. Write `land`,
# which runs at most `rounds` rounds and draws `forks` sentences in each. It stops after the first round in
# which a sentence has exactly `n` words.
#
# Return the words of the cheapest sentence among **all** that you drew. Breaking a limit is worse than
# falling short of it, so each missing word costs 2 points and each extra word costs {{EXTRA_COST}} points. If
# two sentences cost the same, prefer the shorter one. If they also have the same length, prefer the likelier
# one.


# %%
def land(sample, n, forks, rounds):
    # BEGIN SOLUTION
    drawn = []
    for _ in range(rounds):
        drawn += [sample() for _ in range(forks)]
        if any(len(words) == n for words, _ in drawn):
            break

    def rank(fork):
        extra = len(fork[0]) - n
        return max(EXTRA_COST * extra, -2 * extra), extra, -fork[1]

    return min(drawn, key=rank)[0]
    # END SOLUTION


# %% tags=["public"]
endings = iter([(["a"], -1.0), (["b", "b"], -5.0), (["c", "c"], -4.0), (["d", "d"], -2.0)])
expect(land(lambda: next(endings), 2, forks=3, rounds=5), ["c", "c"])
endings = iter([(["a"], -1.0), (["b", "b", "b", "b"], -1.0)])
expect(land(lambda: next(endings), 3, forks=1, rounds=2), ["b", "b", "b", "b"])


# %% tags=["marking"]
def cases_land(rng):
    def endings():
        return [([f"w{place}"] * rng.randint(1, 9), -9 * rng.random()) for place in range(6)]

    pairs = [(1, short) for short in range(1, 6)] + [(2, EXTRA_COST)]
    close = [([(["a"] * (10 + over), -1.0), (["b"] * (10 - short), -2.0)], 10, 2, 1) for over, short in pairs]
    return close + [(endings(), rng.randint(2, 8), 2, 3) for _ in range(25)]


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
# Once the chances of landing are known, no fork needs to be wasted. Write `conditioned`, where `chances` is
# the list from the first question. Use Bayes' rule to find the distribution of the word after `word`,
# **given** that exactly `k` more words follow `word` before the full stop.
#
# Return a dictionary from words to probabilities, and leave out the words whose probability is zero. For
# `k = 0`, only the full stop remains. You may assume that the landing is possible.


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
expect(conditioned(tiny, known, "go", 1), {"go": 1.0})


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
# For sentences of 5, 15, 30 and 60 words, print the chance of landing and the number of forks that you need
# for 95% confidence. Check the figure for 15 words by running `land` 200 times, with that many forks and one
# round. Then use `conditioned` to write a sentence of each length, and read the four sentences.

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
# Why is it cheaper to fork only the last sentence of a text than to fork the whole text? Do your 200 trials
# agree with your calculation? Why can a method for a real language model not use `conditioned`, which never
# misses? Is a sentence that lands a good sentence?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. The chance of landing falls about geometrically with the distance, so the forks grow in number as well as
#    in length. A short last stretch keeps both small.
# 2. The 200 trials agree with 95%, or a little more for whole batches, within about three points.
# 3. The table has a row for each state. A transformer's state is its whole context, so the table cannot be
#    filled, and the chances would have to be learnt or sampled.
# 4. No. Both methods keep the model's own faults, and the long sentences here ramble. A full stop is also
#    not a conclusion.
