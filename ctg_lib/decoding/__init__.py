"""Model loading and the token loop that every sampling method shares."""
