# %% [markdown]
# # The marker loop
#
# MarkerGen counts for the model, and writes the total into its text as it goes. The idea takes one line. The
# loop takes more care, because a model writes pieces of words, and a marker must never split one.
#
# *About two hours. Read the chapter on marker decoding first. Its schedule and markers differ from these.*

# %%
import numpy as np

# %% tags=["data"]
from tools.course import recorded

data = recorded.lengths()

# %% [markdown]
# ## 1. Where the markers go
#
# The paper halves the distance to the target each time. Generalise that to any whole `base` of 2 or more: a
# marker follows word $n - \lfloor n / \text{base}^i \rfloor$, for $i = 1, 2, \dots$ until that is $n$. Return
# the positions in order, each once.


# %%
def positions(n, base):
    # BEGIN SOLUTION
    found, left = [], n
    while left:
        left //= base
        found.append(n - left)
    return found
    # END SOLUTION


# %% tags=["public"]
assert positions(100, 3) == [67, 89, 97, 99, 100]
assert positions(1, 2) == [1]


# %% tags=["marking"]
def cases_positions(rng):
    return [(243, 3), *((rng.randint(1, 2000), rng.randint(2, 7)) for _ in range(15))]


def wrong_positions(n, base):
    return sorted({n - round(n / base**i) for i in range(1, 15)})


def library_positions(n, base):
    from ctg_lib.markergen.markers import decaying_positions

    return decaying_positions(n)


# %% [markdown]
# ## 2. Is the word over?
#
# Here a word is whatever `str.split` finds. After "The ferr" you cannot know whether the word has ended: only
# the next piece can prove it. Return whether `piece` does. It does if it starts with white space, or is
# `None`, which means that the model has stopped. There must also be a word to end: a `text` that is empty,
# or ends in white space, has none.


# %%
def ends_word(text, piece):
    # BEGIN SOLUTION
    return bool(text[-1:].strip()) and (piece is None or piece[:1].isspace())
    # END SOLUTION


# %% tags=["public"]
assert ends_word("The ferry", " sails")
assert not ends_word("The ferr", "y")
assert not ends_word("", " The")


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
# `model(context)` gives the piece that follows a string, or `None` to stop. Keep two strings: the `context`
# that the model reads, and the `text` that the user gets, which has no markers. Both start empty. In a loop:
#
# 1. Ask the model for a piece.
# 2. If it proves that word $k$ is over, $k$ is in `marks`, and $k$ has no marker yet, add `" <k/n>"` to the
#    context, as in `" <3/10>"`. **Drop the piece**, even if it is `None`: the model chose it before it had
#    seen the marker.
# 3. Otherwise, stop if it is `None`, and add it to both strings if not.
#
# Ask the model at most `limit` times. Return `text, context`.


# %%
def decode(model, n, marks, limit=1000):
    # BEGIN SOLUTION
    text, context, due = "", "", set(marks)
    for _ in range(limit):
        piece, words = model(context), len(text.split())
        if words in due and ends_word(text, piece):
            due.remove(words)
            context += f" <{words}/{n}>"
        elif piece is None:
            break
        else:
            text, context = text + piece, context + piece
    return text, context
    # END SOLUTION


# %% tags=["public"]
script = {"": "Fer", "Fer": "ries", "Ferries": " sink", "Ferries <1/2>": " sail"}
assert tuple(decode(script.get, 2, [1, 2])) == ("Ferries sail", "Ferries <1/2> sail <2/2>")


# %% tags=["marking"]
def cases_decode(rng):
    def pieces():
        return [rng.choice([" a", " be", "ing", ",", "\n", " c"]) for _ in range(rng.randint(5, 25))]

    return [(pieces(), 9, sorted(rng.sample(range(1, 10), 4)), rng.choice([8, 99])) for _ in range(15)]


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
            context += f" <{words}/{n}>"
    return text, context


# %% [markdown]
# ## Experiment
#
# This is a **simulated** writer. It reads the last marker rightly, and misjudges the words since then by a
# factor of its own. It stops once it believes that it has written `n`.


# %%
def simulated_writer(n, rng):
    factor = rng.lognormal(0, 0.3)

    def model(context):
        before, _, since = context.rpartition(">")
        known = int(before.rpartition("<")[2].partition("/")[0]) if before else 0
        return None if known + factor * len(since.split()) >= n else " word"

    return model


# %% [markdown]
# For `n = 100` and 200 writers each, compare no markers, a marker every 10 words, and bases 2 and 4. Print
# the mean of $|\text{words} - n| / n$ with its standard error, and the number of markers in the schedule.
#
# Then do the same for `data`, which holds the lengths that SmolLM2-360M really wrote, with and without
# markers.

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
