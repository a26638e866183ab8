"""The chapter on editing: its texts and tasks, a baseline, and its tables."""
