# %% [markdown]
# # Pareto masking
#
# LingGen learns to follow any subset of 40 targets because training hides some of them at random. How many
# it hides is drawn from a Pareto distribution. You will derive a sampler for a more general one, and find
# out which requests the model then hardly ever sees.
#
# *About two hours. Read the chapter on P-masking first. There the rates reach 1; here they stop at `top`.*

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded

data = recorded.masking_sweep()

# %% [markdown]
# ## 1. The distribution
#
# The share $x$ of attributes to hide has a density proportional to $(1 + x)^{-(b + 1)}$ from 0 to `top`, and
# zero elsewhere, for a shape $b > 0$. Integrate it, and return $P(X \le x)$ for an array of **any** numbers.


# %%
def cdf(x, b, top):
    # BEGIN SOLUTION
    return (1 - (1 + np.clip(x, 0, top)) ** -b) / (1 - (1 + top) ** -b)
    # END SOLUTION


# %% tags=["public"]
assert np.allclose(cdf(np.array([0.0, 0.25, 0.5]), 1.0, 0.5), [0, 0.6, 1])


# %% tags=["marking"]
def cases_cdf(rng):
    return [([-0.5, rng.random(), 0.2, 2.0], rng.uniform(0.5, 9), rng.uniform(0.3, 1)) for _ in range(6)]


def observe_cdf(function, x, b, top):
    import numpy

    return function(numpy.array(x), b, top)


def wrong_cdf(x, b, top):
    return (1 - (1 + x) ** -b) / (1 - (1 + top) ** -b)


# %% [markdown]
# ## 2. Sampling
#
# Invert the function above, so that an array `u` of uniform draws from 0 to 1 becomes an array of rates.


# %%
def rates(u, b, top):
    # BEGIN SOLUTION
    return (1 - u * (1 - (1 + top) ** -b)) ** (-1 / b) - 1
    # END SOLUTION


# %% tags=["public"]
assert np.allclose(rates(np.array([0.0, 0.6, 1.0]), 1.0, 0.5), [0, 0.25, 0.5])


# %% tags=["marking"]
def cases_rates(rng):
    return [([rng.random() for _ in range(4)], rng.uniform(0.5, 9), rng.uniform(0.3, 0.9)) for _ in range(6)]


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
# `noise` has a row for each sample, and a distinct random number for each of its $K$ attributes. A sample
# with the rate $x$ hides the $\lceil xK \rceil$ attributes with the **lowest** noise, but always shows at
# least one. Return an array of booleans in the shape of `noise`, true where an attribute is shown.


# %%
def visible(noise, sample_rates):
    # BEGIN SOLUTION
    attributes = noise.shape[1]
    hidden = np.minimum(np.ceil(sample_rates * attributes), attributes - 1)
    return noise.argsort(axis=1).argsort(axis=1) >= hidden[:, None]
    # END SOLUTION


# %% tags=["public"]
shown = visible(np.array([[0.1, 0.5, 0.9], [0.9, 0.5, 0.1]]), np.array([0.2, 1.0]))
assert shown.tolist() == [[False, True, True], [True, False, False]]


# %% tags=["marking"]
def cases_visible(rng):
    return [
        ([[rng.random() for _ in range(7)] for _ in range(4)], [0, 1, rng.random(), 0.3]) for _ in range(4)
    ]


def observe_visible(function, noise, sample_rates):
    import numpy

    return function(numpy.array(noise), numpy.array(sample_rates))


def wrong_visible(noise, sample_rates):
    hidden = np.minimum(np.ceil(sample_rates * noise.shape[1]), noise.shape[1] - 1)
    return noise.argsort(axis=1) >= hidden[:, None]


# %% [markdown]
# ## 4. Who sees few attributes?
#
# Without sampling, return the probability that a sample shows **at most** `most` of its `attributes`, for
# `most` of 1 or more. Mind the ceiling.


# %%
def share_showing(most, attributes, b, top):
    # BEGIN SOLUTION
    return float(1 - cdf((attributes - most - 1) / attributes, b, top))
    # END SOLUTION


# %% tags=["public"]
assert np.isclose(share_showing(2, 4, 1.0, 0.5), 0.4)


# %% tags=["marking"]
def cases_share_showing(rng):
    return [(most, 40, rng.uniform(0.5, 6), rng.uniform(0.6, 1)) for most in (1, 20, rng.randint(21, 38), 40)]


def wrong_share_showing(most, attributes, b, top):
    return float(1 - cdf((attributes - most) / attributes, b, top))


# %% [markdown]
# ## Experiment
#
# Users mostly set five attributes or fewer. For `top = 1` and $b$ = 1, 2, 5, 10 and 20, print the share of
# training samples that show at most 5 of 40. Check one value by sampling with `rates` and `visible`.
#
# `data` holds the errors of five small models, each trained briefly with one of those shapes, when asked for
# `shown` attributes. Each mean has 200 texts. Set it beside your shares.

# %%
# BEGIN SOLUTION
print({b: f"{share_showing(5, 40, float(b), 1.0):.1e}" for b in (1, 2, 5, 10, 20)})
rng = np.random.default_rng(0)
masks = visible(rng.random((50_000, 40)), rates(rng.random(50_000), 5.0, 1.0))
print(f"Sampled for b = 5: {np.mean(masks.sum(axis=1) <= 5):.1e}")
print(data.pivot(index="b", columns="shown", values=["mse", "standard_error"]).round(2))
# END SOLUTION

# %% [markdown] tags=["question"]
# What do your shares predict for the error on a single attribute, as $b$ grows? Do the data agree, and how
# sure can you be? What would `top = 0.8` do to a request for five attributes?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. The share falls from about 8% to a few in a million, so single attributes should get worse.
# 2. The data show no such trend: at one attribute, the differences are within their errors.
# 3. That does not show that $b$ has no effect. Those errors are wide, and there is one brief training for
#    each shape.
# 4. At most 32 of 40 would be hidden, so training would never show fewer than eight.
