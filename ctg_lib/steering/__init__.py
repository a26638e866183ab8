"""Length and style together, on any chat model and with no training. All of it is ours."""
