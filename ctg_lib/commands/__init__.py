"""The `ctg` commands, one module for each.

A module has `add_arguments(parser)`, and `run(args)`, which returns the exit status. It imports heavy
modules inside `run`, so that help and a mistake in the arguments are quick.
"""
