# %% [markdown] chapters=["02_marker_decoding", "03_three_stage_generation"]
# # The marker loop
#
# MarkerGen counts the words for the model, and writes the running total into the text as the model goes. The
# idea is simple, but the loop needs care, because a model writes pieces of words and a marker must never
# split a word.
#
# **Before you start.** Read the chapter "Marker decoding", but follow the schedule and the markers below,
# which differ from the chapter's. The chapter "Three stages" shows where this loop is used. The work should
# take about two hours.
#
# **Background.** You need Python's strings, functions that are passed as arguments, and the standard error of
# a mean.

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded
from tools.course.checks import expect
from tools.course.rules import one_of

data = recorded.lengths()

# %% tags=["rules"]
EARLIEST = one_of(2, 4, 6, 8)
DIVIDER = one_of("/", " of ", ":", "|")

# %% [markdown]
# ## 1. Where the markers go
#
# The paper places each marker halfway between the previous marker and the target of $n$ words. We generalise
# this to any whole number `base` of 2 or more. A marker follows word $n - \lfloor n / \text{base}^i \rfloor$,
# for $i = 1, 2, \dots$, until that position is $n$ itself.
#
# Write `positions`, which returns these positions as a list in increasing order, with each position once. A
# very early marker only distracts the model, so leave out every position that is less than {{EARLIEST}}.


# %%
def positions(n, base):
    # BEGIN SOLUTION
    found, left = [], n
    while left:
        left //= base
        found.append(n - left)
    return [position for position in found if position >= EARLIEST]
    # END SOLUTION


# %% tags=["public"]
expect(positions(100, 3), [67, 89, 97, 99, 100])
expect(positions(6, 2), [3, 5, 6])


# %% tags=["marking"]
def cases_positions(rng):
    return [
        (243, 3),
        *((n, 2) for n in range(1, 17)),
        *((rng.randint(1, 2000), rng.randint(2, 7)) for _ in range(15)),
    ]


def wrong_positions(n, base):
    return sorted({n - round(n / base**i) for i in range(1, 15)} - set(range(EARLIEST)))


def library_positions(n, base):
    from ctg_lib.markergen.markers import decaying_positions

    return decaying_positions(n)


# %% [markdown]
# ## 2. Is the word over?
#
# In this assignment, a word is whatever `str.split` finds. After the text "The ferr", you cannot know whether
# the last word has ended. Only the next piece that the model writes can prove it.
#
# Write `ends_word`, which returns whether `piece` proves that the last word of `text` is over. It does so if
# it starts with white space, or if it is `None`, which means that the model has stopped. There must also be a
# word to end, so return `False` if `text` is empty or already ends in white space.


# %%
def ends_word(text, piece):
    # BEGIN SOLUTION
    return bool(text[-1:].strip()) and (piece is None or piece[:1].isspace())
    # END SOLUTION


# %% tags=["public"]
expect(ends_word("The ferry", " sails"), True)
expect(ends_word("The ferr", "y"), False)
expect(ends_word("", " The"), False)


# %% tags=["marking"]
def cases_ends_word(rng):
    pairs = [
        (text, piece) for text in ("", "a b", "a ", "a.\n") for piece in (None, " c", "\n", ",", "c", "")
    ]
    return rng.sample(pairs, len(pairs))


def wrong_ends_word(text, piece):
    return bool(text) and (piece is None or piece.startswith(" "))


# %% [markdown]
# ## 3. The loop
#
# The call `model(context)` returns the piece that follows the string `context`, or `None` if the model stops.
# Write `decode`, which keeps two strings that both start empty. The model reads `context`, which has the
# markers in it, and the user gets `text`, which has none. Repeat these steps:
#
# 1. Ask the model for a piece.
# 2. If the piece proves that word $k$ is over, $k$ is in `marks`, and $k$ has no marker yet, add the marker
#    `" <k{{DIVIDER}}n>"` to the context. For word 3 of 10, that is `" <3{{DIVIDER}}10>"`. Then **drop the
#    piece**, even if it is `None`, because the model chose it before it had seen the marker.
# 3. Otherwise, stop if the piece is `None`, and add it to both strings if it is not.
#
# Ask the model at most `limit` times, and return the pair `text, context`.


# %%
def decode(model, n, marks, limit=1000):
    # BEGIN SOLUTION
    text, context, due = "", "", set(marks)
    for _ in range(limit):
        piece, words = model(context), len(text.split())
        if words in due and ends_word(text, piece):
            due.remove(words)
            context += f" <{words}" + DIVIDER + f"{n}>"
        elif piece is None:
            break
        else:
            text, context = text + piece, context + piece
    return text, context
    # END SOLUTION


# %% tags=["public"]
script = {"": "Fer", "Fer": "ries", "Ferries": " sink", "Ferries <1" + DIVIDER + "2>": " sail"}
expect(decode(script.get, 2, [1, 2]), ["Ferries sail", "Ferries <1/2> sail <2/2>"])


# %% tags=["marking"]
def cases_decode(rng):
    def pieces():
        return [rng.choice([" a", " be", "ing", ",", "\n", " c"]) for _ in range(rng.randint(5, 25))]

    drawn = [(pieces(), 9, sorted(rng.sample(range(1, 10), 4)), rng.choice([8, 99])) for _ in range(15)]
    return [([" a", "n", " b", " c"], 2, [1, 2], 99), *drawn]


def observe_decode(decode, pieces, n, marks, limit):
    seen = []

    def model(context):
        seen.append(context)
        return pieces[len(seen) - 1] if len(seen) <= len(pieces) else None

    return decode(model, n, marks, limit), seen


def wrong_decode(model, n, marks, limit=1000):
    text, context, due = "", "", set(marks)
    for _ in range(limit):
        if (piece := model(context)) is None:
            break
        text, context = text + piece, context + piece
        if (words := len(text.split())) in due:
            due.remove(words)
            context += f" <{words}" + DIVIDER + f"{n}>"
    return text, context


# %% [markdown]
# ## Experiment
#
# The function below makes a **simulated** writer. The writer reads the last marker correctly, but it
# misjudges the number of words since then by a random factor of its own. It stops once it believes that it
# has written `n` words.


# %%
def simulated_writer(n, rng):
    factor = rng.lognormal(0, 0.3)

    def model(context):
        before, _, since = context.rpartition(">")
        known = int(before.rpartition("<")[2].partition(DIVIDER)[0]) if before else 0
        return None if known + factor * len(since.split()) >= n else " word"

    return model


# %% [markdown]
# Compare four schedules for `n = 100`: no markers, a marker every 10 words, base 2, and base 4. Run 200
# writers with each schedule. Print the mean of $|\text{words} - n| / n$ with its standard error, and the
# number of markers in the schedule.
#
# Then compute the same error for each `method` in the table `data`. It holds the number of `words` that the
# model SmolLM2-360M really wrote for each target `aim`, with and without markers.

# %%
# BEGIN SOLUTION
rng = np.random.default_rng(0)
schedules = {
    "none": [],
    "every 10": range(10, 101, 10),
    "base 2": positions(100, 2),
    "base 4": positions(100, 4),
}
for name, marks in schedules.items():
    texts = [decode(simulated_writer(100, rng), 100, marks)[0] for _ in range(200)]
    errors = np.array([abs(len(text.split()) - 100) / 100 for text in texts])
    print(f"{name}: {errors.mean():.3f} ± {errors.std() / np.sqrt(200):.3f}, {len(marks)} markers")
print(((data.words - data.aim).abs() / data.aim).groupby(data.method).agg(["mean", "sem", "size"]).round(2))
# END SOLUTION

# %% [markdown] tags=["question"]
# Which schedule would you choose for the simulated writer, and why does base 4 fall behind base 2? Which of
# the simulation's assumptions does the real model break?

# %% [markdown] tags=["answer"]
# A mark for each point:
#
# 1. Base 2 has the least error, with fewer markers than a marker every 10 words.
# 2. With base 4, the first marker comes at word 75. A writer that overcounts by a third has stopped by then.
# 3. The real model's error stays large with markers, far from the simulated one, with the standard errors
#    given.
# 4. It does not act on the marker: it stops when its content runs out, whatever the count.
