"""The chapters on length: 1 to 5, 11 and 12."""
