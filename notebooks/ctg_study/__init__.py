"""The experiments, tables and plots of the book's chapters. It is not part of the `ctg_lib` wheel.

`length/` and `style/` each have a folder for a chapter, with its `experiments.py`, `tables.py` and
`plots.py`. What several chapters of a subject use lies beside those folders, and what both subjects use is
in `shared/`.
"""
