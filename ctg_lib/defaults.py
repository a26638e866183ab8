"""Defaults that the command line shows without importing torch."""

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
METHOD = "landing"
BATCH_SIZE = 8

STYLE_MODEL = "feedback"
CANDIDATES = 16
STYLE_TEMPERATURE = 0.75
