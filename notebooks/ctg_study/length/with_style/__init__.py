"""Chapter 12: landing on a length and a style at once."""
