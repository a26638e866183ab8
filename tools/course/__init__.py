"""The assignments: building them with otter-grader, and grading what is handed in."""
