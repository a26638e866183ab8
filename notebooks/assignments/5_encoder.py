# %% [markdown] chapters=["08_linggen_training", "09_linggen_benchmarks"]
# # The attribute encoder
#
# LingGen turns any subset of its targets into one vector, and adds that vector to the start of the text. You
# will write the forward pass of such an encoder in NumPy, and measure how much one vector can carry.
#
# **Before you start.** Read the chapter "Training LingGen", but follow the encoder below, which differs from
# the chapter's. The chapter "LingGen and its baselines" shows how well the real one works. The work should
# take about two hours.
#
# **Background.** You need NumPy's broadcasting, softmax attention, the log-sum-exp trick for avoiding
# overflow, and linear least squares.

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.attribute_scores()

# %% tags=["rules"]
LIMIT = one_of(3, 2, 2.5, 4)
GAIN = one_of(0.5, 0.25, 0.75, 0.9)
REACH = one_of(2, 3, 4, 5)

# %% [markdown]
# In every question, `B` is the size of the batch, `K` is the number of attributes, and `D` is the width of a
# vector. The array `shown` has the shape `(B, K)`. It is true where an attribute is shown, and each row has
# at least one true item. **A hidden attribute must have no effect on the result.**
#
# ## 1. Embed
#
# The array `values` has the shape `(B, K)` and holds z-scores, and a hidden value may be NaN. The arrays
# `directions` and `types` both have the shape `(K, D)`.
#
# Write `embed`, which clips each z-score to ±{{LIMIT}}, multiplies it by its attribute's row of `directions`,
# and adds that attribute's row of `types`. Return an array of the shape `(B, K, D)`, with zeros for the
# hidden attributes.


# %%
def embed(values, shown, directions, types):
    # BEGIN SOLUTION
    return np.where(shown[..., None], values.clip(-LIMIT, LIMIT)[..., None] * directions + types, 0)
    # END SOLUTION


# %% tags=["public"]
out = embed(np.array([[5.0, 1.0]]), np.array([[True, False]]), np.ones((2, 1)), np.ones((2, 1)))
expect(out, [[[4.0], [0.0]]])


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
    values = [[-5.0, None, rng.random()], [None, 4 + rng.random(), 1.0]]
    return [(values, MASK, normal(rng, 3, 2), normal(rng, 3, 2))]


def wrong_embed(values, shown, directions, types):
    return (values.clip(-LIMIT, LIMIT)[..., None] * directions + types) * shown[..., None]


# %% [markdown]
# ## 2. Attend
#
# Write `attend`, which applies one head of self-attention to the embeddings `x`, with a scaled residual
# connection. Each weight matrix has the shape `(D, D)`, and the result has the same shape as `x`:
#
# $$x + {{GAIN}} \cdot \operatorname{softmax}\!\left(\frac{(xW_q)(xW_k)^\top}{\sqrt{D}}\right) xW_v$$
#
# No attribute may attend to a hidden attribute, and the output for a hidden attribute is zero. The scores can
# be in the thousands, so take care that `exp` does not overflow.


# %%
def attend(x, shown, w_q, w_k, w_v):
    # BEGIN SOLUTION
    scores = (x @ w_q) @ (x @ w_k).transpose(0, 2, 1) / np.sqrt(x.shape[-1])
    scores = np.where(shown[:, None], scores, -np.inf)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    mixed = weights / weights.sum(axis=-1, keepdims=True) @ (x @ w_v)
    return np.where(shown[..., None], x + GAIN * mixed, 0)
    # END SOLUTION


# %% tags=["public"]
x, shown, one = np.array([[[1.0], [3.0], [0.0]]]), np.array([[True, True, False]]), np.eye(1)
expect(attend(x, shown, 0 * one, one, one), [[[2.0], [4.0], [0.0]]])


# %% tags=["marking"]
def cases_attend(rng):
    inputs = [np.array(normal(rng, 2, 3, 4)) * np.array(MASK)[..., None] * size for size in (0.1, 30)]
    return [(x.tolist(), MASK, normal(rng, 4, 4), normal(rng, 4, 4), normal(rng, 4, 4)) for x in inputs]


def wrong_attend(x, shown, w_q, w_k, w_v):
    return attend(x, np.ones_like(shown), w_q, w_k, w_v) * shown[..., None]


# %% [markdown]
# ## 3. Pool
#
# The paper takes the maximum of each channel over the shown attributes. Write `pool`, which moves from their
# mean to their maximum as the `sharpness` $s > 0$ grows. For $m$ shown attributes, each channel of the result
# is
#
# $$\frac{1}{s} \log \Big(\frac{1}{m} \sum_{\text{shown } i} e^{s x_i}\Big)$$
#
# Return an array of the shape `(B, D)`. Your function must not overflow when $s = 1000$.


# %%
def pool(x, shown, sharpness):
    # BEGIN SOLUTION
    total = np.logaddexp.reduce(np.where(shown[..., None], sharpness * x, -np.inf), axis=1)
    return (total - np.log(shown.sum(axis=1, keepdims=True))) / sharpness
    # END SOLUTION


# %% tags=["public"]
x, shown = np.array([[[-1.0], [-3.0], [0.0]]]), np.array([[True, True, False]])
expect(pool(x, shown, 1), [[np.log((np.exp(-1) + np.exp(-3)) / 2)]])
expect(pool(x, shown, 1000), [[-1 - np.log(2) / 1000]])


# %% tags=["marking"]
def cases_pool(rng):
    return [(normal(rng, 2, 3, 4), MASK, sharpness) for sharpness in (0.1, 1 + rng.random(), 1000)]


def wrong_pool(x, shown, sharpness):
    return np.where(shown[..., None], x, -np.inf).max(axis=1)


# %% [markdown]
# ## 4. Inject
#
# The array `embeddings` has the shape `(B, T, D)`, for texts of `T` tokens. The array `is_real` has the shape
# `(B, T)` and is false for padding, which may be on either side of a text. The array `vector` has the shape
# `(B, D)`.
#
# Write `inject`, which adds each text's vector to the embeddings of its first {{REACH}} real tokens, or of
# all its real tokens if it has fewer. Return a **new** array, and leave `embeddings` unchanged.


# %%
def inject(embeddings, is_real, vector):
    # BEGIN SOLUTION
    is_first = is_real & (is_real.cumsum(axis=1) <= REACH)
    return embeddings + is_first[..., None] * vector[:, None]
    # END SOLUTION


# %% tags=["public"]
is_real = np.array([[False, True, True, True, True, True]])
expect(inject(np.zeros((1, 6, 1)), is_real, np.array([[7.0]])), [[[0.0], [7.0], [7.0], [0.0], [0.0], [0.0]]])


# %% tags=["marking"]
def cases_inject(rng):
    is_real = [[place in span for place in range(7)] for span in (range(6), range(1, 7), range(3, 4))]
    return [(normal(rng, 3, 7, 2), is_real, normal(rng, 3, 2))]


def observe_inject(function, embeddings, is_real, vector):
    import numpy

    given = numpy.array(embeddings)
    return function(given, numpy.array(is_real), numpy.array(vector)), given


def wrong_inject(embeddings, is_real, vector):
    embeddings[:] = inject(embeddings, is_real, vector)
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
# The table `data` holds the z-scores of 12 attributes for 300 texts that a model wrote. Draw `directions` and
# `types` of width 16 from a standard normal distribution, and draw the attention weights with a standard
# deviation of 0.1. Always show the first attribute. Also show 0, 3 or 11 of the others, chosen at random for
# each text.
#
# Encode the texts with `embed`, `attend` and `pool`. On 200 of them, use least squares with an intercept to
# predict the first attribute's clipped value from the pooled vector. Print the share of its variance that
# this read-out explains on the other 100 texts, for a sharpness of 0.01 and of 100. Repeat the experiment
# with five seeds.

# %%
# BEGIN SOLUTION
values = data.to_numpy()
wanted = values[:, 0].clip(-LIMIT, LIMIT)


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
