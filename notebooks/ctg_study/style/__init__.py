"""The chapters on style: 6 to 10. Chapters 7 and 8 and the sweep need only the modules at this level."""
