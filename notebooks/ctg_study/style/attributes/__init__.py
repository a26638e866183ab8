"""Chapter 6: checks of the attribute extractor."""
