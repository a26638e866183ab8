# %% [markdown] chapters=["05_length_benchmarks", "10_attribute_interactions"]
# # Judges and interactions
#
# A table of results can mislead you in two ways that you will meet here. A judge may prefer long answers, and
# a table may have so many cells that some look significant by chance. You will build a remedy for each, and
# apply it to the book's recorded runs.
#
# **Before you start.** Read the chapters "Length benchmarks" and "Attribute interactions". The work should
# take about two hours.
#
# **Background.** You need linear least squares with indicator variables, and you need to know what a p-value
# and a permutation test are.

# %%
import math

import numpy as np

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.ratings()
errors = recorded.attribute_errors()

# %% tags=["rules"]
FACTOR = one_of(2, 1.5, 3, 4)
PERCENTILE = one_of(50, 25, 40, 75)

# %% [markdown]
# ## 1. A judge's liking for length
#
# The paper assumes that a judge's rating rises by a fixed amount for each word. Suppose instead that it rises
# by $\beta$ each time the length is **multiplied by** $c = {{FACTOR}}$:
#
# $$\text{rating} = \beta_\text{method} + \beta \log_c(\text{words}) + \varepsilon$$
#
# Write `length_slope`, which returns the least-squares estimate of $\beta$, with a separate intercept for
# each method. The three arguments are NumPy arrays with one item for each text.


# %%
def length_slope(ratings, words, methods):
    # BEGIN SOLUTION
    design = np.column_stack([np.log(words) / np.log(FACTOR), methods[:, None] == np.unique(methods)])
    return float(np.linalg.lstsq(design, ratings, rcond=None)[0][0])
    # END SOLUTION


# %% tags=["public"]
ratings, words = np.array([4.0, 4.5, 3.0, 3.5]), np.array([10, 20, 40, 80])
expect(length_slope(ratings, words, np.array(["a", "a", "b", "b"])), 0.5)


# %% tags=["marking"]
def on_arrays(function, *arguments):
    import numpy

    return function(
        *(numpy.array(one, dtype=None if "None" not in repr(one) else float) for one in arguments)
    )


observe_length_slope = observe_corrected = observe_effect = observe_holm = on_arrays


def cases_length_slope(rng):
    methods = list("aaabbbbccc")
    return [([rng.uniform(1, 5) for _ in methods], rng.sample(range(9, 300), 10), methods) for _ in range(3)]


def wrong_length_slope(ratings, words, methods):
    return np.polyfit(np.log(words) / np.log(FACTOR), ratings, 1)[0]


def library_length_slope(ratings, words, methods):
    import pandas as pd

    from ctg_study.length.judging.length_bias import length_bias

    return length_bias(pd.DataFrame({"rating": ratings, "words": words, "method": methods})).value


# %% [markdown]
# ## 2. Correct for it
#
# Write `corrected`, which uses that model, with `slope` as $\beta$, to return each rating as it would be for
# a text of a standard length. The standard length is the **{{PERCENTILE}}th percentile** of `words`, as
# `np.percentile` computes it by default.


# %%
def corrected(ratings, words, slope):
    # BEGIN SOLUTION
    return ratings - slope * np.log(words / np.percentile(words, PERCENTILE)) / np.log(FACTOR)
    # END SOLUTION


# %% tags=["public"]
expect(corrected(np.array([3.0, 3.5, 4.0]), np.array([10, 20, 40]), 0.5), [3.5, 3.5, 3.5])


# %% tags=["marking"]
def cases_corrected(rng):
    return [
        ([rng.uniform(1, 5) for _ in range(n)], rng.sample(range(9, 300), n), rng.random()) for n in (5, 6)
    ]


def wrong_corrected(ratings, words, slope):
    return ratings - slope * (np.log(words) - np.log(words).mean()) / np.log(FACTOR)


# %% [markdown]
# ## 3. Does one attribute hinder another?
#
# The array `own` holds one attribute's squared error in each text, and NaN where that attribute was not set.
# The boolean array `other` says in which texts a second attribute was set. Write `effect`, which uses only
# the texts that have an error. It returns a pair: the mean error with the second attribute minus the mean
# error without it, and a two-sided p-value for that difference.
#
# The groups are large, so treat $z = \text{difference} / \sqrt{s_1^2/n_1 + s_0^2/n_0}$ as standard normal.
# Here $n_1$ and $n_0$ are the sizes of the groups, and each variance $s^2$ has $n - 1$ in its denominator.
# The function `math.erfc` will help you to compute the p-value.


# %%
def effect(own, other):
    # BEGIN SOLUTION
    groups = [own[~np.isnan(own) & (other == is_set)] for is_set in (True, False)]
    difference = groups[0].mean() - groups[1].mean()
    z = difference / math.sqrt(sum(group.var(ddof=1) / len(group) for group in groups))
    return difference, math.erfc(abs(z) / math.sqrt(2))
    # END SOLUTION


# %% tags=["public"]
own, other = np.array([2.0, 4.0, np.nan, 1.0, 1.0]), np.array([True, True, True, False, False])
expect(effect(own, other), [2.0, 0.04550026])


# %% tags=["marking"]
def cases_effect(rng):
    other = [True] * 6 + [False] * 9
    return [([None if place % 5 == 0 else rng.random() for place in range(15)], other) for _ in range(4)]


def wrong_effect(own, other):
    return effect(np.nan_to_num(own), other)


# %% [markdown]
# ## 4. Many tests
#
# The book controls the expected share of false discoveries. Holm's method is stricter, because it controls
# the chance of making even one. It sorts the $m$ p-values, and multiplies the smallest by $m$, the next by
# $m - 1$, and so on. It then raises any value that is below an earlier one to that earlier value, and caps
# every value at 1.
#
# Write `holm`, which takes an array of p-values and returns the adjusted values in their original order.


# %%
def holm(p):
    # BEGIN SOLUTION
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)]
    # END SOLUTION


# %% tags=["public"]
expect(holm(np.array([0.2, 0.01, 0.04])), [0.2, 0.03, 0.08])


# %% tags=["marking"]
def cases_holm(rng):
    return [(rng.sample([0.01, 0.0101, 0.6, 0.7, rng.random() / 9, rng.random()], 6),) for _ in range(4)]


def wrong_holm(p):
    return (p * (len(p) - np.argsort(np.argsort(p)))).clip(max=1)


# %% [markdown]
# ## Experiment
#
# The table `data` holds the ratings that a model judge gave to four methods' answers to 24 questions. Print
# the slope. Then print each method's mean length, and its mean rating before and after the correction.
#
# The table `errors` holds LingGen's squared errors on eight attributes, for 1,000 texts. Test all 56 ordered
# pairs of attributes, and count the p-values under 0.05 before and after Holm's correction. As a control,
# shuffle which texts set the second attribute and count again, and repeat this 100 times.

# %%
# BEGIN SOLUTION
ratings, words = data.rating.to_numpy(), data.words.to_numpy()
slope = length_slope(ratings, words, data.method.to_numpy(str))
print(f"{slope:+.3f} is the slope, or {slope / np.log2(FACTOR):+.3f} points a doubling")
print(data.assign(corrected=corrected(ratings, words, slope)).groupby("method").mean().round(2))


def discoveries(table, is_set):
    p = np.array([effect(table[:, i], is_set[:, j])[1] for i in range(8) for j in range(8) if i != j])
    return np.sum(p < 0.05), np.sum(holm(p) < 0.05)


rng, table = np.random.default_rng(0), errors.to_numpy()
print("Found, before and after:", *discoveries(table, ~np.isnan(table)))
by_chance = [discoveries(table, rng.permutation(~np.isnan(table))) for _ in range(100)]
print("Shuffled, 2.5% to 97.5%:", *np.quantile(by_chance, [0.025, 0.975], axis=0).T)
# END SOLUTION

# %% [markdown] tags=["question"]
# Does the correction change which method is rated best? When would it be wrong to apply? How many
# interactions would you report, and why?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. The correction moves the means too little to change the best method, since a doubling of the length is
#    worth under a tenth of a point.
# 2. It forgives a real fault that comes with length, such as a text that loops.
# 3. About three of 56 pass by chance, and the count that was found is set beside the shuffled range.
# 4. Only what survives the correction is reported. Finding none does not show that there are none.
