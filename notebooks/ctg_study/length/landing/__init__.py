"""The experiments of the chapter on exact landing."""
