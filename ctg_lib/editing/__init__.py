"""Our editor, which shortens, lengthens or levels a user's text by small, checked edits.

`manuscript` parses the text, `proposals` makes edits with a price each, and `offers` gathers those that
suit a job. A knapsack picks the cheapest that reach the target, and `planner` checks those and picks again.
`editor` runs the whole.
"""
