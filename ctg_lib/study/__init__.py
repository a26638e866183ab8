"""Experiments: data sets, run records, metrics, statistics and plots."""
