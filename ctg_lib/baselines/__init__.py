"""The length-control baselines that `--method` can name, one to a file."""
