"""The book's interactive figures, which work offline and without a kernel.

Python prepares a view for every setting of a figure's controls, and `book/static/explorers.js` switches
between the views. Where that script is absent, as in Jupyter and Colab, the figure shows one view.
"""
