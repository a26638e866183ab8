"""Chapter 1: why a model misses a word count."""
