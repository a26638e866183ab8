# %% [markdown] chapters=["06_linguistic_attributes", "07_p_masking"]
# # Pareto masking
#
# LingGen learns to follow any subset of its 40 targets, because its training hides some of them at random.
# The share that is hidden, which we call the rate, is drawn from a Pareto distribution. You will derive a
# sampler for a more general distribution, and find out which requests the model then hardly ever sees.
#
# **Before you start.** Read the chapter "P-masking", and "Linguistic attributes" for what the targets are.
# Follow the distribution below, which differs from the chapter's. The work should take about two hours.
#
# **Background.** You need to integrate a power function, to sample by inverting a cumulative distribution
# function, and to sort and broadcast NumPy arrays.

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.masking_sweep()

# %% tags=["rules"]
UNMASKED = one_of(0.2, 0.05, 0.1, 0.15)
FEWEST = one_of(1, 2, 3, 4)

# %% [markdown]
# ## 1. The distribution
#
# With probability {{UNMASKED}}, a training sample hides nothing, so its rate $X$ is exactly 0. Otherwise, $X$
# is drawn from a density that is proportional to $(1 + x)^{-(b + 1)}$ between 0 and `top`, and is zero
# elsewhere. The shape $b$ is positive.
#
# Write `cdf`, which returns $P(X \le x)$ for each item of the array `x`. The items can be **any** numbers,
# including some below 0 or above `top`.


# %%
def cdf(x, b, top):
    # BEGIN SOLUTION
    pareto = (1 - (1 + np.clip(x, 0, top)) ** -b) / (1 - (1 + top) ** -b)
    return np.where(x < 0, 0.0, UNMASKED + (1 - UNMASKED) * pareto)
    # END SOLUTION


# %% tags=["public"]
expect(cdf(np.array([-1.0, 0.0, 0.25, 0.5]), 1.0, 0.5), [0.0, 0.2, 0.68, 1.0])


# %% tags=["marking"]
def cases_cdf(rng):
    return [([-0.5, rng.random(), 0.2, 2.0], rng.uniform(0.5, 9), rng.uniform(0.3, 1)) for _ in range(6)]


def observe_cdf(function, x, b, top):
    import numpy

    return function(numpy.array(x), b, top)


def wrong_cdf(x, b, top):
    return UNMASKED + (1 - UNMASKED) * (1 - (1 + x) ** -b) / (1 - (1 + top) ** -b)


# %% [markdown]
# ## 2. Sampling
#
# Write `rates`, which inverts your `cdf` to turn an array `u` of uniform draws between 0 and 1 into an array
# of rates. A draw of {{UNMASKED}} or less gives the rate 0.


# %%
def rates(u, b, top):
    # BEGIN SOLUTION
    pareto = np.maximum(u - UNMASKED, 0) / (1 - UNMASKED)
    return (1 - pareto * (1 - (1 + top) ** -b)) ** (-1 / b) - 1
    # END SOLUTION


# %% tags=["public"]
expect(rates(np.array([0.0, 0.68, 1.0]), 1.0, 0.5), [0.0, 0.25, 0.5])


# %% tags=["marking"]
def cases_rates(rng):
    return [
        ([0.01, 0.5, rng.random(), rng.random()], rng.uniform(0.5, 9), rng.uniform(0.3, 0.9))
        for _ in range(6)
    ]


def observe_rates(function, u, b, top):
    import numpy

    return function(numpy.array(u), b, top)


def wrong_rates(u, b, top):
    return np.minimum((1 - u) ** (-1 / b) - 1, top)


def library_rates(u, b, top):
    from types import SimpleNamespace

    from ctg_lib.linggen.masking import pareto_rates

    return pareto_rates(b, len(u), SimpleNamespace(random=lambda _: u))


# %% [markdown]
# ## 3. The mask
#
# The array `noise` has a row for each sample, which holds a distinct random number for each of the sample's
# $K$ attributes. The array `sample_rates` holds each sample's rate. A sample with the rate $x$ hides the
# $\lceil xK \rceil$ attributes that have the **lowest** noise, except that it always shows at least
# {{FEWEST}} of its attributes. You may assume that $K$ is larger than that.
#
# Write `visible`, which returns an array of booleans with the shape of `noise`. An item is true if that
# attribute is shown.


# %%
def visible(noise, sample_rates):
    # BEGIN SOLUTION
    attributes = noise.shape[1]
    hidden = np.minimum(np.ceil(sample_rates * attributes), attributes - FEWEST)
    return noise.argsort(axis=1).argsort(axis=1) >= hidden[:, None]
    # END SOLUTION


# %% tags=["public"]
noise = np.array([[0.1, 0.3, 0.5, 0.7, 0.9], [0.9, 0.7, 0.5, 0.3, 0.1]])
shown = visible(noise, np.array([0.1, 1.0]))
expect(shown, [[False, True, True, True, True], [True, False, False, False, False]])


# %% tags=["marking"]
def cases_visible(rng):
    return [
        ([[rng.random() for _ in range(7)] for _ in range(4)], [0, 1, rng.random(), 0.3]) for _ in range(4)
    ]


def observe_visible(function, noise, sample_rates):
    import numpy

    return function(numpy.array(noise), numpy.array(sample_rates))


def wrong_visible(noise, sample_rates):
    hidden = np.minimum(np.ceil(sample_rates * noise.shape[1]), noise.shape[1] - FEWEST)
    return noise.argsort(axis=1) >= hidden[:, None]


# %% [markdown]
# ## 4. Who sees few attributes?
#
# Write `share_showing`, which returns the probability that a sample shows **at most** `most` attributes, when
# it has `attributes` of them in all. Compute it exactly, without sampling, for any `most` of 1 or more.
# Remember both the ceiling and the minimum in the previous question.


# %%
def share_showing(most, attributes, b, top):
    # BEGIN SOLUTION
    if most < FEWEST:
        return 0.0
    return float(1 - cdf((attributes - most - 1) / attributes, b, top))
    # END SOLUTION


# %% tags=["public"]
expect(share_showing(5, 8, 1.0, 0.5), 0.32)
expect(share_showing(1, 8, 1.0, 1.0), 0.8 / 7)


# %% tags=["marking"]
def cases_share_showing(rng):
    drawn = [(most, 40, rng.uniform(0.5, 6), rng.uniform(0.6, 1)) for most in (20, rng.randint(21, 38), 40)]
    return drawn + [(most, 10, 1.0, 1.0) for most in range(1, 6)]


def wrong_share_showing(most, attributes, b, top):
    return float(1 - cdf((attributes - most) / attributes, b, top))


# %% [markdown]
# ## Experiment
#
# Suppose that a user sets five attributes or fewer. For `top = 1` and each of the shapes $b$ = 1, 2, 5, 10
# and 20, print the share of training samples that show at most 5 of the 40 attributes. Check one of these
# values by sampling with `rates` and `visible`.
#
# The table `data` holds the mean squared errors of five small models, when each was asked for `shown`
# attributes. Each model was trained briefly with one of those shapes, under the chapter's masking, and each
# mean is over 200 texts. Print the errors so that you can compare them with your shares.

# %%
# BEGIN SOLUTION
print({b: f"{share_showing(5, 40, float(b), 1.0):.2e}" for b in (1, 2, 5, 10, 20)})
rng = np.random.default_rng(0)
masks = visible(rng.random((100_000, 40)), rates(rng.random(100_000), 5.0, 1.0))
print(f"Sampled for b = 5: {np.mean(masks.sum(axis=1) <= 5):.2e}")
print(data.pivot(index="b", columns="shown", values=["mse", "standard_error"]).round(2))
# END SOLUTION

# %% [markdown] tags=["question"]
# What do your shares predict for the error on a request with very few attributes, as $b$ grows? Do the data
# agree, and how sure can you be? What would `top = 0.8` do to a request for five attributes?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. The share falls from 6 to 8% to a few in a million, so requests for few attributes should get worse.
# 2. The data show no such trend: at one attribute, the differences are within their errors.
# 3. That does not show that $b$ has no effect. Those errors are wide, and there is one brief training for
#    each shape.
# 4. At most 32 of 40 would be hidden, so training would never show fewer than eight.
