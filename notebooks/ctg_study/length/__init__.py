"""The chapters on length: 1 to 5, 11 and 12. Chapters 2 and 4 need only the modules at this level."""
