"""Our editor, which shortens, lengthens or levels a user's text by small, checked edits.

`manuscript` parses the text, `proposals` offers edits with a price each, and `knapsack` picks the cheapest
that reach the target. `planner` checks those and picks again, and `editor` runs the whole.
"""
