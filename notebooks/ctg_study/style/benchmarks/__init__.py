"""Chapter 9: LingGen against its baselines, and its ablations."""
