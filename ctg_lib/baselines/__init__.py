"""The methods that we compare against, one to a file."""
