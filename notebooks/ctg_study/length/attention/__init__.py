"""Chapter 11: how much attention markers and the first token receive."""
