# %% [markdown]
# # Counting and diagnosis
#
# Before we blame a model for missing a length, we need to say what a word is, read the count that the model
# claims, and measure its error without flattering it. You will build those three tools, and use them on the
# recorded replies of a small model.
#
# *About two hours. Read the chapter "Diagnosing a miscount" first. Its rules differ from those below.*

# %%
import re

import numpy as np

# %% tags=["data"]
from tools.course import recorded

data = recorded.miscounts()

# %% [markdown]
# ## 1. A newspaper's word count
#
# Our newspaper pays by the word, under these rules:
#
# - Words are parted by white space, and also by `-`, `–`, `—` and `/`. So "sister-in-law" is three words.
# - A piece with no letter or digit is not a word.
# - Nothing else parts a word: "don't", "3.5" and "U.S." are one each.


# %%
def count_words(text):
    # BEGIN SOLUTION
    return sum(any(map(str.isalnum, piece)) for piece in re.split(r"[\s/–—-]+", text))
    # END SOLUTION


# %% tags=["public"]
assert count_words("She's my sister-in-law.") == 5
assert count_words("Wait ... 3.5 km/h?") == 4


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
    return [("",), *((text,) for text in texts)]


def wrong_count_words(text):
    return len(re.findall(r"[\w'.]+", text))


def library_count_words(text):
    from ctg_lib import count

    return count(text)


# %% [markdown]
# ## 2. What did it say?
#
# A model that counts aloud writes markers such as `[1 word]`, `[12 words]` or `[1,200 words]`, in any case.
# Return the number in the **last** whole marker, even if an earlier one was larger, or `None` if there is
# none. A bare `[3]` is a citation, and `[40 wor` was cut off.


# %%
def stated_count(reply):
    # BEGIN SOLUTION
    found = re.findall(r"\[(\d[\d,]*) words?\]", reply, re.IGNORECASE)
    return int(found[-1].replace(",", "")) if found else None
    # END SOLUTION


# %% tags=["public"]
assert stated_count("The [1 word] old ferry [3 words] crosses [4") == 3
assert stated_count("It has 12 words [3].") is None


# %% tags=["marking"]
def cases_stated_count(rng):
    def reply():
        forms = ["[{} words]", "[{} Words]", "[{},000 words]", "[{}]", "[{} wor", "{} words"]
        return " so ".join(rng.choice(forms).format(rng.randint(2, 99)) for _ in range(rng.randint(1, 5)))

    return [("[9 words] a [1 word]",), *((reply(),) for _ in range(25))]


def wrong_stated_count(reply):
    return max(map(int, re.findall(r"\[(\d+) words?\]", reply)), default=None)


# %% [markdown]
# ## 3. An error that treats both sides alike
#
# The paper divides the miss by the true count $t$. Then saying double costs 100%, and saying half only 50%.
# Use $|s - t| / \max(s, t)$ instead, where $s$ is what was said.
#
# Return the share of replies that are `None`, and the mean error **of the others**. If no reply has a
# number, the error is `None`.


# %%
def miscount(said, true):
    # BEGIN SOLUTION
    errors = [abs(s - t) / max(s, t) for s, t in zip(said, true, strict=True) if s is not None]
    return 1 - len(errors) / len(said), sum(errors) / len(errors) if errors else None
    # END SOLUTION


# %% tags=["public"]
assert np.allclose(miscount([20, 80, None, 40], [40, 40, 40, 40]), (0.25, 1 / 3))


# %% tags=["marking"]
def cases_miscount(rng):
    def replies():
        return [rng.choice([None, 0, rng.randint(1, 200), rng.randint(1, 60)]) for _ in range(8)]

    return [([None], [5]), *((replies(), rng.sample(range(20, 60), 8)) for _ in range(10))]


def wrong_miscount(said, true):
    errors = [abs(s - t) / max(s, t) for s, t in zip(said, true, strict=True) if s]
    return 1 - len(errors) / len(said), sum(errors) / len(errors) if errors else None


# %% [markdown]
# ## 4. Sharing out the blame
#
# The paper shares a total error among its causes, in proportion to their sizes. But the counting error is a
# difference of two errors, and may be negative. Here, weigh each cause by its **absolute** size. The shares
# add up to `total`, unless every cause is zero: then so is every share.


# %%
def shares(total, causes):
    # BEGIN SOLUTION
    whole = sum(map(abs, causes.values())) or 1
    return {name: total * abs(size) / whole for name, size in causes.items()}
    # END SOLUTION


# %% tags=["public"]
assert np.isclose(shares(0.6, {"identifying": 0.2, "counting": -0.1})["counting"], 0.2)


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
# `data` holds SmolLM2-360M's counts of 48 texts, with a marker every `interval` words. An interval of 0 means
# that it was just asked for the total. For each interval, print the failure rate and the error, with a 95%
# interval for the error from resampling the texts. Add a baseline that reads nothing, and always says 40.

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
