"""Defaults that the command line shows without importing torch."""

MODEL = "ibm-granite/granite-4.0-350m"
STUDY_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"  # that of the chapters which test the papers
METHOD = "landing"
BATCH_SIZE = 8

STYLE_MODEL = "chat"
CANDIDATES = 16
STYLE_TEMPERATURE = 0.75
