"""The experiments, tables and plots of the book's chapters. It is not part of the `ctg_lib` wheel."""
