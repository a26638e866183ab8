"""The 40 linguistic attributes of LingGen, from one spaCy pass."""
