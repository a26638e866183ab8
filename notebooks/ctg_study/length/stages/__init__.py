"""Chapter 3: MarkerGen's three stages, and their ablations."""
