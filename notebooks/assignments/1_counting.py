# %% [markdown] chapters=["01_sub_ability_diagnosis"]
# # Counting and diagnosis
#
# Before we blame a model for missing a length, we need to say what a word is, read the count that the model
# claims, and measure its error fairly. You will build those tools, and use them on the recorded replies of a
# small model.
#
# **Before you start.** Read the chapter "Diagnosing a miscount", but follow the rules below, which differ
# from the chapter's. The work should take about two hours.
#
# **Background.** You need Python's regular expressions, and you need to know how to get a confidence interval
# by resampling (the bootstrap).

# %%
import re

import numpy as np

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.miscounts()

# %% tags=["rules"]
SEPARATOR = one_of("/", "&", "+", ":")
THOUSANDS = one_of(",", ".", "'", "_")
TOLERANCE = one_of(1, 2, 3, 4)
POWER = one_of(1, 0.5, 2, 3)

# %% [markdown]
# ## 1. A newspaper's word count
#
# Our newspaper pays by the word. Write `count_words`, which returns the number of words in `text` under these
# rules:
#
# - Words are separated by white space, and also by the characters `-`, `–`, `—` and `{{SEPARATOR}}`. For
#   example, "sister-in-law" is three words.
# - A piece that has no letter or digit is not a word.
# - No other character separates words, so "don't", "3.5" and "U.S." are one word each.


# %%
def count_words(text):
    # BEGIN SOLUTION
    return sum(any(map(str.isalnum, piece)) for piece in re.split(r"[-–—\s" + SEPARATOR + "]+", text))
    # END SOLUTION


# %% tags=["public"]
expect(count_words("She's my sister-in-law."), 5)
expect(count_words("Wait ... 3.5 km/h?"), 4)
expect(count_words("salt" + SEPARATOR + "pepper"), 2)


# %% tags=["marking"]
def cases_count_words(rng):
    pieces = [
        "café",
        "don't",
        "3.5",
        "U.S.",
        "&",
        "...",
        "well-known",
        "and/or",
        "so—then",
        "“Hi,”",
        "9–5",
        "_",
    ]
    texts = ("".join(p + rng.choice([" ", "\n", "  "]) for p in rng.sample(pieces, 9)) for _ in range(12))
    return [("",), *((f"a{mark}b",) for mark in "/&+:"), *((text,) for text in texts)]


def wrong_count_words(text):
    return len(re.findall(r"[\w'.]+", text))


def library_count_words(text):
    from ctg_lib import count

    return count(text)


# %% [markdown]
# ## 2. What did it say?
#
# A model that counts aloud writes markers such as `[1 word]`, `[12 words]` or `[1{{THOUSANDS}}200 words]`, in
# upper or lower case. Thousands are separated by `{{THOUSANDS}}`, and a number with any other punctuation
# does not make a marker.
#
# Write `stated_count`, which returns the number in the **last** complete marker of `reply`, even if an
# earlier number was larger. Return `None` if there is no complete marker. A bare `[3]` is a citation and
# `[40 wor` was cut off, so neither of them counts.


# %%
def stated_count(reply):
    # BEGIN SOLUTION
    found = re.findall(r"\[(\d[\d" + THOUSANDS + r"]*) words?\]", reply, re.IGNORECASE)
    return int(found[-1].replace(THOUSANDS, "")) if found else None
    # END SOLUTION


# %% tags=["public"]
expect(stated_count("The [1 word] old ferry [3 words] crosses [4"), 3)
expect(stated_count("It has 12 words [3]."), None)
expect(stated_count("The end. [1" + THOUSANDS + "200 WORDS]"), 1200)


# %% tags=["marking"]
def cases_stated_count(rng):
    def reply():
        forms = ["[{} words]", "[{} Words]", "[{}" + THOUSANDS + "000 words]", "[{}]", "[{} wor", "{} words"]
        return " so ".join(rng.choice(forms).format(rng.randint(2, 99)) for _ in range(rng.randint(1, 5)))

    thousands = [(f"[2{mark}500 words]",) for mark in ",.'_"]
    return [("[9 words] a [1 word]",), *thousands, *((reply(),) for _ in range(25))]


def wrong_stated_count(reply):
    return max(map(int, re.findall(r"\[(\d+) words?\]", reply)), default=None)


# %% [markdown]
# ## 3. An error that treats both sides alike
#
# The paper divides the miss by the true count $t$. Under that measure, saying double the true count costs
# 100%, while saying half of it costs only 50%. We will use $|s - t| / \max(s, t)$ instead, where $s$ is the
# count that the model stated. We also forgive a near miss: if $|s - t| \le {{TOLERANCE}}$, the error is zero.
#
# Write `miscount`, which takes the stated counts and the true counts, as two sequences of equal length. A
# stated count is `None` if the reply had no number. Return a pair: the share of replies that are `None`, and
# the mean error **of the other replies**. If no reply has a number, the mean error is `None`.


# %%
def miscount(said, true):
    # BEGIN SOLUTION
    pairs = [(s, t) for s, t in zip(said, true, strict=True) if s is not None]
    errors = [abs(s - t) / max(s, t) if abs(s - t) > TOLERANCE else 0.0 for s, t in pairs]
    return 1 - len(errors) / len(said), sum(errors) / len(errors) if errors else None
    # END SOLUTION


# %% tags=["public"]
expect(miscount([20, 80, None, 40], [40, 40, 40, 40]), [0.25, 1 / 3])
expect(miscount([39, 38, 37, 36, 35], [40, 40, 40, 40, 40]), [0.0, 0.07])


# %% tags=["marking"]
def cases_miscount(rng):
    def replies():
        return [0, *(rng.choice([None, rng.randint(1, 200), rng.randint(1, 60)]) for _ in range(7))]

    near = [([30 + miss], [30]) for miss in range(-5, 6)]
    return [([None], [5]), *near, *((replies(), rng.sample(range(20, 60), 8)) for _ in range(10))]


def wrong_miscount(said, true):
    pairs = [(s, t) for s, t in zip(said, true, strict=True) if s]
    errors = [abs(s - t) / max(s, t) if abs(s - t) > TOLERANCE else 0.0 for s, t in pairs]
    return 1 - len(errors) / len(said), sum(errors) / len(errors) if errors else None


# %% [markdown]
# ## 4. Sharing out the blame
#
# The paper shares a total error among its causes, in proportion to their sizes. However, the counting error
# is the difference of two errors, so it can be negative. Here, give a cause of size $c$ the weight $|c|^p$,
# with $p = {{POWER}}$.
#
# Write `shares`, where `causes` is a dictionary from each cause's name to its size. Return a dictionary that
# divides `total` among the same names, in proportion to their weights. If every cause is zero, every share is
# zero.


# %%
def shares(total, causes):
    # BEGIN SOLUTION
    whole = sum(abs(size) ** POWER for size in causes.values()) or 1
    return {name: total * abs(size) ** POWER / whole for name, size in causes.items()}
    # END SOLUTION


# %% tags=["public"]
expect(shares(0.6, {"identifying": 0.2, "counting": -0.1}), {"identifying": 0.4, "counting": 0.2})


# %% tags=["marking"]
def cases_shares(rng):
    def causes():
        return {"identifying": rng.random(), "counting": -rng.random(), "planning": rng.random()}

    return [(0.5, {"counting": 0}), *((rng.random(), causes()) for _ in range(5))]


def wrong_shares(total, causes):
    return {name: total * abs(size) / sum(causes.values()) for name, size in causes.items()}


def library_shares(total, causes):
    from ctg_study.length.diagnosis.error_analysis import contributions

    return dict(contributions(total, causes))


# %% [markdown]
# ## Experiment
#
# The table `data` holds the counts that the model SmolLM2-360M gave for 48 texts. The column `said` is its
# count, which is NaN if it gave none, and `true` is the right count. It was asked to write a marker every
# `interval` words, and an interval of 0 means that it was asked only for the total.
#
# For each interval, print the share of failed replies and the mean error. Give the error a 95% confidence
# interval by resampling the texts. Then do the same for a baseline that reads nothing and always says 40.

# %%
# BEGIN SOLUTION
rng = np.random.default_rng(0)
groups = {f"interval {interval}": rows for interval, rows in data.groupby("interval")}
groups["always 40"] = groups["interval 1"].assign(said=40)
for name, rows in groups.items():
    said, true = np.where(rows.said.isna(), None, rows.said), rows.true.to_numpy()
    again = [miscount(said[pick], true[pick])[1] for pick in rng.integers(len(rows), size=(500, len(rows)))]
    print(name, np.round(miscount(said, true), 2), np.quantile(again, [0.025, 0.975]).round(2))
# END SOLUTION

# %% [markdown] tags=["question"]
# Can this model count? Say what the constant guess shows, and how the failed replies could bias a comparison
# of two intervals. Would the paper's error measure make the model look better or worse than yours?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. No interval clearly beats the constant guess, so nothing here shows that it counts.
# 2. The claim rests on the intervals, with n = 48 texts, and not on the means alone.
# 3. The error covers only the replies with a number. If the hard texts fail more often at one interval, that
#    interval looks better than it is.
# 4. Worse: the paper's measure is never smaller than this one, and is unbounded when the count runs on.
