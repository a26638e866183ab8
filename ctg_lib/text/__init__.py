"""What a word is, how long a text should be, and how users hand us texts."""
