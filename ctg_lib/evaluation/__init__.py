"""Metrics and benchmark data sets, behind `ctg score` and `ctg data`."""
