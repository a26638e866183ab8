# %% [markdown]
# # The attribute encoder
#
# LingGen turns any subset of its targets into one vector, and adds that to the start of the text. You will
# write the forward pass in NumPy, and measure how much one vector can carry.
#
# *About two hours. Read the chapter on training LingGen first. This encoder differs from the book's.*

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded

data = recorded.attribute_scores()

# %% [markdown]
# Throughout, `B` is the batch, `K` the attributes and `D` the width. `shown` is a `(B, K)` array of booleans,
# with at least one true in each row. **A hidden value must have no effect**, even if it is NaN.
#
# ## 1. Embed
#
# Clip each z-score in `values`, `(B, K)`, to ±3. Multiply it by its attribute's own row of `directions`, and
# add that attribute's row of `types`. Both are `(K, D)`. Return `(B, K, D)`, with zeros where it is hidden.


# %%
def embed(values, shown, directions, types):
    # BEGIN SOLUTION
    return np.where(shown[..., None], values.clip(-3, 3)[..., None] * directions + types, 0)
    # END SOLUTION


# %% tags=["public"]
out = embed(np.array([[5.0, 1.0]]), np.array([[True, False]]), np.ones((2, 1)), np.ones((2, 1)))
assert out.tolist() == [[[4.0], [0.0]]]


# %% tags=["marking"]
def normal(rng, *shape):
    return np.random.default_rng(rng.getrandbits(32)).normal(0, 2, shape).round(3).tolist()


MASK = [[True, False, True], [False, True, False]]


def on_arrays(function, *arguments):
    import numpy

    return function(
        *(numpy.array(one, dtype=None if "None" not in repr(one) else float) for one in arguments)
    )


observe_embed = observe_attend = observe_pool = on_arrays


def cases_embed(rng):
    values = [[-4.0, None, rng.random()], [None, 3 + rng.random(), 1.0]]
    return [(values, MASK, normal(rng, 3, 2), normal(rng, 3, 2))]


def wrong_embed(values, shown, directions, types):
    return (values.clip(-3, 3)[..., None] * directions + types) * shown[..., None]


# %% [markdown]
# ## 2. Attend
#
# One head of self-attention, with a residual connection:
#
# $$x + \operatorname{softmax}\!\left(\frac{(xW_q)(xW_k)^\top}{\sqrt{D}}\right) xW_v$$
#
# No attribute may attend to a hidden one, and a hidden one's own output is zero. Scores can be in the
# thousands, so take care that `exp` does not overflow.


# %%
def attend(x, shown, w_q, w_k, w_v):
    # BEGIN SOLUTION
    scores = (x @ w_q) @ (x @ w_k).transpose(0, 2, 1) / np.sqrt(x.shape[-1])
    scores = np.where(shown[:, None], scores, -np.inf)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.where(shown[..., None], x + weights / weights.sum(axis=-1, keepdims=True) @ (x @ w_v), 0)
    # END SOLUTION


# %% tags=["public"]
one = np.eye(1)
out = attend(np.array([[[1.0], [3.0], [0.0]]]), np.array([[True, True, False]]), 0 * one, one, one)
assert np.allclose(out, [[[3], [5], [0]]])


# %% tags=["marking"]
def cases_attend(rng):
    inputs = [np.array(normal(rng, 2, 3, 4)) * np.array(MASK)[..., None] * size for size in (0.1, 30)]
    return [(x.tolist(), MASK, normal(rng, 4, 4), normal(rng, 4, 4), normal(rng, 4, 4)) for x in inputs]


def wrong_attend(x, shown, w_q, w_k, w_v):
    return attend(x, np.ones_like(shown), w_q, w_k, w_v) * shown[..., None]


# %% [markdown]
# ## 3. Pool
#
# The paper takes each channel's maximum over the shown attributes. Write a pool that slides from their mean
# to their maximum as the `sharpness` $s > 0$ grows. For $m$ shown attributes, it is
#
# $$\frac{1}{s} \log \Big(\frac{1}{m} \sum_{\text{shown } i} e^{s x_i}\Big)$$
#
# Return `(B, D)`. It must work for $s = 1000$.


# %%
def pool(x, shown, sharpness):
    # BEGIN SOLUTION
    total = np.logaddexp.reduce(np.where(shown[..., None], sharpness * x, -np.inf), axis=1)
    return (total - np.log(shown.sum(axis=1, keepdims=True))) / sharpness
    # END SOLUTION


# %% tags=["public"]
x, shown = np.array([[[-1.0], [-3.0], [0.0]]]), np.array([[True, True, False]])
assert np.allclose([pool(x, shown, 0.001), pool(x, shown, 1000)], [[[-2]], [[-1]]], atol=0.01)


# %% tags=["marking"]
def cases_pool(rng):
    return [(normal(rng, 2, 3, 4), MASK, sharpness) for sharpness in (0.1, 1 + rng.random(), 1000)]


def wrong_pool(x, shown, sharpness):
    return np.where(shown[..., None], x, -np.inf).max(axis=1)


# %% [markdown]
# ## 4. Inject
#
# Add each row's `vector`, `(B, D)`, to the embedding of its first real token. `embeddings` is `(B, T, D)`,
# and `is_real`, `(B, T)`, is false for padding, which may be on either side. Return a **new** array.


# %%
def inject(embeddings, is_real, vector):
    # BEGIN SOLUTION
    is_first = np.arange(is_real.shape[1]) == is_real.argmax(axis=1)[:, None]
    return embeddings + is_first[..., None] * vector[:, None]
    # END SOLUTION


# %% tags=["public"]
out = inject(np.zeros((1, 3, 1)), np.array([[False, True, True]]), np.array([[7.0]]))
assert out.tolist() == [[[0.0], [7.0], [0.0]]]


# %% tags=["marking"]
def cases_inject(rng):
    return [(normal(rng, 3, 3, 2), [[True, True, False], [False, False, True], MASK[1]], normal(rng, 3, 2))]


def observe_inject(function, embeddings, is_real, vector):
    import numpy

    given = numpy.array(embeddings)
    return function(given, numpy.array(is_real), numpy.array(vector)), given


def wrong_inject(embeddings, is_real, vector):
    embeddings[np.arange(len(vector)), is_real.argmax(axis=1)] += vector
    return embeddings


def library_embed(values, shown, directions, types):
    import torch

    from ctg_lib.linggen.encoder import AttributeEncoder

    encoder = AttributeEncoder(len(types), 5 * types.shape[1], 1)
    scaled = encoder.scalar(torch.tensor(values * shown).float()[..., None]).detach().numpy()
    return scaled[..., : types.shape[1]] + types


# %% [markdown]
# ## Experiment
#
# `data` holds the z-scores of 12 attributes for 300 model-written texts. Draw random `directions` and `types`
# of width 16, and attention weights with a standard deviation of 0.1. Always show the first attribute, and
# show 0, 3 or 11 others, chosen at random for each text.
#
# Encode the texts, and fit a linear read-out of the first attribute, clipped, on 200 of them. Print the share
# of its variance that is explained on the other 100, for a sharpness of 0.01 and of 100. Repeat with five
# seeds.

# %%
# BEGIN SOLUTION
values = data.to_numpy()
wanted = values[:, 0].clip(-3, 3)


def explained(others, sharpness, seed):
    rng = np.random.default_rng(seed)
    shown = np.column_stack([np.ones(300, bool), rng.random((300, 11)).argsort(axis=1) < others])
    x = attend(embed(values, shown, *rng.normal(size=(2, 12, 16))), shown, *rng.normal(0, 0.1, (3, 16, 16)))
    vectors = np.column_stack([pool(x, shown, sharpness), np.ones(300)])
    read_out = np.linalg.lstsq(vectors[:200], wanted[:200], rcond=None)[0]
    return 1 - np.mean((vectors[200:] @ read_out - wanted[200:]) ** 2) / wanted[200:].var()


for sharpness in (0.01, 100):
    for others in (0, 3, 11):
        runs = [explained(others, sharpness, seed) for seed in range(5)]
        print(
            f"sharpness {sharpness}, {others} others: {np.mean(runs):.2f}, {min(runs):.2f} to {max(runs):.2f}"
        )
# END SOLUTION

# %% [markdown] tags=["question"]
# Which pool keeps more of one attribute when others are shown too, and why? Does that show that the paper
# chose badly? Why must a hidden attribute be masked, and not just set to zero?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. Alone, the attribute is read back whole under either pool. With all the others, the mean keeps more.
#    With three the ranges overlap, since it varies which three they are.
# 2. The mean is nearly linear in the values, and 16 channels can hold 12 of them. A maximum keeps only the
#    winner in each channel.
# 3. No. These weights are random and the read-out is linear. Training can give each attribute its own
#    channels, and a maximum does not fade as more attributes are shown.
# 4. A z-score of zero asks for the average, which is not the same as asking for nothing.
