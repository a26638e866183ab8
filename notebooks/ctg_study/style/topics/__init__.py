"""The chapter on writing to a style on a given topic."""
