"""LingGen's rivals: other ways to write a text with given attributes."""
