"""LingGen's baselines: other ways to write a text with given attributes."""
