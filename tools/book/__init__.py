"""Building the book, and checking what was built."""
