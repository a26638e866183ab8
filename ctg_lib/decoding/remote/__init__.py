"""A back end for a model that runs at an OpenAI-compatible server."""
