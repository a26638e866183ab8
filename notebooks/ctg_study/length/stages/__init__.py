"""Chapters 2 and 3: checking hand-built MarkerGen against the library, and its ablations."""
