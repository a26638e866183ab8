"""Chapter 4: exact landing."""
