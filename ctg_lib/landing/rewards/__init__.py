"""The rewards by which landing ranks its candidates: length, style and content."""
